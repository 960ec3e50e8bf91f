"""What can be scored with no model at all. Each gives scores [examples, labels]."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from layershift.probing.examples import Examples, Labels


def majority(train: Examples, test: Examples, labels: Sequence[str]) -> np.ndarray:
    """The training set's most frequent label, always."""
    return _scores([_commonest(train.class_counts())] * len(test), labels)


def word_majority(train: Examples, test: Examples, labels: Sequence[str]) -> np.ndarray:
    """The label that the span's words had most often in training; for new words, the majority."""
    seen: dict[str, Counter[Labels]] = defaultdict(Counter)
    for item in train.items:
        seen[item.words][item.labels] += 1
    overall = train.class_counts()
    return _scores([_commonest(seen.get(item.words, overall)) for item in test.items], labels)


def _commonest(counts: Counter[Labels]) -> Labels:
    return max(sorted(counts), key=counts.__getitem__)


def _scores(predicted: list[Labels], labels: Sequence[str]) -> np.ndarray:
    return np.array(
        [[1.0 if label in chosen else -np.inf for label in labels] for chosen in predicted]
    )
