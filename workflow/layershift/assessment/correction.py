"""Better labels for new texts, with no backpropagation."""

import numpy as np
from scipy.special import softmax

from layershift.assessment.calibration import with_shares
from layershift.assessment.ensemble import Ensemble, EnsembleOutput, Layers
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.ridge import Ridge

_ROUNDS = 3
_FEW_TEXTS, _FEW_LABELS = 100, 25  # at which what is learnt from them counts half
_SHARPNESS = 4  # under which the likeliest classes come in nearly the shares asked for
_FEWEST_LABELS = 10


def self_train(layers: Layers, output: EnsembleOutput, shares: np.ndarray) -> np.ndarray:
    """Add to the logits what probes learn from the other new texts' predicted labels.

    Those probes can use features that only the new domain has. So they count for less the nearer
    the domain is, and the fewer its texts. The logits keep their spread, since agreeing with
    oneself is no reason for more confidence.
    """
    ridges = [Ridge(vectors) for vectors in layers]
    count = len(output.logits)
    weight = output.shift * count / (count + _FEW_TEXTS)
    logits = output.logits - output.logits.mean(axis=0)
    logits = joined = logits - logits.mean(axis=1, keepdims=True)
    for _ in range(_ROUNDS):
        targets = np.eye(len(shares))[with_shares(joined, shares).argmax(axis=1)]
        learnt = sum(ridge.fit(x, targets)[1] for ridge, x in zip(ridges, layers, strict=True))
        joined = _scaled_like(logits + weight * _scaled_like(np.asarray(learnt), logits), logits)
    return joined


def learn_from_labels(
    layers: Layers, logits: np.ndarray, shares: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """New logits and shares, from a second ensemble that is fitted on the labelled new texts."""
    rows = np.flatnonzero(labels != UNLABELLED)
    if len(rows) < _FEWEST_LABELS:
        return logits, shares
    seen, known = np.unique(labels[rows], return_inverse=True)
    probabilities = with_shares(logits, shares)
    if len(seen) > 1:  # the classes that no label shows keep their probability
        ensemble = Ensemble([x[rows] for x in layers], known, other=logits[rows][:, seen])
        learnt = softmax(ensemble.read(layers, logits[:, seen]).logits, axis=1)
        before, weight = probabilities[:, seen], len(rows) / (len(rows) + _FEW_LABELS)
        probabilities[:, seen] += weight * (before.sum(axis=1, keepdims=True) * learnt - before)
    return np.log(probabilities + 1e-12), probabilities.mean(axis=0)


def assign(logits: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """A class for each text, in about these shares. A plain argmax would starve the rare ones."""
    return with_shares(_SHARPNESS * logits, shares).argmax(axis=1)


def _scaled_like(scores: np.ndarray, other: np.ndarray) -> np.ndarray:
    return scores * other.std() / (scores.std() + 1e-12)
