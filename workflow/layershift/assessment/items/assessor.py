"""From a tagger's or a multi-label head's predictions to all that follows without new labels."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from layershift.assessment.estimated import Estimated, Signs
from layershift.assessment.inference import Interval, Judged, measure
from layershift.assessment.items.candidates import CANDIDATES, Candidates, TrueItems
from layershift.assessment.items.opinion import ItemOpinion
from layershift.assessment.mixture import shift_at
from layershift.assessment.predictions import Features, Predictions
from layershift.assessment.ridge import moments
from layershift.assessment.tasks import WORD_TAGS

_SMALLEST_VARIANCE = 0.02  # in the unit of a range, so that an estimate near 0 or 1 has one
_MOST_COUNTED = 5  # items of a text, by which a sample of texts is compared with the others


@dataclass(frozen=True)
class ItemConclusions(Estimated):
    """The rows of `labelled` and `new` are those of the two `sides`. `features` are the texts'."""

    sides: tuple[Candidates, Candidates]
    features: Features

    @property
    def signs(self) -> Signs:
        counts = self.by_text(self.new.predicted.sum(axis=1)).astype(int)
        return Signs([self.error_probability], counts.clip(max=_MOST_COUNTED), self.features)

    @property
    def sizes(self) -> tuple[int, int]:
        return self.sides[0].count, self.sides[1].count

    @property
    def errors(self) -> np.ndarray:
        """For each cell, the chance that it is wrongly predicted or missed."""
        return np.abs(self.new.predicted - self.new.opinions["default"])

    @functools.cached_property
    def error_probability(self) -> np.ndarray:
        """The chance that a text has any error. A wrong tag and the missed one are one error."""
        errors = self.errors * self.new.predicted if self.new.task is WORD_TAGS else self.errors
        return 1 - np.exp(self.by_text(np.log1p(-errors.clip(max=1 - 1e-6)).sum(axis=1)))

    def by_text(self, values: np.ndarray) -> np.ndarray:
        """The sums over each new text's rows."""
        return np.bincount(self.sides[1].places[:, 0], values, self.sizes[1])

    def without(self, is_left_out: np.ndarray) -> "ItemConclusions":
        """As if these classes were never predicted and never true."""

        def masked(side: Predictions) -> Predictions:
            assert side.scores is not None
            return replace(
                side,
                scores=np.where(is_left_out, -np.inf, side.scores),
                labels=side.predicted & ~is_left_out,
                truth=None if side.truth is None else side.truth * ~is_left_out,
                opinions={name: each * ~is_left_out for name, each in side.opinions.items()},
            )

        labelled = masked(self.labelled)
        scores = _measured(labelled, self.sides[0])
        return replace(self, labelled=labelled, new=masked(self.new), scores=scores)

    def _unit_at(self, value: float) -> float:
        return self.shift * np.sqrt(max(value * (1 - value), _SMALLEST_VARIANCE))


class ItemAssessor:
    """Learns from the `labelled` texts and their true `items` what it takes to assess new ones.

    The `head` has the names of its outputs, and the `classes` are those that are scored.
    """

    def __init__(
        self,
        task: str,
        labelled: Predictions,
        items: TrueItems,
        head: Sequence[str],
        classes: Sequence[str],
    ) -> None:
        self._candidates = functools.partial(CANDIDATES[task], head=head, classes=classes)
        self._known = known = self._candidates(labelled)
        groups = np.arange(known.count) if labelled.groups is None else labelled.groups
        self._opinion = ItemOpinion(known, items, groups)
        self._moments = [moments(layer) for layer in labelled.features]
        truth = self._opinion.truth
        rows = _as_rows(known, self._opinion.held_out, known.is_scored(truth))
        self.labelled = replace(rows, truth=truth, groups=groups)  # the groups are of the texts
        self._scores = _measured(self.labelled, known)

    def assess(self, new: Predictions) -> ItemConclusions:
        own = self._candidates(new)
        rows, shift = _as_rows(own, self._opinion.of(own)), self._shift(new.features)
        sides = self._known, own
        return ItemConclusions(self.labelled, rows, self._scores, shift, sides, new.features)

    def _shift(self, features: Features) -> float:
        """By how far the texts' mean vector has moved, beyond sampling noise."""
        pairs = zip(features, self._moments, strict=True)
        moved = [(moments(layer)[0] - mean) / deviation for layer, (mean, deviation) in pairs]
        noise = 1 / self._known.count + 1 / len(features[0])
        return shift_at(np.sqrt(max(0, np.square(moved).mean() - noise)))


def _as_rows(own: Candidates, chances: np.ndarray, scored: np.ndarray | bool = True) -> Predictions:
    """The rows that are not `scored` hold nothing."""
    scored = np.reshape(scored, (-1, 1))
    return Predictions(
        scores=logit((own.chances * scored).clip(0, 1)),
        labels=own.predicted & scored,
        task=own.task,
        opinions={"default": chances * scored},
    )


def _measured(labelled: Predictions, own: Candidates) -> dict[str, Interval]:
    assert labelled.truth is not None
    judged = Judged(np.arange(len(own.places)), labelled.truth, own.places[:, 0])
    return measure(labelled.predicted, judged, labelled.truth, 0, own.task)
