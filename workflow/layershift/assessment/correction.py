"""Better labels for new texts. A prediction stays unless the evidence against it is strong."""

import numpy as np
from scipy.special import softmax

from layershift.assessment.ensemble import Ensemble
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.predictions import Features, Predictions

_FEW_LABELS = 25  # at which what is learnt from them counts half
_FEWEST_LABELS = 10


def correct(
    predictions: Predictions, probabilities: np.ndarray, margin: float, labels: np.ndarray
) -> np.ndarray:
    """A class replaces the prediction if its probability is higher by the `margin`.

    The `labels` that there are stay. They also improve the probabilities, and so narrow the margin.
    """
    rows = np.flatnonzero((labels != UNLABELLED) & (labels < probabilities.shape[1]))
    if len(rows) >= _FEWEST_LABELS and (labels == UNLABELLED).any():
        weight = len(rows) / (len(rows) + _FEW_LABELS)
        probabilities = _learn(predictions.features, probabilities, rows, labels[rows], weight)
        margin *= 1 - weight
    predicted = predictions.predicted
    lead = probabilities.max(axis=1) - probabilities[np.arange(len(predicted)), predicted]
    corrected = np.where(lead > margin, probabilities.argmax(axis=1), predicted)
    return np.where(labels == UNLABELLED, corrected, labels)


def _learn(
    features: Features,
    probabilities: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    weight: float,
) -> np.ndarray:
    """Moves the class shares towards the labels', and mixes in an ensemble fitted on them."""
    counts = np.bincount(labels, minlength=probabilities.shape[1])
    learnt = probabilities * (counts + 1) / (probabilities[rows].sum(axis=0) + 1)
    learnt /= learnt.sum(axis=1, keepdims=True)
    seen, within = np.unique(labels, return_inverse=True)
    if len(seen) > 1 and len(features):  # the classes that no label shows keep their probability
        logits, before = np.log(probabilities[:, seen] + 1e-6), learnt[:, seen]
        ensemble = Ensemble([vectors[rows] for vectors in features], within, other=logits[rows])
        after = softmax(ensemble.read(features, logits).logits, axis=1)
        learnt[:, seen] += weight * (before.sum(axis=1, keepdims=True) * after - before)
    return learnt
