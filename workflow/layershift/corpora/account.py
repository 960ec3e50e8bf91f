"""An account of reading a source: what was kept, and what was dropped and why."""

from collections import Counter
from collections.abc import Iterable

KEPT = "kept"
_MOST_LABELS = 50  # beyond that they are no classes, and may well be translations


class Account:
    """`unused_labels` are the keys under the source's `labels` that no label has matched so far."""

    def __init__(self, renamed_labels: Iterable[str] = ()) -> None:
        self.kept, self.dropped = 0, Counter[str]()
        self.unused_labels, self.labels_as_read = set(renamed_labels), set[str]()
        self._by_label: dict[str, Counter[str]] = {}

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

    def _count(self, label: str | None, outcome: str) -> None:
        if label is not None and len(self._by_label) <= _MOST_LABELS:
            self._by_label.setdefault(label, Counter())[outcome] += 1
