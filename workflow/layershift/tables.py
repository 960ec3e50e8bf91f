"""A result table: its columns, and CSV that neither spreadsheets nor pandas misread.

Stages declare their tables when the Snakefile is parsed, so pandas loads only once one is used.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import pandas as pd

Rows: TypeAlias = "Iterable[Mapping[str, Any]] | pd.DataFrame"

# A spreadsheet would run these as formulas. An apostrophe before them keeps them text.
_FORMULA = r"'*[=+\-@\t\r]"


class Table:
    """
    >>> Table("scores", model=str, layer=int).frame([{"lyer": 3}])
    Traceback (most recent call last):
    ValueError: The table scores has no column 'lyer'.
    """

    def __init__(self, name: str, /, **columns: type) -> None:
        self.name, self.columns = name, columns

    def frame(self, rows: Rows = ()) -> "pd.DataFrame":
        """Keys that a row leaves out do not apply to it, and are empty."""
        import pandas as pd

        data = pd.DataFrame(rows if isinstance(rows, pd.DataFrame) else list(rows))
        if unknown := [column for column in data if column not in self.columns]:
            raise ValueError(f"The table {self.name} has no column {unknown[0]!r}.")
        data = data.reindex(columns=list(self.columns))
        for column in self._of_type(str):
            cells = data[column] if data[column].dtype == "str" else data[column].astype(object)
            data[column] = cells.fillna("").astype(str)
        return data

    def write(self, path: Path, rows: Rows, encoding: str = "utf-8") -> None:
        data = self.frame(rows)
        for column in self._of_type(str):
            if (is_formula := data[column].str.match(_FORMULA)).any():
                data.loc[is_formula, column] = "'" + data.loc[is_formula, column]
        data = data.astype(dict.fromkeys(self._of_type(int), "Int64"))  # 3 beside a gap, not 3.0
        data.to_csv(path, index=False, lineterminator="\n", encoding=encoding)

    def read(self, path: Path) -> "pd.DataFrame":
        import pandas as pd

        texts = dict.fromkeys(self._of_type(str), str)
        data = self.frame(pd.read_csv(path, dtype=texts, keep_default_na=False, na_values=[""]))
        for column in texts:
            if (is_formula := data[column].str.match(_FORMULA)).any():
                data.loc[is_formula, column] = data.loc[is_formula, column].str.removeprefix("'")
        return data

    def _of_type(self, wanted: type) -> list[str]:
        return [column for column, kind in self.columns.items() if kind is wanted]
