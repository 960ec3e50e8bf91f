"""Accuracy and macro F1 of a confusion matrix, which may be an expected one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


def confusion(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """[true, predicted] as shares, from each text's probabilities of its true class."""
    return truth.T @ np.eye(truth.shape[1])[predicted] / len(predicted)


class Metric(NamedTuple):
    """`gradient` is by cell. For accuracy it is given up to a constant."""

    value: Callable[[np.ndarray], float]
    gradient: Callable[[np.ndarray], np.ndarray]


def _macro_f1(matrix: np.ndarray) -> float:
    return float(2 * np.diag(matrix) @ _class_weights(matrix))


def _macro_f1_gradient(matrix: np.ndarray) -> np.ndarray:
    weights = _class_weights(matrix)
    by_size = 2 * np.diag(matrix) * weights**2 * np.count_nonzero(weights)
    return 2 * np.diag(weights) - by_size[:, None] - by_size


def _class_weights(matrix: np.ndarray) -> np.ndarray:
    """The mean is over the classes that are true or predicted, as in scikit-learn."""
    sizes = matrix.sum(axis=0) + matrix.sum(axis=1)
    return np.divide(
        1 / np.count_nonzero(sizes > 0), sizes, out=np.zeros_like(sizes), where=sizes > 0
    )


METRICS = {
    "accuracy": Metric(lambda m: float(np.trace(m) / m.sum()), lambda m: np.eye(len(m))),
    "macro_f1": Metric(_macro_f1, _macro_f1_gradient),
}
