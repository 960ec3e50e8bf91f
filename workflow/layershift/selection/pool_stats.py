"""The scores and origins of all texts of a pool, without the texts."""

from array import array
from collections import Counter
from collections.abc import Sequence

import numpy as np

from layershift.corpora.records import Text
from layershift.selection.scorers import hashes

Origin = tuple[str, str]  # a file and a label

_MOST_LABELS = 20  # beyond that they are no classes, and may well be translations


class PoolStats:
    """Of a row's copies only the first counts, as in the ranking."""

    def __init__(self) -> None:
        self._keys, self._scores, self._origins = array("Q"), array("d"), array("I")
        self._numbers: dict[Origin, int] = {}
        self._labels: set[str] = set()

    def add(self, texts: Sequence[Text], scores: np.ndarray) -> None:
        if len(self._labels) <= _MOST_LABELS:
            self._labels.update(text.label or "" for text in texts)
        self._keys.extend(hashes([f"{t.text}\0{t.pair}\0{t.label}" for t in texts], 0).tolist())
        self._scores.extend(scores.tolist())
        numbers = self._numbers
        self._origins.extend(numbers.setdefault(self.origin(text), len(numbers)) for text in texts)

    def origin(self, text: Text) -> Origin:
        return text.source.rpartition(":")[0], self._class(text.label or "")

    def scores(self) -> np.ndarray:
        return np.asarray(self._scores)[self._firsts()]

    def origins(self) -> Counter[Origin]:
        counts = np.bincount(
            np.asarray(self._origins)[self._firsts()], minlength=len(self._numbers)
        )
        found = Counter[Origin]()
        for (file, label), number in self._numbers.items():
            found[file, self._class(label)] += int(counts[number])
        return +found

    def repeats(self) -> int:
        return len(self._keys) - len(self._firsts())

    def _class(self, label: str) -> str:
        return label if len(self._labels) <= _MOST_LABELS else ""

    def _firsts(self) -> np.ndarray:
        return np.unique(np.asarray(self._keys), return_index=True)[1]
