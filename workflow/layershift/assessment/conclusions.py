"""All that follows for some new texts without their labels."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from layershift.assessment import estimators
from layershift.assessment.inference import Interval
from layershift.assessment.predictions import Predictions
from layershift.assessment.ranges import Uncertainty, Z, unit_of
from layershift.assessment.second_opinion import Posterior

_CONFIDENCE_WEIGHT = 0.25  # in the probability of an error
_FAR_MOVED = 0.2


@dataclass(frozen=True)
class Conclusions:
    """The estimates, likely errors, class shares and corrected labels of the `new` texts.

    `scores` are measured on the labelled texts. `shift` is 0 for the labelled texts' domain and 1
    for any clearly different one. `margin` is that of the correction.
    """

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
        return (1 - second - _CONFIDENCE_WEIGHT * (first - second)).clip(0, 1)

    def corrected(self) -> np.ndarray:
        """A class replaces the prediction if its probability is higher by the `margin`."""
        predicted, probabilities = self.new.predicted, self.posterior.in_scope
        lead = probabilities.max(axis=1) - probabilities[np.arange(len(predicted)), predicted]
        has_no_class = self.new.abstains & (predicted == probabilities.shape[1] - 1)
        return np.where(
            (lead > self.margin) | has_no_class, probabilities.argmax(axis=1), predicted
        )

    @functools.cached_property
    def shares(self) -> np.ndarray:
        """Each class's estimated share of the texts that fit a class."""
        sizes = (1 - self.posterior.discount) @ self.posterior.in_scope
        return sizes / sizes.sum()

    def uncertainty(self, metric: str) -> Uncertainty:
        """Of the default estimate. Both the labelled and the new texts are samples."""
        value, low, high = self.scores[metric]
        deviation = max(high - value, value - low) / 1.96
        noise = deviation * np.sqrt(self._sampling * len(self.labelled.predicted))
        # A class that has nearly vanished may be absent, and a macro average then leaves it out.
        may_lack_a_class = self.new.task.metrics[metric].is_macro and self._moved > _FAR_MOVED
        alternative = self.estimates["default"]["accuracy"] if may_lack_a_class else 0
        return Uncertainty(Z * noise, self._unit, alternative)

    def share_uncertainties(self) -> list[Uncertainty]:
        """Of each of the `shares`."""
        shares, middle = self.shares, (self.shares + self._old_shares) / 2
        variances = (shares * (1 - shares)).clip(min=1 / len(self.new.predicted)) * self._sampling
        units = np.sqrt(middle * (1 - middle)) * self._unit
        return list(map(Uncertainty, Z * np.sqrt(variances), units))

    def class_uncertainties(
        self, scores: np.ndarray, labelled: np.ndarray, texts: np.ndarray
    ) -> list[Uncertainty]:
        """Of each class's precision or recall, which are of so many labelled and new texts."""
        smoothed = (scores * texts + 1) / (texts + 2)
        variances = smoothed * (1 - smoothed) * (1 / (labelled + 1) + 1 / (texts + 1))
        return [Uncertainty(Z * deviation, self._unit) for deviation in np.sqrt(variances)]

    @functools.cached_property
    def independent_labelled(self) -> int:
        """How many independent texts the labelled ones are worth: Kish's effective sample size."""
        groups = self.labelled.groups
        sizes = np.ones(len(self.labelled.predicted)) if groups is None else np.bincount(groups)
        return round(sizes.sum() ** 2 / np.square(sizes).sum())

    @property
    def _old_shares(self) -> np.ndarray:
        assert self.labelled.truth is not None
        return self.labelled.truth.mean(axis=0)

    @property
    def _sampling(self) -> float:
        return 1 / self.independent_labelled + 1 / len(self.new.predicted)

    @property
    def _moved(self) -> float:
        """The share of the texts that have changed class, beyond sampling noise."""
        before = self._old_shares
        noise = np.sqrt(before * (1 - before) * self._sampling).sum()
        return max(0, np.abs(self.shares - before).sum() - noise) / 2

    @functools.cached_property
    def _unit(self) -> float:
        variance = (self.error_probability * (1 - self.error_probability)).mean()
        return unit_of(self.shift, variance, self._moved, self.posterior.discount.mean())
