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
_TRACE, _NO_COUNT = 1e-13, 1e-9
_FEWEST_FOR_A_WEIGHT = 10  # labels


class Interval(NamedTuple):
    value: float
    low: float
    high: float


class Judged(NamedTuple):
    """The `truth` of these `rows` of some predictions, as marks. They are all rows of their texts.

    `texts` has the text of every row, where a text may have several. A row that is not `scored`
    has a prediction, and nothing to compare it with.
    """

    rows: np.ndarray
    truth: np.ndarray
    texts: np.ndarray | None = None
    scored: np.ndarray | bool = True


class _Sample(NamedTuple):
    """The marks and guesses of the labelled texts' rows, out of `population` texts.

    The interval is the one to expect with `planned` more labels like them.
    """

    judged: Judged
    predicted: np.ndarray
    guesses: np.ndarray
    texts: np.ndarray
    population: int
    planned: int


def measure(
    predicted: np.ndarray,
    labels: np.ndarray | Judged,
    guesses: np.ndarray,
    weight: float | None = None,
    task: Task = SINGLE_LABEL,
    planned: int = 0,
) -> dict[str, Interval]:
    """By metric. `guesses` must not rest on `labels`. A `weight` of 0 gives plain sampling.

    Texts are what is sampled, however many rows each has.
    """
    classes = guesses.shape[1]
    if not isinstance(labels, Judged):
        rows = np.flatnonzero(labels != UNLABELLED)
        labels = Judged(rows, task.marks(labels[rows], classes))
    rows, truth, marked = labels.rows, labels.truth, task.marks(predicted, classes)
    texts, population = np.arange(len(rows)), len(marked)
    if labels.texts is not None:
        texts = np.unique(labels.texts[rows], return_inverse=True)[1]
        population = len(np.unique(labels.texts))
    chosen, count = marked[rows], texts.max() + 1
    sample = _Sample(labels, chosen, guesses[rows], texts, population, planned)
    counts = totals(truth, chosen & np.reshape(labels.scored, (-1, 1))) / count
    of_all = totals(guesses, marked) / population
    if weight is None:
        gradient = task.metrics[task.headline].gradient(counts)
        weight = _best_weight(*_contributions(sample, *_if_each_class(chosen, gradient)))
    likely = possible = support(counts) > 0
    if count < population:
        # A count may come out below 0, and clipping it would bias the result. The trace of the
        # guesses stands in for a class that none of the few texts has.
        counts += weight * (of_all - totals(guesses[rows], chosen) / count) + _TRACE * of_all
        # Whether such a class occurs at all decides whether it is part of a mean over classes.
        likely = likely | (~chosen.any(axis=0) & (of_all[:, 0] * population > 0.5))
        possible = possible | marked.any(axis=0)

    found = {}
    for name, metric in task.metrics.items():
        readings = [likely, possible] if metric.is_macro else [np.full(classes, True)]
        values, lows, highs = zip(
            *(_measure(metric, counts, r, sample, weight) for r in readings), strict=True
        )
        found[name] = Interval(values[0], min(lows), max(highs))
    return found


def expected_width(
    predicted: np.ndarray,
    labels: np.ndarray | Judged | None,
    guesses: np.ndarray,
    more: int,
    guess: float,
    task: Task = SINGLE_LABEL,
) -> float:
    """Of the headline's interval after `more` labels. With none so far, it goes by the `guess`."""
    if more <= 0:
        return np.nan
    if labels is None:
        _, low, high = _interval(guess, max(guess * (1 - guess), 1 / more) / more)
    else:
        _, low, high = measure(predicted, labels, guesses, None, task, more)[task.headline]
    return high - low


def _measure(
    metric: Metric, counts: np.ndarray, classes: np.ndarray, sample: _Sample, weight: float
) -> Interval:
    """By the delta method, a text adds to the metric what the gradient gives to its counts."""
    counts = counts[classes]
    if metric.is_macro:  # each of these classes is part of the mean
        counts[support(counts) <= 0] = [0, 1, _TRACE]
    gradient, count = np.zeros((len(classes), 3)), sample.texts.max() + 1
    gradient[classes] = metric.gradient(counts)
    if_no_class, if_class = _if_each_class(sample.predicted, gradient)
    # One more text is taken to be a surprise, since a few labels may by luck show none.
    step = float(np.ptp(gradient))
    surprise = step**2
    if metric.is_macro:
        # Near an empty class the gradient is steeper than one text can change the class's score.
        limit, step = max(2, count / len(classes)), 1
        if_no_class, if_class = if_no_class.clip(-limit, limit), if_class.clip(-limit, limit)
        surprise = np.square(np.ptp(if_class, axis=1)).mean()
    elif not 0 < step < 1 / _NO_COUNT:  # these texts have nothing for it to count
        return Interval(0, 0, 1)
    true, guessed = _contributions(sample, if_no_class, if_class)
    count += sample.planned
    left = (true - weight * guessed).var() + surprise / count
    variance = left / count + max(0, true.var() - left) / sample.population
    value = min(1, max(0, round(float(metric.value(counts)), 10)))
    return _interval(value, max(variance, (step / count) ** 2))


def _if_each_class(predicted: np.ndarray, gradient: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What each row adds if no class is true, [rows, 1], and if one is, [rows, classes]."""
    true_positive, false_positive, false_negative = gradient.T
    if_no_class = predicted @ false_positive[:, None]
    return if_no_class, if_no_class + np.where(
        predicted, true_positive - false_positive, false_negative
    )


def _contributions(
    sample: _Sample, if_no_class: np.ndarray, if_class: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What each text adds by its labels, and by the guesses."""
    true, guessed = (
        if_no_class[:, 0] + (side * (if_class - if_no_class)).sum(axis=1)
        for side in (sample.judged.truth, sample.guesses)
    )
    return np.bincount(sample.texts, true * sample.judged.scored), np.bincount(
        sample.texts, guessed
    )


def _best_weight(true: np.ndarray, guessed: np.ndarray) -> float:
    if len(guessed) < _FEWEST_FOR_A_WEIGHT:
        return 0
    covariance = np.cov(true, guessed)
    return float(np.clip(covariance[0, 1] / (covariance[1, 1] + 1e-12), 0, 1))


def _interval(value: float, variance: float) -> Interval:
    """Jeffreys's, for the number of texts that would give a share this variance."""
    size = max(value * (1 - value) / variance, variance**-0.5)  # the latter near 0 and 1
    low, high = beta.interval(_LEVEL, size * value + 0.5, size * (1 - value) + 0.5)
    return Interval(value, min(value, float(low)), max(value, float(high)))
