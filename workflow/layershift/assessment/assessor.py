"""A classifier with the second opinion of its own layers, from vectors that are already made."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from layershift.assessment import correction
from layershift.assessment.calibration import fit_mix, with_shares
from layershift.assessment.ensemble import Ensemble, Layers, Opinions
from layershift.assessment.estimators import Beliefs, estimate
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.metrics import METRICS
from layershift.assessment.ranges import Uncertainty
from layershift.assessment.shares import estimate_shares

# A head may have learnt from far more labels than the probes, so the correction heeds its shares.
_HEAD_VOTE = 1 / 3


class Outputs(NamedTuple):
    """What one pass of a model gives: each layer's mean vectors, and its head's logits."""

    layers: Layers
    logits: np.ndarray | None = None


@dataclass(frozen=True)
class Verdict:
    """All that follows for some new texts without their labels.

    `logits` and `shares` are the correction's, and of the `classes` that the labelled texts have.
    """

    layers: Layers
    beliefs: Beliefs
    estimates: dict[str, dict[str, float]]
    uncertainty: dict[str, Uncertainty]
    classes: np.ndarray
    logits: np.ndarray
    shares: np.ndarray

    @functools.cached_property
    def probabilities(self) -> np.ndarray:
        """Of each text's true class, [texts, classes]."""
        of_all = np.eye(self.beliefs.own.shape[1])[self.classes]
        return with_shares(self.logits, self.shares) @ of_all

    @property
    def error_probability(self) -> np.ndarray:
        predicted = self.beliefs.predicted
        return 1 - self.probabilities[np.arange(len(predicted)), predicted]

    def corrected(self, labels: np.ndarray | None = None) -> np.ndarray:
        """The `labels` that are given stay, and improve the others."""
        if labels is None:
            return self.classes[correction.assign(self.logits, self.shares)]
        if (labels != UNLABELLED).all():
            return labels
        known = np.searchsorted(self.classes, labels)
        known[~np.isin(labels, self.classes)] = UNLABELLED
        learnt = correction.learn_from_labels(self.layers, self.logits, self.shares, known)
        return np.where(labels == UNLABELLED, self.classes[correction.assign(*learnt)], labels)


class Assessor:
    """`labels` are the head's class numbers. Without a head, the best layer's probe stands in."""

    def __init__(self, labelled: Outputs, labels: np.ndarray, groups: np.ndarray | None = None):
        self.labels = labels
        self._classes, known = np.unique(labels, return_inverse=True)
        self._count, self._scale = len(self._classes), 1.0
        if labelled.logits is not None:
            self._count = labelled.logits.shape[1]
            [self._scale] = fit_mix(labelled.logits[None], labels, has_bias=False).weights
        self._ensemble = Ensemble(labelled.layers, known, groups, self._head(labelled))
        self.probe_layer = self._ensemble.best_layer if labelled.logits is None else None
        held_out = self._ensemble.held_out
        self.beliefs = self._beliefs(labelled, held_out, softmax(held_out.logits, axis=1))

    def assess(self, new: Outputs) -> Verdict:
        opinions = self._ensemble.read(new.layers, self._head(new))
        shares = estimate_shares(self._ensemble, opinions)
        # The labelled texts have no self-training, so an estimate with it would be biased low.
        beliefs = self._beliefs(new, opinions, with_shares(opinions.logits, shares))
        estimates = estimate(self.beliefs, self.labels, beliefs)
        if new.logits is not None:
            of_head = beliefs.own[:, self._classes].mean(axis=0)
            shares += _HEAD_VOTE * (of_head / of_head.sum() - shares)
        logits = correction.self_train(new.layers, opinions, shares)
        facts = len(self.labels), len(logits), opinions.foreignness
        uncertainty = {
            metric: Uncertainty.of({name: of[metric] for name, of in estimates.items()}, *facts)
            for metric in METRICS
        }
        return Verdict(new.layers, beliefs, estimates, uncertainty, self._classes, logits, shares)

    def _head(self, outputs: Outputs) -> np.ndarray | None:
        return None if outputs.logits is None else self._scale * outputs.logits[:, self._classes]

    def _beliefs(self, outputs: Outputs, opinions: Opinions, default: np.ndarray) -> Beliefs:
        if outputs.logits is None:
            own = softmax(opinions.by_layer[self._ensemble.best_layer], axis=1)
        else:
            own = softmax(self._scale * outputs.logits.astype(np.float64), axis=1)
        averaged = (softmax(x, axis=2).mean(axis=0) for x in (opinions.by_layer, opinions.aligned))
        second = (*averaged, default)
        return Beliefs(own, *(each @ np.eye(self._count)[self._classes] for each in second))
