"""The dated rows of all exports that a study has seen, and how the next export joins them.

Exports need not have ids, so a row is known by its day, its text and its number among such copies.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from layershift.disk import atomic_write, read_rows, write_rows
from layershift.errors import InputError

Key = tuple[str, str, int]


class Row(NamedTuple):
    """`date` is an ISO day, or empty. `source` is its place in the last export that had it."""

    date: str
    text: str
    label: str | None
    source: str
    group: str = ""
    doubt: str = ""


class Rows(NamedTuple):
    """`dropped` counts, by reason, what the last export had besides its texts."""

    rows: Sequence[Row] = ()
    dropped: Mapping[str, int] = {}

    @classmethod
    def load(cls, path: Path) -> Self:
        rows, dropped = [], {}
        for number, cells in enumerate(read_rows(path) if path.is_file() else (), 1):
            try:
                if "dropped" in cells:
                    dropped = cells["dropped"]
                else:
                    rows.append(Row(**cells))
            except TypeError:
                raise InputError(
                    f"{path}:{number} is no row of a study's history. Restore or remove it."
                ) from None
        return cls(rows, dropped)

    def save(self, path: Path) -> None:
        cells = (
            {key: cell for key, cell in row._asdict().items() if cell or key in Row._fields[:4]}
            for row in self.rows
        )
        with atomic_write(path) as partial:
            write_rows(partial, [*cells, *([{"dropped": self.dropped}] if self.dropped else [])])


class Changes(NamedTuple):
    """The numbers of rows that an export has added, relabelled and removed.

    `labels_kept` are those that earlier exports had and this one lacks.
    """

    added: int
    relabelled: int
    removed: int
    labels_kept: int


def by_key(rows: Sequence[Row]) -> dict[Key, Row]:
    """Those that have a date."""
    seen, keyed = Counter[tuple[str, str]](), {}
    for row in rows:
        if row.date:
            seen[row.date, row.text] += 1
            keyed[row.date, row.text, seen[row.date, row.text]] = row
    return keyed


def repeats(earlier: Sequence[Row], export: Sequence[Row]) -> bool:
    """Whether the two have most rows in common, on the days that both have."""
    old, new = by_key(earlier), by_key(export)
    days = {key[0] for key in old} & {key[0] for key in new}
    fewest = min(sum(key[0] in days for key in side) for side in (old, new))
    return 2 * len(old.keys() & new.keys()) > fewest


def follows(earlier: Sequence[Row], export: Sequence[Row]) -> bool:
    """Whether most of the export is from other days. The last day may have gone on."""
    closed = set(sorted({row.date for row in earlier})[:-1])
    dates = [row.date for row in export if row.date]
    return 2 * sum(date in closed for date in dates) <= len(dates)


def joined(earlier: Sequence[Row], export: Sequence[Row]) -> tuple[list[Row], Changes]:
    """The earlier rows in their order, and then the new ones. An empty cell takes no label away."""
    old, new = by_key(earlier), by_key(export)
    removed, rows, relabelled, kept = _removed(old, new), [], 0, 0
    for key, row in old.items():
        if now := new.get(key):
            relabelled += now.label not in (None, row.label)
            kept += now.label is None and row.label is not None
            rows.append(now if now.label is not None else now._replace(label=row.label))
        elif key not in removed:
            rows.append(row._replace(doubt=""))
    added = [row for key, row in new.items() if key not in old]
    undated = (row for row in export if not row.date)
    return [*rows, *added, *undated], Changes(len(added), relabelled, len(removed), kept)


def _removed(old: Mapping[Key, Row], new: Mapping[Key, Row]) -> set[Key]:
    """An export that repeats most rows of its span of days also says which ones are gone.

    It may have been cut in the middle of its first or last day, and one that has only labelled rows
    says nothing of the others.
    """
    if not (old and new):
        return set()
    (start, end), (first, last) = ((min(side)[0], max(side)[0]) for side in (old, new))
    cut = {*([first] if start < first else []), *([last] if last < end else [])}
    has_only_labelled = all(row.label is not None for row in new.values())
    spanned = {
        key
        for key, row in old.items()
        if first <= key[0] <= last and key[0] not in cut
        if row.label is not None or not has_only_labelled or key in new
    }
    missing = spanned - new.keys()
    return missing if 2 * len(missing) < len(spanned) else set()
