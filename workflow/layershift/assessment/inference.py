"""Prediction-powered inference (Angelopoulos et al. 2023), with the weight λ of PPI++.

The guessed labels of all texts give expected counts, and a random few true labels correct their
bias. The interval is valid however poor the guesses are, and narrower the better they are.
"""

from typing import NamedTuple

import numpy as np
from scipy.stats import beta

from layershift.assessment.labels import UNLABELLED
from layershift.assessment.tasks import SINGLE_LABEL, Metric, Task
from layershift.metrics.counts import support, totals

_LEVEL = 0.95
_TRACE = 1e-13
_FEWEST_FOR_A_WEIGHT = 10  # labels


class Interval(NamedTuple):
    value: float
    low: float
    high: float


class _Sample(NamedTuple):
    """The marks and guesses of the labelled texts, out of `population` texts.

    The interval is the one to expect with `planned` more labels like them.
    """

    truth: np.ndarray
    predicted: np.ndarray
    guesses: np.ndarray
    weight: float
    population: int
    planned: int


def measure(
    predicted: np.ndarray,
    labels: np.ndarray,
    guesses: np.ndarray,
    weight: float | None = None,
    task: Task = SINGLE_LABEL,
    planned: int = 0,
) -> dict[str, Interval]:
    """By metric. `guesses` must not rest on `labels`. A `weight` of 0 gives plain sampling."""
    rows, classes = np.flatnonzero(labels != UNLABELLED), guesses.shape[1]
    truth, marked = task.marks(labels[rows], classes), task.marks(predicted, classes)
    chosen = marked[rows]
    if weight is None:
        weight = _best_weight(*((side * chosen).sum(axis=1) for side in (truth, guesses[rows])))
    sample = _Sample(truth, chosen, guesses[rows], weight, len(labels), planned)
    counts, of_all = totals(truth, chosen) / len(rows), totals(guesses, marked) / len(labels)
    likely = possible = support(counts) > 0
    if len(rows) < len(labels):
        # A count may come out below 0, and clipping it would bias the result. The trace of the
        # guesses stands in for a class that none of the few texts has.
        counts += weight * (of_all - totals(guesses[rows], chosen) / len(rows)) + _TRACE * of_all
        # Whether such a class occurs at all decides whether it is part of a mean over classes.
        likely = likely | (~chosen.any(axis=0) & (of_all[:, 0] * len(labels) > 0.5))
        possible = possible | marked.any(axis=0)

    found = {}
    for name, metric in task.metrics.items():
        readings = [likely, possible] if metric.is_macro else [np.full(classes, True)]
        values, lows, highs = zip(
            *(_measure(metric, counts, r, sample) for r in readings), strict=True
        )
        found[name] = Interval(values[0], min(lows), max(highs))
    return found


def expected_width(
    predicted: np.ndarray, labels: np.ndarray | None, guesses: np.ndarray, more: int, guess: float
) -> float:
    """Of the accuracy's interval after `more` labels. With none so far, it goes by the `guess`."""
    if more <= 0:
        return np.nan
    if labels is None:
        _, low, high = _interval(guess, max(guess * (1 - guess), 1 / more) / more)
    else:
        _, low, high = measure(predicted, labels, guesses, planned=more)["accuracy"]
    return high - low


def _measure(metric: Metric, counts: np.ndarray, classes: np.ndarray, sample: _Sample) -> Interval:
    """By the delta method, a text adds to the metric what the gradient gives to its counts."""
    counts = counts[classes]
    if metric.is_macro:  # each of these classes is part of the mean
        counts[support(counts) <= 0] = [0, 1, _TRACE]
    gradient, count = np.zeros((len(classes), 3)), len(sample.truth)
    gradient[classes] = metric.gradient(counts)
    true_positive, false_positive, false_negative = gradient.T
    if_no_class = sample.predicted @ false_positive[:, None]
    if_class = if_no_class + np.where(
        sample.predicted, true_positive - false_positive, false_negative
    )
    # Near an empty class the gradient is steeper than one text can change the class's score.
    limit = max(2, count / len(classes))
    if_no_class, if_class = if_no_class.clip(-limit, limit), if_class.clip(-limit, limit)
    true, guessed = (
        if_no_class[:, 0] + (side * (if_class - if_no_class)).sum(axis=1)
        for side in (sample.truth, sample.guesses)
    )
    count += sample.planned
    # One more text is taken to be a surprise, since a few labels may by luck show none.
    surprise = np.square(np.ptp(if_class, axis=1)).mean()
    left = (true - sample.weight * guessed).var() + surprise / count
    variance = left / count + max(0, true.var() - left) / sample.population
    value = min(1, max(0, round(float(metric.value(counts)), 10)))
    return _interval(value, max(variance, count**-2.0))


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
