"""Prediction-powered inference (Angelopoulos et al. 2023), with the weight λ of PPI++.

The guessed labels of all texts give a confusion matrix, and a random few true labels correct its
bias. The interval is valid however poor the guesses are, and narrower the better they are.
"""

from typing import NamedTuple

import numpy as np
from scipy.stats import beta

from layershift.assessment.labels import UNLABELLED
from layershift.assessment.metrics import METRICS, confusion

_LEVEL = 0.95
_TRACE = 1e-13
_FEWEST_FOR_A_WEIGHT = 10  # labels


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def measure(
    predicted: np.ndarray, labels: np.ndarray, guesses: np.ndarray, weight: float | None = None
) -> dict[str, Interval]:
    """By metric. `guesses` must not rest on `labels`. A `weight` of 0 gives plain sampling."""
    rows = np.flatnonzero(labels != UNLABELLED)
    truth, chosen = np.eye(guesses.shape[1])[labels[rows]], predicted[rows]
    if weight is None:
        weight = _best_weight(labels[rows] == chosen, guesses[rows, chosen])
    matrix = confusion(truth, chosen)
    if len(rows) < len(labels):
        # A cell may come out below 0, and clipping it would bias the result. The trace of the
        # guesses stands in for a class that none of the few texts has.
        of_all = confusion(guesses, predicted)
        matrix += weight * (of_all - confusion(guesses[rows], chosen)) + _TRACE * of_all

    found = {}
    for name, metric in METRICS.items():
        # By the delta method, a text adds to the metric what the gradient gives to its cell.
        # Near an empty class that is steeper than one text can change the class's score.
        limit = max(2, len(rows) / len(matrix))
        cells = metric.gradient(matrix).clip(-limit, limit)[:, chosen].T
        true, guessed = (truth * cells).sum(axis=1), (guesses[rows] * cells).sum(axis=1)
        # One more text is taken to be a surprise, since a few labels may by luck show none.
        surprise = np.square(np.ptp(cells, axis=1)).mean()
        left = (true - weight * guessed).var() + surprise / len(rows)
        variance = left / len(rows) + max(0, true.var() - left) / len(labels)
        variance = max(variance, len(rows) ** -2.0)
        found[name] = _interval(min(1, max(0, round(metric.value(matrix), 10))), variance)
    return found


def _best_weight(is_right: np.ndarray, chance: np.ndarray) -> float:
    if len(chance) < _FEWEST_FOR_A_WEIGHT:
        return 0
    covariance = np.cov(is_right, chance)
    return float(np.clip(covariance[0, 1] / (covariance[1, 1] + 1e-12), 0, 1))


def _interval(value: float, variance: float) -> Interval:
    """Jeffreys's, for the number of texts that would give a share this variance."""
    size = max(value * (1 - value) / variance, variance**-0.5)  # the latter near 0 and 1
    low, high = beta.interval(_LEVEL, size * value + 0.5, size * (1 - value) + 0.5)
    return Interval(value, min(value, float(low)), max(value, float(high)))
