"""A new domain with the true items of some of its texts."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from layershift.assessment.inference import Interval, Judged, expected_width, measure
from layershift.assessment.items.assessor import ItemConclusions
from layershift.assessment.label_sample import LabelSample
from layershift.assessment.new_labels import Label
from layershift.assessment.tasks import WORD_TAGS
from layershift.corpora.items import Item
from layershift.metrics.counts import RATIOS, outcomes, totals
from layershift.verdicts.classifier import SetAside

_DESIGN_EFFECT = 1.5  # to expect, since the items of one text tend to be wrong together


@dataclass(frozen=True)
class ItemsWithLabels:
    """`classes` are the scored ones and then any that only the labels have.

    `labels` has the items of each text, or None, and `truth` has them as marks of the rows.
    The `unscored` types are left out, since this domain or the labelled texts do not annotate them.
    """

    found: ItemConclusions
    classes: list[str]
    labels: Sequence[frozenset[Item] | None]
    truth: np.ndarray
    sample: LabelSample
    set_aside: Sequence[tuple[Label, SetAside]] = ()
    unscored: Sequence[str] = ()

    @functools.cached_property
    def is_labelled(self) -> np.ndarray:
        return np.array([label is not None for label in self.labels])

    @property
    def error_probability(self) -> np.ndarray:
        return self.found.error_probability

    @functools.cached_property
    def predicted(self) -> np.ndarray:
        """The predicted marks of the rows that can be compared with the `truth`."""
        return self.widened(self.found.new.predicted) & self.is_scored[:, None]

    @functools.cached_property
    def is_known_error(self) -> np.ndarray:
        return self.is_labelled & (
            self.found.by_text((self.predicted != self.truth).any(axis=1)) > 0
        )

    @property
    def is_wrong(self) -> np.ndarray:
        """For each text 1 or 0 by the labels that the findings go by, and else NaN."""
        return np.where(self.sample.measures & self.sample.is_enough, self.is_known_error, np.nan)

    def measured(self, weight: float | None) -> dict[str, dict[str, Interval]]:
        new = self.found.new
        return {"measured": measure(new.predicted, self._judged, self._guesses, weight, new.task)}

    def next_width(self, more: int) -> float:
        """Of the headline's interval, with so many more labelled texts."""
        found, new = self.found, self.found.new
        guess = found.estimates["default"][new.task.headline]
        if self.sample.is_enough or more <= 0:
            return expected_width(new.predicted, self._judged, self._guesses, more, guess, new.task)
        # The texts are worth as many independent items as it takes to expect the same counts.
        counts = totals(new.opinions["default"], new.predicted).sum(axis=0)
        items = counts[:2].sum() if new.task is WORD_TAGS else counts.sum()
        worth = max(1, round(more * items / found.sizes[1] / _DESIGN_EFFECT))
        return expected_width(new.predicted, None, self._guesses, worth, guess)

    def class_counts(self) -> tuple[np.ndarray, Mapping[str, np.ndarray | int]]:
        """[classes, 3] by the labels, and for each metric by class their design effect.

        That is how much more the metric varies between samples of texts than of single items.
        """
        rows = np.flatnonzero(~np.isnan(self.is_wrong)[self._texts])
        truth, predicted = self.truth[rows], self.predicted[rows]
        distinct, texts = np.unique(self._texts[rows], return_inverse=True)
        by_text = np.zeros((len(distinct), len(self.classes), 3), np.int32)
        np.add.at(by_text, texts, outcomes(truth, predicted))
        effects = {}
        for metric in ("precision", "recall", "f1"):
            right, sizes = by_text[..., 0], by_text @ np.array(RATIOS[metric])
            value = right.sum(axis=0) / sizes.sum(axis=0).clip(0.5)
            of_items = value * (1 - value) * sizes.sum(axis=0)
            of_texts = np.square(right - value * sizes).sum(axis=0)
            effects[metric] = (of_texts / of_items.clip(1e-9)).clip(1)
        return totals(truth, predicted), effects

    @property
    def _texts(self) -> np.ndarray:
        return self.found.sides[1].places[:, 0]

    @functools.cached_property
    def is_scored(self) -> np.ndarray:
        return self.found.sides[1].is_scored(self.truth)

    @property
    def _judged(self) -> Judged:
        rows = np.flatnonzero(self.sample.measures[self._texts])
        return Judged(rows, self.truth[rows], self._texts, self.is_scored[rows])

    @property
    def _guesses(self) -> np.ndarray:
        return self.widened(self.found.new.opinions["default"])

    def widened(self, marks: np.ndarray) -> np.ndarray:
        """With empty columns for the classes that only the labels have."""
        return self.found.new.task.marks(marks, len(self.classes))
