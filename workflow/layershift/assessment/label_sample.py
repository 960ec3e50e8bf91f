"""Which labels of new texts are a random sample, and of how many of the texts.

Labels that were drawn before an export grew say nothing about the rows that were added.
"""

from typing import NamedTuple

import numpy as np
from scipy.stats import binom, chi2_contingency, ks_2samp
from scipy.stats.contingency import crosstab

from layershift.assessment.estimated import Signs
from layershift.config import ENOUGH_COVER
from layershift.config.assessments import ENOUGH_LABELS
from layershift.measures import two_sample
from layershift.measures.geometry import upper_layers
from layershift.measures.rounding import is_one_point
from layershift.verdicts.classifier import Labelling

_FEWEST_TO_TEST = 10
_LEVEL = 1e-3  # of each test of the labels' places
_LEVEL_OF_TEXTS = 0.005  # of the test of their texts' predictions, and of that of their vectors
_MOST_COMPARED = 1000  # texts of each side
_LEVEL_IF_BUNCHED = 0.01  # for labels that lie in one stretch of rows


class LabelSample(NamedTuple):
    """The labels of the rows in `measures` stand for the share `cover` of the texts."""

    measures: np.ndarray
    chosen: Labelling
    cover: float = 1

    @property
    def kind(self) -> Labelling:
        return self.chosen if self.is_representative else Labelling.NOT_RANDOM

    @property
    def is_representative(self) -> bool:
        return self.cover >= ENOUGH_COVER

    @property
    def is_enough(self) -> bool:
        """Whether the findings can go by these labels, rather than by the estimate."""
        count = self.measures.sum()
        return self.is_representative and count >= min(ENOUGH_LABELS, len(self.measures))


def label_sample(is_labelled: np.ndarray, order: np.ndarray, signs: Signs) -> LabelSample:
    """`order` lists the rows as they are offered for labelling.

    A sheet is filled in from the top, so gaps in that order are rows that were skipped, or that
    were not on offer then. A later sheet fills the gaps at the top.
    """
    in_order = is_labelled[order]
    ranks = np.flatnonzero(in_order)
    if in_order.all():
        return LabelSample(is_labelled, Labelling.ALL)
    if len(ranks) < _FEWEST_TO_TEST:
        is_sheet = _is_sheet(in_order)
        return LabelSample(is_labelled, Labelling.SHEET if is_sheet else Labelling.ASSUMED_RANDOM)
    reached = in_order[: ranks[-1] + 1]
    if top := _filled_top(reached):
        of_top = np.isin(np.arange(len(order)), order[:top]) & is_labelled
        if _cover(is_labelled, np.sort(order[top:]), signs) < 1 or _is_sheet(in_order[top:]):
            return LabelSample(of_top, Labelling.SHEET, float(reached[:top].mean()))
        return LabelSample(is_labelled, Labelling.ASSUMED_RANDOM)
    if _is_sheet(in_order):
        return LabelSample(is_labelled, Labelling.SHEET, float(reached.mean()))
    cover = _cover(is_labelled, np.arange(len(order)), signs)
    return LabelSample(is_labelled, Labelling.ASSUMED_RANDOM, cover)


def _is_sheet(in_order: np.ndarray) -> bool:
    """Whether the labels are nearer to the top of the order than chance would put them."""
    ranks = np.flatnonzero(in_order)
    return bool(((ranks[-1] + 1) / len(in_order)) ** len(ranks) < _LEVEL)


def _filled_top(reached: np.ndarray) -> int:
    """The length of a nearly gapless start, if the labels after it are clearly sparser. Else 0."""
    length = int(np.cumsum(reached - (1 + reached.mean()) / 2).argmax()) + 1
    top, rest = reached[:length], reached[length:]
    if top.sum() < ENOUGH_LABELS or top.mean() < ENOUGH_COVER or not rest.any():
        return 0
    return length if binom.sf(top.sum() - 1, length, rest.mean()) < _LEVEL / 10 else 0


def _cover(is_labelled: np.ndarray, rows: np.ndarray, signs: Signs) -> float:
    """The share of these `rows` that labels from outside a sheet stand for."""
    chosen = is_labelled[rows]
    positions = np.flatnonzero(chosen)
    is_inside = np.isin(np.arange(len(rows)), np.arange(positions[0], positions[-1] + 1))
    is_bunched = len(positions) * is_inside.mean() ** (len(positions) - 1) < _LEVEL
    if is_bunched and _p_value(signs, rows, is_inside) < _LEVEL_IF_BUNCHED:
        return float(is_inside.mean())
    is_alike = all(test(signs, rows, chosen) > _LEVEL_OF_TEXTS for test in (_p_value, _by_vectors))
    return 1 if is_alike else float(chosen.mean())


def _by_vectors(signs: Signs, rows: np.ndarray, is_inside: np.ndarray) -> float:
    """The p-value of the shift between these of the `rows` and the others."""
    sides = [rows[is_inside], rows[~is_inside]]
    if min(map(len, sides)) < _FEWEST_TO_TEST or not len(signs.features):
        return 1
    sides = [side[:: 1 + len(side) // _MOST_COMPARED] for side in sides]
    layers = (np.concatenate([v[s][:] for s in sides]) for v in upper_layers([*signs.features]))
    centred = [(v - v.mean(axis=0)).astype(np.float32) for v in layers if not is_one_point(v)]
    return two_sample.p_value(centred, len(sides[0]), 0)


def _p_value(signs: Signs, rows: np.ndarray, is_inside: np.ndarray) -> float:
    """Of the hypothesis that the classifier sees these of the `rows` as it sees the others."""
    if is_inside.all():
        return 1
    numbers = (each[rows] for each in signs.numbers)
    p_values = [ks_2samp(x[is_inside], x[~is_inside], method="asymp").pvalue for x in numbers]
    # The test needs several texts in each cell, so rare classes are pooled.
    predicted, smaller = signs.category[rows], min(is_inside.mean(), 1 - is_inside.mean())
    pooled = np.where(np.bincount(predicted)[predicted] * smaller < 5, -1, predicted)
    p_values.append(chi2_contingency(crosstab(is_inside, pooled).count).pvalue)
    return float(np.nanmin(p_values) * len(p_values))
