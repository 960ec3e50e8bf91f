"""An account of reading a source: what was kept, and what was dropped and why."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

KEPT = "kept"
MULTILINE_CELL, UNREADABLE_DATE, TOTALS = "multiline_cell", "unreadable_date", "totals"
SEVERAL_LABELS, EMPTY_LABELS, NO_ITEMS = "several_labels", "empty_labels", "no_items"
DOUBTS = {
    NO_ITEMS: "No label of a new domain names a class or an entity, so it is taken to be "
    "unlabelled (from {places}).",
    EMPTY_LABELS: "Rows with an empty label are taken for texts that have no label or entity at "
    "all ({places}). If nobody has labelled them, write `none` in those that truly have none.",
    SEVERAL_LABELS: "Rows that have several labels, or on whose label people disagree, are left "
    "out ({places}). Give each of them one label.",
    MULTILINE_CELL: "A quoted cell runs over lines that look like rows, and is read as one text "
    "({places}). Set `quoted: false` if quotation marks are plain characters there, or else "
    "`quoted: true`.",
    UNREADABLE_DATE: "Rows whose date cannot be used are left out ({places}).",
    TOTALS: "A last row is taken for the table's totals, and is left out ({places}). If it is a "
    "text, move it up.",
}
_MOST_PLACES = 5
_MOST_LABELS = 50  # beyond that they are no classes, and may well be translations


class Doubt(NamedTuple):
    """How many rows of a source raised one kind of doubt, and where the first ones are."""

    rows: int = 0
    places: tuple[str, ...] = ()

    def listed(self) -> str:
        """
        >>> Doubt(1200, ("a.csv:2", "a.csv:7")).listed()
        'a.csv:2, a.csv:7 and 1,198 more'
        """
        more = self.rows - len(self.places)
        return ", ".join(self.places) + (f" and {more:,} more" if more else "")


class Account:
    """`unused_labels` are the keys under the source's `labels` that no label has matched so far."""

    def __init__(self, renamed_labels: Iterable[str] = ()) -> None:
        self.kept, self.dropped = 0, Counter[str]()
        self.unused_labels, self.labels_as_read = set(renamed_labels), set[str]()
        self.doubts: dict[str, Doubt] = {}
        self._by_label: dict[str, Counter[str]] = {}
        self._last_doubt = ("", "")

    @property
    def by_label(self) -> dict[str, Counter[str]]:
        """How many texts of each label were `KEPT`, or dropped for each reason."""
        return self._by_label if len(self._by_label) <= _MOST_LABELS else {}

    def see(self, label: str) -> None:
        self.unused_labels.discard(label)
        if len(self.labels_as_read) <= _MOST_LABELS:
            self.labels_as_read.add(label)

    def keep(self, label: str | None) -> None:
        self.kept += 1
        self._count(label, KEPT)

    def drop(self, reason: str, label: str | None = None) -> None:
        self.dropped[reason] += 1
        self._count(label, reason)

    def doubt(self, kind: str, place: str) -> None:
        """A row with several texts counts once."""
        if (kind, place) != self._last_doubt:
            rows, places = self.doubts.get(kind, Doubt())
            self.doubts[kind] = Doubt(rows + 1, (*places, place)[:_MOST_PLACES])
        self._last_doubt = kind, place

    def doubt_at(self, place: str) -> str:
        """The kind of doubt that the row which was read last has raised, if any."""
        return self._last_doubt[0] if self._last_doubt[1] == place else ""

    def _count(self, label: str | None, outcome: str) -> None:
        if label is not None and len(self._by_label) <= _MOST_LABELS:
            self._by_label.setdefault(label, Counter())[outcome] += 1
