"""What can be scored with no model at all. Each gives scores [examples, labels]."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from layershift.probing.examples import Examples


def majority(train: Examples, test: Examples, labels: Sequence[str]) -> np.ndarray:
    """The training set's most frequent label, always."""
    return _scores([_commonest(train.label_counts())] * len(test), labels)


def word_majority(train: Examples, test: Examples, labels: Sequence[str]) -> np.ndarray:
    """The label that the span's words had most often in training; for new words, the majority."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for item in train.items:
        seen[item.words].update(item.labels)
    overall = train.label_counts()
    return _scores([_commonest(seen.get(item.words) or overall) for item in test.items], labels)


def _commonest(counts: Counter[str]) -> str:
    return max(sorted(counts), key=counts.__getitem__)


def _scores(predicted: list[str], labels: Sequence[str]) -> np.ndarray:
    return np.where(np.array(predicted)[:, None] == np.array(labels), 1.0, -1.0)
