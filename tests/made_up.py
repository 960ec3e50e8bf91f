"""Result tables from made-up rows."""

from layershift.stages.tables import all_tables


def tables(rows):
    """Every table, as the report is given them. A row's keys for other tables are left out."""
    return {
        name: table.frame(
            {k: v for k, v in row.items() if k in table.columns} for row in rows.get(name, ())
        )
        for name, table in all_tables().items()
    }
