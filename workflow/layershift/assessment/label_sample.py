"""Which labels of new texts are a random sample, and of how many of the texts.

Labels that were drawn before an export grew say nothing about the rows that were added.
"""

from typing import NamedTuple

import numpy as np
from scipy.stats import chi2_contingency, ks_2samp
from scipy.stats.contingency import crosstab

from layershift.assessment.conclusions import Conclusions

_NEARLY_ALL = 0.9
_FEWEST_LABELS = 20
_NO_ACCIDENT, _DIFFERS = 1e-4, 0.01  # p-values


class LabelSample(NamedTuple):
    """The labels of the rows in `measures` stand for the share `cover` of the texts."""

    measures: np.ndarray
    cover: float = 1

    @property
    def is_enough(self) -> bool:
        """Whether the findings can go by these labels, rather than by the estimate."""
        return self.cover == 1 and self.measures.sum() >= min(_FEWEST_LABELS, len(self.measures))


def label_sample(is_labelled: np.ndarray, order: np.ndarray, found: Conclusions) -> LabelSample:
    """`order` lists the rows as they are offered for labelling."""
    count, ranks = is_labelled.sum(), np.flatnonzero(is_labelled[order])
    if count < 2 or count >= _NEARLY_ALL * len(order):
        return LabelSample(is_labelled)
    if ((ranks[-1] + 1) / len(order)) ** count < _NO_ACCIDENT:
        return _from_sheets(is_labelled, order, ranks)
    rows = np.flatnonzero(is_labelled)
    is_inside = np.isin(np.arange(len(order)), np.arange(rows[0], rows[-1] + 1))
    span = is_inside.mean()
    is_bunched = span < _NEARLY_ALL and count * span ** (count - 1) < _NO_ACCIDENT
    return LabelSample(is_labelled, span if is_bunched and _differ(found, is_inside) else 1)


def _from_sheets(is_labelled: np.ndarray, order: np.ndarray, ranks: np.ndarray) -> LabelSample:
    """A sheet is filled in from the top, so gaps in its order are rows that were not on offer."""
    density = np.arange(1, len(ranks) + 1) / (ranks + 1)
    if density[-1] >= _NEARLY_ALL:
        return LabelSample(is_labelled)
    gapless = max(np.flatnonzero(density >= _NEARLY_ALL), default=-1) + 1
    if gapless >= _FEWEST_LABELS:  # a later sheet has filled the gaps at the top
        return LabelSample(np.isin(np.arange(len(order)), order[ranks[:gapless]]))
    return LabelSample(is_labelled, float(density[-1]))


def _differ(found: Conclusions, is_inside: np.ndarray) -> bool:
    """Whether the classifier sees these texts differently from the others."""
    signs = (found.error_probability, found.posterior.out_of_scope)
    p_values = [ks_2samp(sign[is_inside], sign[~is_inside]).pvalue for sign in signs]
    p_values.append(chi2_contingency(crosstab(is_inside, found.new.predicted).count).pvalue)
    return bool(np.nanmin(p_values) < _DIFFERS / len(p_values))
