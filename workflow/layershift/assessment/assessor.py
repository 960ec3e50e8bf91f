"""From the predictions of labelled and of new texts to all that follows without new labels."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from layershift.assessment import estimators
from layershift.assessment.calibration import fit_mix
from layershift.assessment.conclusions import Conclusions
from layershift.assessment.ensemble import Ensemble, EnsembleOutput
from layershift.assessment.inference import measure
from layershift.assessment.predictions import Predictions
from layershift.assessment.second_opinion import (
    Constants,
    Observation,
    Posterior,
    SecondOpinion,
    averaged_probes,
)

_CONSTANTS = Constants()


class Domain(NamedTuple):
    """New texts that have been read. Without features there is nothing to observe."""

    predictions: Predictions
    observation: Observation | None


class Assessor:
    """Learns from the `labelled` texts what it takes to assess any new ones.

    `labels` are their true class numbers, by which it measures `scores`. Predictions that are bare
    labels need the number of `classes`. If there are only features, the probe on the best of them
    is the classifier, and `probe_layer` says which that is.
    """

    def __init__(self, labelled: Predictions, labels: np.ndarray, classes: int = 0) -> None:
        self.labels, self.probe_layer = labels, None
        self._known, within = np.unique(labels, return_inverse=True)
        self._count = max(classes, labels.max() + 1)
        self._ensemble, self._second, self._scale, output = None, None, 1.0, None
        if labelled.scores is not None:
            self._count = labelled.scores.shape[1]
        if (scores := self._logits(labelled)) is not None:
            real = scores[None, :, : self._count - labelled.abstains]
            [self._scale] = fit_mix(real, labels, has_bias=False).weights
        if "features" in labelled.offers:
            self._ensemble = Ensemble(
                labelled.features, within, labelled.groups, self._vote(labelled)
            )
            output = self._ensemble.held_out
            self.probe_layer = self._ensemble.best_layer if scores is None else None
        truth = labelled.task.marks(labels, self._count)
        self.shares = truth.mean(axis=0)
        self.labelled = replace(self._completed(labelled, output), truth=truth)
        if output:
            classifier = self.labelled.opinions["classifier"]
            self._second = SecondOpinion(
                labelled.features, labels, labelled.groups, classifier, output
            )
        self.scores = measure(self.labelled.predicted, labels, truth, 0, labelled.task)

    def assess(self, new: Predictions) -> Conclusions:
        return self.conclude(self.read(new))

    def read(self, new: Predictions) -> Domain:
        """The costly half of `assess`, which a benchmark does once for all `Constants`."""
        if not (self._ensemble and self._second):
            return Domain(self._completed(new, None), None)
        output = self._ensemble.read(new.features, self._vote(new))
        new = self._completed(new, output)
        return Domain(new, self._second.observe(new.features, new.opinions["classifier"], output))

    def conclude(self, domain: Domain, constants: Constants = _CONSTANTS) -> Conclusions:
        new, observation = domain
        if self._second and observation:
            of_labelled, posterior = self._second.posteriors(observation, constants)
        else:
            of_labelled, of_new = (side.opinions["classifier"] for side in (self.labelled, new))
            posterior = Posterior(
                of_new, of_new, np.zeros(len(of_new)), np.full(len(of_new), np.nan)
            )
        labelled = self.labelled.with_opinions(default=of_labelled, in_scope=of_labelled)
        shift = observation.logits.shift if observation else 0
        new = new.with_opinions(default=posterior.probabilities, in_scope=posterior.in_scope)
        return Conclusions(labelled, new, self.scores, shift, posterior, constants.margin)

    def _logits(self, predictions: Predictions) -> np.ndarray | None:
        """The classifier's logits, where a bare label is a logit of 1."""
        scores = predictions.scores
        if scores is None and predictions.labels is not None:
            scores = predictions.task.marks(predictions.labels, self._count)
        return None if scores is None else scores.astype(np.float64)

    def _calibrated(self, predictions: Predictions) -> np.ndarray | None:
        if (logits := self._logits(predictions)) is None:
            return None
        if predictions.abstains:
            logits[predictions.predicted == self._count - 1], logits[:, -1] = 0, -np.inf
        return self._scale * logits

    def _vote(self, predictions: Predictions) -> np.ndarray | None:
        """The classifier as a member of the ensemble, which knows only the labelled classes."""
        scores = self._calibrated(predictions)
        return None if scores is None else scores[:, self._known]

    def _completed(self, predictions: Predictions, output: EnsembleOutput | None) -> Predictions:
        """With calibrated scores, and the opinions of the estimators other than `default`."""
        scores = self._calibrated(predictions)
        if scores is None:
            assert output
            scores = np.full((len(output.best), self._count), -np.inf)
            scores[:, self._known] = output.best
        opinions = {"classifier": predictions.task.probabilities(scores)}
        if predictions.labels is None or predictions.scores is not None:
            predictions = replace(predictions, scores=scores)
            opinions["transport"] = estimators.transport(predictions, self.shares)
        if output:
            opinions |= averaged_probes(output, opinions["classifier"], self._known)
        return predictions.with_opinions(**opinions)
