"""All that follows without their labels for new texts that have one class each."""

import functools
from dataclasses import dataclass

import numpy as np

from layershift.assessment.estimated import Estimated, Signs
from layershift.assessment.ranges import Uncertainty, Z, unit_of
from layershift.assessment.second_opinion import Posterior

_CONFIDENCE_WEIGHT = 0.25  # in the probability of an error
_FAR_MOVED = 0.2


@dataclass(frozen=True)
class Conclusions(Estimated):
    """With likely errors, class shares and corrected labels. `margin` is the correction's."""

    posterior: Posterior
    margin: float

    @property
    def signs(self) -> Signs:
        numbers = self.error_probability, self.posterior.out_of_scope
        return Signs(numbers, self.new.predicted, self.new.features)

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.labelled.predicted), len(self.new.predicted)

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
        # A class that has nearly vanished may be absent, and a macro average then leaves it out.
        may_lack_a_class = self.new.task.metrics[metric].is_macro and self._moved > _FAR_MOVED
        alternative = self.estimates["default"]["accuracy"] if may_lack_a_class else 0
        return super().uncertainty(metric)._replace(alternative=alternative)

    def share_uncertainties(self) -> list[Uncertainty]:
        """Of each of the `shares`."""
        shares, middle = self.shares, (self.shares + self._old_shares) / 2
        variances = (shares * (1 - shares)).clip(min=1 / len(self.new.predicted)) * self._sampling
        units = np.sqrt(middle * (1 - middle)) * self._unit
        return list(map(Uncertainty, Z * np.sqrt(variances), units))

    def _unit_at(self, value: float) -> float:
        return self._unit

    @property
    def _old_shares(self) -> np.ndarray:
        assert self.labelled.truth is not None
        return self.labelled.truth.mean(axis=0)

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
