"""What follows for some new texts without their labels, whatever the task."""

import abc
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from layershift.assessment import estimators
from layershift.assessment.inference import Interval
from layershift.assessment.predictions import Features, Predictions
from layershift.assessment.ranges import Uncertainty, Z


class Signs(NamedTuple):
    """How a classifier sees each text: by numbers, by a category and by its vectors."""

    numbers: Sequence[np.ndarray]
    category: np.ndarray
    features: Features


@dataclass(frozen=True)
class Estimated(abc.ABC):
    """The estimates of the `new` texts, with their uncertainty.

    `scores` are measured on the labelled texts. `shift` is 0 for the labelled texts' domain and 1
    for any clearly different one.
    """

    labelled: Predictions
    new: Predictions
    scores: Mapping[str, Interval]
    shift: float

    @property
    @abc.abstractmethod
    def signs(self) -> Signs:
        """By these, a sample of the new texts is compared with the others."""

    @property
    @abc.abstractmethod
    def sizes(self) -> tuple[int, int]:
        """The numbers of labelled and of new texts."""

    @functools.cached_property
    def estimates(self) -> dict[str, estimators.Scores]:
        """By estimator and metric."""
        return estimators.estimate(self.labelled, self.new)

    def uncertainty(self, metric: str) -> Uncertainty:
        """Of the default estimate. Both the labelled and the new texts are samples."""
        value, low, high = self.scores[metric]
        deviation = max(high - value, value - low) / 1.96
        noise = deviation * np.sqrt(self._sampling * self.sizes[0])
        return Uncertainty(Z * noise, self._unit_at(self.estimates["default"][metric]))

    def class_uncertainties(
        self, scores: np.ndarray, labelled: np.ndarray, texts: np.ndarray
    ) -> list[Uncertainty]:
        """Of each class's precision or recall, which are of so many labelled and new texts."""
        smoothed = (scores * texts + 1) / (texts + 2)
        variances = smoothed * (1 - smoothed) * (1 / (labelled + 1) + 1 / (texts + 1))
        return list(map(Uncertainty, Z * np.sqrt(variances), map(self._unit_at, scores)))

    @functools.cached_property
    def independent_labelled(self) -> int:
        """How many independent texts the labelled ones are worth: Kish's effective sample size."""
        groups = self.labelled.groups
        sizes = np.ones(self.sizes[0]) if groups is None else np.bincount(groups)
        return round(sizes.sum() ** 2 / np.square(sizes).sum())

    @property
    def _sampling(self) -> float:
        return 1 / self.independent_labelled + 1 / self.sizes[1]

    @abc.abstractmethod
    def _unit_at(self, value: float) -> float:
        """The unit of the benchmark's errors, for an estimate of this value."""
