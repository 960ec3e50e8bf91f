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


class Probabilities(NamedTuple):
    """Each is [texts, classes]: the classifier's own, and each second opinion."""

    classifier: np.ndarray
    layers: np.ndarray
    aligned: np.ndarray
    default: np.ndarray

    @property
    def predicted(self) -> np.ndarray:
        return self.classifier.argmax(axis=1)

    @property
    def confidence(self) -> np.ndarray:
        return self.classifier.max(axis=1)


def estimate(
    labelled: Probabilities, labels: np.ndarray, new: Probabilities
) -> dict[str, dict[str, float]]:
    """By estimator and metric."""
    truth = np.eye(labelled.classifier.shape[1])[labels]
    before = _scores(truth, labelled)

    def anchored(opinion: Callable[[Probabilities], np.ndarray]) -> dict[str, float]:
        """The measured score, plus the change that an opinion expects."""
        then, now = (_scores(opinion(side), side) for side in (labelled, new))
        return {name: min(1, max(0, before[name] + now[name] - then[name])) for name in METRICS}

    threshold = np.quantile(labelled.confidence, 1 - before["accuracy"])
    is_above = (new.confidence >= threshold).astype(float)
    transport = with_shares(_TRANSPORT_SHARPNESS * new.classifier, truth.mean(axis=0))
    return {
        "default": anchored(lambda side: side.default),
        "no_change": before,
        "doc": anchored(lambda side: side.classifier),
        "atc": _scores(_true_classes(is_above, new), new),
        "cot": _scores(_true_classes((transport * new.classifier).sum(axis=1), new), new),
        "layers": anchored(lambda side: side.layers),
        "aligned": anchored(lambda side: side.aligned),
    }


def _scores(truth: np.ndarray, probabilities: Probabilities) -> dict[str, float]:
    matrix = confusion(truth, probabilities.predicted)
    return {name: metric.value(matrix) for name, metric in METRICS.items()}


def _true_classes(chance: np.ndarray, probabilities: Probabilities) -> np.ndarray:
    """The prediction is right by this chance. Else the classifier's other classes share it."""
    chosen = np.eye(probabilities.classifier.shape[1])[probabilities.predicted]
    others = (probabilities.classifier + 1e-12) * (1 - chosen)
    others /= others.sum(axis=1, keepdims=True)
    return chance[:, None] * chosen + (1 - chance[:, None]) * others
