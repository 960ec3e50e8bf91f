"""A classifier with the second opinion of its own layers, from vectors that are already made."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from layershift.assessment import correction
from layershift.assessment.calibration import fit_mix, with_shares
from layershift.assessment.ensemble import Ensemble, EnsembleOutput, Layers
from layershift.assessment.estimators import Probabilities, estimate
from layershift.assessment.inference import measure
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.ranges import Uncertainty
from layershift.assessment.shares import estimate_shares
from layershift.errors import InputError

# A head may have learnt from far more labels than the probes, so the correction heeds its shares.
_HEAD_VOTE = 1 / 3


class Outputs(NamedTuple):
    """What one pass of a model gives: each layer's mean vectors, and its head's logits."""

    layers: Layers
    logits: np.ndarray | None = None


class Scope(NamedTuple):
    """The probes know only the `classes` that labelled texts have.

    A text that the head puts into another class keeps the head's probabilities.
    """

    classifier: np.ndarray
    classes: np.ndarray

    @property
    def rows(self) -> np.ndarray:
        return np.isin(self.classifier.argmax(axis=1), self.classes)

    def filled(self, probabilities: np.ndarray) -> np.ndarray:
        """From [rows, classes] to all texts and classes."""
        whole = self.classifier.copy()
        whole[self.rows] = probabilities @ np.eye(whole.shape[1])[self.classes]
        return whole


@dataclass(frozen=True)
class DomainResult:
    """All that follows for some new texts without their labels.

    `layers`, `logits` and `shares` are the correction's, and within the `scope`.
    """

    probabilities: Probabilities
    estimates: dict[str, dict[str, float]]
    uncertainty: dict[str, Uncertainty]
    scope: Scope
    layers: Layers
    logits: np.ndarray
    shares: np.ndarray

    @functools.cached_property
    def posterior(self) -> np.ndarray:
        """The probabilities of each text's true class."""
        return self.scope.filled(with_shares(self.logits, self.shares))

    @property
    def error_probability(self) -> np.ndarray:
        predicted = self.probabilities.predicted
        return 1 - self.posterior[np.arange(len(predicted)), predicted]

    def corrected(self, labels: np.ndarray | None = None) -> np.ndarray:
        """The `labels` that there are stay, and improve the others."""
        (_, classes), rows = self.scope, self.scope.rows
        labels = np.full(len(rows), UNLABELLED) if labels is None else labels
        if (labels != UNLABELLED).all():
            return labels
        within = np.where(np.isin(labels, classes), np.searchsorted(classes, labels), UNLABELLED)
        learnt = correction.learn_from_labels(self.layers, self.logits, self.shares, within[rows])
        corrected = self.probabilities.predicted
        corrected[rows] = classes[correction.assign(*learnt)]
        return np.where(labels == UNLABELLED, corrected, labels)


class Assessor:
    """`labels` are the head's class numbers. Without a head, the best layer's probe stands in.

    `probabilities` and `scores` are of the labelled texts.
    """

    def __init__(self, labelled: Outputs, labels: np.ndarray, groups: np.ndarray | None = None):
        self.labels, self._scale = labels, 1.0
        self._classes, within = np.unique(labels, return_inverse=True)
        if labelled.logits is not None:
            [self._scale] = fit_mix(labelled.logits[None], labels, has_bias=False).weights
        self._ensemble = Ensemble(labelled.layers, within, groups, self._head(labelled))
        self.probe_layer = self._ensemble.best_layer if labelled.logits is None else None
        scope = self._scope(labelled, self._ensemble.held_out)
        output = self._ensemble.held_out.of(scope.rows)
        self.probabilities = _probabilities(scope, output, softmax(output.logits, axis=1))
        self.scores = measure(self.probabilities.predicted, labels, scope.classifier, weight=0)

    def assess(self, new: Outputs) -> DomainResult:
        output = self._ensemble.read(new.layers, self._head(new))
        scope = self._scope(new, output)
        rows, layers = scope.rows, new.layers
        if not rows.all():
            output, layers = output.of(rows), [vectors[rows] for vectors in layers]
        shares = estimate_shares(self._ensemble, output)
        # The labelled texts have no self-training, so an estimate with it would be biased low.
        probabilities = _probabilities(scope, output, with_shares(output.logits, shares))
        estimates = estimate(self.probabilities, self.labels, probabilities)
        ratio = len(self.labels) / len(rows)
        uncertainty = {
            metric: Uncertainty.of(
                score, ratio, [e[metric] for e in _any_shares(estimates)], output.shift
            )
            for metric, score in self.scores.items()
        }
        if new.logits is not None:
            of_head = scope.classifier[rows][:, self._classes].mean(axis=0)
            shares = shares + _HEAD_VOTE * (of_head / of_head.sum() - shares)
        logits = correction.self_train(layers, output, shares)
        return DomainResult(probabilities, estimates, uncertainty, scope, layers, logits, shares)

    def _head(self, outputs: Outputs) -> np.ndarray | None:
        return None if outputs.logits is None else self._scale * outputs.logits[:, self._classes]

    def _scope(self, outputs: Outputs, output: EnsembleOutput) -> Scope:
        if outputs.logits is None:
            logits = output.by_layer[self._ensemble.best_layer]
        else:
            logits = self._scale * outputs.logits.astype(np.float64)
        scope = Scope(softmax(logits, axis=1), self._classes)
        if scope.rows.sum() < 2:
            raise InputError(
                "The model puts nearly all of these texts into classes that no labelled text has. "
                "Give labelled texts of each of its classes."
            )
        return scope


def _probabilities(scope: Scope, output: EnsembleOutput, default: np.ndarray) -> Probabilities:
    averaged = (softmax(x, axis=2).mean(axis=0) for x in (output.by_layer, output.aligned))
    return Probabilities(scope.classifier, *map(scope.filled, (*averaged, default)))


def _any_shares(estimates: dict[str, dict[str, float]]) -> list[dict[str, float]]:
    """Those that do not assume the labelled texts' class shares."""
    return [scores for name, scores in estimates.items() if name not in ("cot", "aligned")]
