"""What a classifier is asked to do: its decision rule, its counts and its metrics."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from layershift.metrics import counts
from layershift.registry.estimators import Need


class Metric(NamedTuple):
    """Both functions take counts, [classes, 3]. `is_macro` says that it is a mean over classes."""

    value: Callable[[np.ndarray], np.ndarray]
    gradient: Callable[[np.ndarray], np.ndarray]
    is_macro: bool = False


@dataclass(frozen=True)
class Task:
    """`probabilities` and `decide` take scores, [texts, classes], and `decide` gives labels.

    `marks` turns labels into [texts, classes], from which each text's counts follow. The first
    of the `metrics` is the one to quote.
    """

    probabilities: Callable[[np.ndarray], np.ndarray]
    decide: Callable[[np.ndarray], np.ndarray]
    marks: Callable[[np.ndarray, int], np.ndarray]
    metrics: Mapping[str, Metric]
    offers: tuple[Need, ...] = ()

    @property
    def headline(self) -> str:
        return next(iter(self.metrics))

    def score(self, truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        """Each metric of the `predicted` labels. `truth` holds marks or their probabilities."""
        totals = counts.totals(truth, self.marks(predicted, truth.shape[1]))
        return {name: float(metric.value(totals)) for name, metric in self.metrics.items()}


def _softmax(scores: np.ndarray) -> np.ndarray:
    return softmax(scores, axis=1)


def _likeliest(scores: np.ndarray) -> np.ndarray:
    return scores.argmax(axis=1)


SINGLE_LABEL = Task(
    _softmax,
    _likeliest,
    counts.marks,
    {
        "accuracy": Metric(counts.accuracy, counts.accuracy_gradient),
        "macro_f1": Metric(counts.macro_f1, counts.macro_f1_gradient, is_macro=True),
    },
    offers=("one label",),
)


def _micro(name: str) -> Metric:
    functions, weights = (counts.ratio, counts.ratio_gradient), counts.RATIOS[name]
    value, gradient = (functools.partial(each, weights=weights) for each in functions)
    return Metric(value, gradient)


def _of_items(**metrics: Metric) -> Task:
    """Its labels are marks already, in rows of which a text may have any number."""
    return Task(expit, lambda scores: scores > 0, _widened, metrics)


def _widened(marks: np.ndarray, classes: int) -> np.ndarray:
    return np.pad(marks, [(0, 0), (0, classes - marks.shape[1])])


SETS = _of_items(**{name: _micro(name) for name in counts.RATIOS})
WORD_TAGS = _of_items(accuracy=_micro("precision"))
