"""True positives, false positives and false negatives, and the scores that follow from them.

Counts are [..., classes, 3]. They may be expected counts, and so need not be whole numbers.
"""

from collections.abc import Sequence

import numpy as np

RATIOS = {"f1": (1, 0.5, 0.5), "precision": (1, 1, 0), "recall": (1, 0, 1)}  # weights of the counts


def outcomes(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Each example's counts, from [examples, classes] of marks or of their probabilities.

    >>> outcomes(np.array([[0.75, 0.25]]), np.array([[1, 0]]))
    array([[[0.75, 0.25, 0.  ],
            [0.  , 0.  , 0.25]]])
    """
    true_positives = truth * predicted
    if true_positives.dtype == bool:
        return np.stack(
            [true_positives, predicted ^ true_positives, truth ^ true_positives], axis=-1
        )
    return np.stack([true_positives, predicted - true_positives, truth - true_positives], axis=-1)


def totals(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The sum of `outcomes` over the examples."""
    true_positives = (truth * predicted).sum(axis=0)
    return np.stack(
        [
            true_positives,
            predicted.sum(axis=0) - true_positives,
            truth.sum(axis=0) - true_positives,
        ],
        axis=-1,
    )


def marks(labels: np.ndarray, classes: int) -> np.ndarray:
    """[examples, classes] from class numbers. A number outside the classes marks none."""
    return labels[:, None] == np.arange(classes)


def support(counts: np.ndarray) -> np.ndarray:
    """How many examples each class truly has."""
    return counts[..., 0] + counts[..., 2]


def f1(counts: np.ndarray) -> np.ndarray:
    """Of each class, and 0 for one that is neither true nor predicted."""
    sizes = counts.sum(axis=-1) + counts[..., 0]
    return np.divide(2 * counts[..., 0], sizes, out=np.zeros(np.shape(sizes)), where=sizes > 0)


def macro_f1(counts: np.ndarray) -> np.ndarray:
    """The mean F1 of the classes that have true examples.

    A prediction of any other class still costs the true class its recall. scikit-learn by default
    also counts that other class with an F1 of 0, so that one stray error can halve the score.
    """
    is_present = support(counts) > 0
    return (f1(counts) * is_present).sum(axis=-1) / np.maximum(is_present.sum(axis=-1), 1)


def macro_f1_gradient(counts: np.ndarray) -> np.ndarray:
    """The derivative of `macro_f1` by each of [classes, 3]."""
    is_present, sizes = support(counts) > 0, counts.sum(axis=1) + counts[:, 0]
    slopes = np.array([2, 0, 0]) - f1(counts)[:, None] * np.array([2, 1, 1])
    weights = np.divide(is_present, sizes, out=np.zeros(len(sizes)), where=sizes > 0)
    return slopes * weights[:, None] / max(is_present.sum(), 1)


def accuracy(counts: np.ndarray) -> np.ndarray:
    """The share of the predictions that are right, where each example has one."""
    return counts[..., 0].sum(axis=-1) / counts[..., :2].sum(axis=(-2, -1))


def accuracy_gradient(counts: np.ndarray) -> np.ndarray:
    """The derivative of `accuracy` by each of [classes, 3], for a fixed number of predictions."""
    return np.broadcast_to(np.array([1, 0, 0]) / counts[:, :2].sum(), counts.shape)


def ratio(counts: np.ndarray, weights: Sequence[float]) -> np.ndarray:
    """The true positives of all classes over a weighted sum of the counts, or 0 if that is 0.

    >>> [float(ratio(np.array([[6, 2, 6]]), weights)) for weights in RATIOS.values()]
    [0.6, 0.75, 0.5]
    """
    right, size = counts[..., 0].sum(axis=-1), (counts @ np.array(weights)).sum(axis=-1)
    return np.divide(right, size, out=np.zeros(np.shape(size)), where=size > 0)


def ratio_gradient(counts: np.ndarray, weights: Sequence[float]) -> np.ndarray:
    """The derivative of `ratio` by each of [classes, 3]."""
    size = (counts @ np.array(weights)).sum()
    slopes = np.array([1, 0, 0]) - ratio(counts, weights) * np.array(weights)
    return np.broadcast_to(slopes / size if size > 0 else np.zeros(3), counts.shape)
