"""Estimates of a classifier's scores on texts without labels.

Each estimator guesses every text's true class, as probabilities. Both metrics then follow from the
expected confusion matrix.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from layershift.assessment.calibration import with_shares
from layershift.assessment.metrics import METRICS, confusion

_TRANSPORT_SHARPNESS = 500  # within 0.001 of exact transport, in linear time


class Beliefs(NamedTuple):
    """Probabilities [texts, classes]: the classifier's own, and each second opinion."""

    own: np.ndarray
    layers: np.ndarray
    aligned: np.ndarray
    default: np.ndarray

    @property
    def predicted(self) -> np.ndarray:
        return self.own.argmax(axis=1)

    @property
    def confidence(self) -> np.ndarray:
        return self.own.max(axis=1)


def estimate(labelled: Beliefs, labels: np.ndarray, new: Beliefs) -> dict[str, dict[str, float]]:
    """By estimator and metric."""
    truth = np.eye(labelled.own.shape[1])[labels]
    before = _scores(truth, labelled)

    def anchored(opinion: Callable[[Beliefs], np.ndarray]) -> dict[str, float]:
        """The measured score, plus the change that an opinion expects."""
        then, now = (_scores(opinion(beliefs), beliefs) for beliefs in (labelled, new))
        return {name: min(1, max(0, before[name] + now[name] - then[name])) for name in METRICS}

    threshold = np.quantile(labelled.confidence, 1 - before["accuracy"])
    is_above = (new.confidence >= threshold).astype(float)
    transport = with_shares(_TRANSPORT_SHARPNESS * new.own, truth.mean(axis=0))
    return {
        "default": anchored(lambda beliefs: beliefs.default),
        "no_change": before,
        "doc": anchored(lambda beliefs: beliefs.own),
        "atc": _scores(_truth_if_right(is_above, new), new),
        "cot": _scores(_truth_if_right((transport * new.own).sum(axis=1), new), new),
        "layers": anchored(lambda beliefs: beliefs.layers),
        "aligned": anchored(lambda beliefs: beliefs.aligned),
    }


def _scores(truth: np.ndarray, beliefs: Beliefs) -> dict[str, float]:
    matrix = confusion(truth, beliefs.predicted)
    return {name: metric.value(matrix) for name, metric in METRICS.items()}


def _truth_if_right(chance: np.ndarray, beliefs: Beliefs) -> np.ndarray:
    """The prediction is right by this chance. Else the classifier's other classes share it."""
    chosen = np.eye(beliefs.own.shape[1])[beliefs.predicted]
    others = (beliefs.own + 1e-12) * (1 - chosen)
    others /= others.sum(axis=1, keepdims=True)
    return chance[:, None] * chosen + (1 - chance[:, None]) * others
