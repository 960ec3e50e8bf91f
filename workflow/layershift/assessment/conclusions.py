"""All that follows for some new texts without their labels."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from layershift.assessment import estimators
from layershift.assessment.correction import correct
from layershift.assessment.inference import Interval
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.predictions import Predictions
from layershift.assessment.ranges import REACH, Uncertainty, unit_of
from layershift.assessment.second_opinion import Posterior

_CLASSIFIERS_SAY = 0.25  # in the probability of an error


@dataclass(frozen=True)
class Conclusions:
    """`scores` are measured on the labelled texts, and `margin` is that of the correction."""

    labelled: Predictions
    new: Predictions
    scores: Mapping[str, Interval]
    posterior: Posterior
    shift: float
    margin: float

    @functools.cached_property
    def estimates(self) -> dict[str, estimators.Scores]:
        """By estimator and metric."""
        return estimators.estimate(self.labelled, self.new)

    @functools.cached_property
    def error_probability(self) -> np.ndarray:
        """By the second opinion, and in part by the classifier's own confidence."""
        cells = np.arange(len(self.new.predicted)), self.new.predicted
        second, first = self.posterior.probabilities[cells], self.new.opinions["classifier"][cells]
        return (1 - second - _CLASSIFIERS_SAY * (first - second)).clip(0, 1)

    def corrected(self, labels: np.ndarray | None = None) -> np.ndarray:
        """The `labels` that there are stay, and improve the others."""
        labels = np.full(len(self.new.predicted), UNLABELLED) if labels is None else labels
        return correct(self.new, self.posterior.in_scope, self.margin, labels)

    @functools.cached_property
    def shares(self) -> np.ndarray:
        """Each class's estimated share of the texts that fit a class."""
        sizes = self.posterior.probabilities.sum(axis=0)
        return sizes / sizes.sum()

    def uncertainty(self, metric: str) -> Uncertainty:
        """Of the default estimate. Both the labelled and the new texts are samples."""
        value, low, high = self.scores[metric]
        deviation = max(high - value, value - low) / 1.96
        noise = deviation * np.sqrt(self._sampling * len(self.labelled.predicted))
        return Uncertainty(REACH * noise, self._unit)

    def share_uncertainties(self) -> list[Uncertainty]:
        """Of each of the `shares`."""
        shares, middle = self.shares, (self.shares + self._old_shares) / 2
        variances = (shares * (1 - shares)).clip(min=1 / len(self.new.predicted)) * self._sampling
        units = np.sqrt(middle * (1 - middle)) * self._unit
        return list(map(Uncertainty, REACH * np.sqrt(variances), units))

    @property
    def _old_shares(self) -> np.ndarray:
        assert self.labelled.truth is not None
        return self.labelled.truth.mean(axis=0)

    @property
    def _sampling(self) -> float:
        return 1 / len(self.labelled.predicted) + 1 / len(self.new.predicted)

    @functools.cached_property
    def _unit(self) -> float:
        before, errors = self._old_shares, self.error_probability
        noise = np.sqrt(before * (1 - before) * self._sampling).sum()
        moved = max(0, np.abs(self.shares - before).sum() - noise) / 2
        discounted = 1 - self.posterior.probabilities.sum(axis=1).mean()
        return unit_of(self.shift, (errors * (1 - errors)).mean(), moved, discounted)
