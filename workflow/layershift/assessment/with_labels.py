"""A new domain with the labels that the user gave, and with what they teach."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from layershift.assessment.conclusions import Conclusions
from layershift.assessment.inference import Interval, expected_width, measure
from layershift.assessment.label_sample import LabelSample
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.new_labels import Label
from layershift.metrics.counts import marks, totals
from layershift.verdicts.classifier import SetAside

_FEWEST_TO_TEACH = 10


@dataclass(frozen=True)
class WithLabels:
    """`classes` are the classifier's and then any that only the `labels` have.

    `learnt` holds cross-fitted probabilities of those classes, if there were labels to learn from.
    Without `use_labels`, the labels only measure.
    """

    found: Conclusions
    classes: list[str]
    labels: np.ndarray
    sample: LabelSample
    use_labels: bool = True
    set_aside: Sequence[tuple[Label, SetAside]] = ()
    learnt: np.ndarray | None = None

    @functools.cached_property
    def measuring(self) -> np.ndarray:
        """The labels that are a random sample."""
        return np.where(self.sample.measures, self.labels, UNLABELLED)

    @property
    def is_labelled(self) -> np.ndarray:
        return self.labels != UNLABELLED

    @property
    def is_known_error(self) -> np.ndarray:
        return self.is_labelled & (self.labels != self.found.new.predicted)

    def measured(self, weight: float | None) -> dict[str, dict[str, Interval]]:
        """By estimator and metric: the scores of the predictions and of their corrections."""
        judged = {
            "measured": self.found.new.predicted,
            "measured_corrected": self.found.corrected(),
        }
        judged |= {} if self.learnt is None else {"measured_learnt": self.cross_fitted}
        return {n: measure(own, self.measuring, self.guesses, weight) for n, own in judged.items()}

    def next_width(self, more: int) -> float:
        """Of the accuracy's interval, with so many more labels."""
        accuracy = self.found.estimates["default"]["accuracy"]
        return expected_width(self.found.new.predicted, self.judged, self.guesses, more, accuracy)

    def class_counts(self) -> tuple[np.ndarray, Mapping[str, np.ndarray | int]]:
        """[classes, 3] by the `judged` labels, and for each metric by class their design effect."""
        rows, classes = ~np.isnan(self.is_wrong), len(self.classes)
        sides = (marks(side[rows], classes) for side in (self.labels, self.found.new.predicted))
        return totals(*sides), {"precision": 1, "recall": 1}

    @property
    def can_teach(self) -> bool:
        """Labels of only a part of the texts would teach that part's class shares."""
        is_enough = self.sample.is_representative and self.sample.measures.sum() >= _FEWEST_TO_TEACH
        return bool(self.use_labels and is_enough and len(self.found.new.features))

    @property
    def judged(self) -> np.ndarray | None:
        """The `measuring` labels, if the findings go by them."""
        return self.measuring if self.sample.is_enough else None

    @property
    def is_wrong(self) -> np.ndarray:
        """For each prediction 1 or 0 by the `judged` labels, and NaN without one."""
        is_judged = self.sample.measures & self.sample.is_enough
        return np.where(is_judged, self.labels != self.found.new.predicted, np.nan)

    @functools.cached_property
    def cross_fitted(self) -> np.ndarray:
        """The corrected label that each text gets if it has no label of its own."""
        return self.found.corrected() if self.learnt is None else self.learnt.argmax(axis=1)

    @functools.cached_property
    def corrected(self) -> np.ndarray:
        return np.where(
            self.use_labels & (self.labels != UNLABELLED), self.labels, self.cross_fitted
        )

    @functools.cached_property
    def error_probability(self) -> np.ndarray:
        if self.learnt is None:
            return self.found.error_probability
        return 1 - self.learnt[np.arange(len(self.learnt)), self.found.new.predicted]

    @property
    def guesses(self) -> np.ndarray:
        """The probabilities of all `classes` that rest on no new label."""
        further = len(self.classes) - len(self.found.shares)
        return np.pad(self.found.posterior.probabilities, [(0, 0), (0, further)])
