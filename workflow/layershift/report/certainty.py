"""Whether a study's sample can tell a difference from chance."""

import pandas as pd
from scipy import stats

from layershift.config import MIN_SIZE, MIN_SPLITS
from layershift.report.evidence import Evidence

_LEVEL, _POWER = 0.05, 0.8
_SPREAD_OF_A_SHIFT = 2  # a real shift varies more between splits than noise alone does
_STANDARD_ERRORS = 3.5  # wide, for the best of all layers and for folds that share training texts

TOO_SMALL = (
    "The sample is too small to tell this from chance: that takes "
    f"{MIN_SPLITS} splits of {MIN_SIZE} texts or more."
)


def can_tell(evidence: Evidence) -> bool:
    return evidence.study.sample.splits >= MIN_SPLITS and evidence.study.sample.size >= MIN_SIZE


def exceeds(a: pd.Series, b: pd.Series) -> bool:
    """Whether Student's 95% interval for the difference of the means lies above 0.

    The variances are pooled: a noise floor of two values has next to no degrees of freedom alone.
    """
    if a.std() == b.std() == 0:
        return bool(a.mean() > b.mean())
    summaries = [value for sample in (a, b) for value in (sample.mean(), sample.std(), len(sample))]
    return bool(stats.ttest_ind_from_stats(*summaries, alternative="greater").pvalue < _LEVEL / 2)


def is_noise(evidence: Evidence, model: str, pooling: str, domain: str, measure: str) -> bool:
    """Whether the mean over layers stays within the noise floor, on a sample that can tell."""
    floor = evidence.floor(model, pooling, domain, measure)
    if floor is None or not can_tell(evidence):
        return False
    values = evidence.curves(model, pooling, domain, measure)
    return not exceeds(values.iloc[:, 1:].mean(axis=1), floor.iloc[:, 1:].mean(axis=1))


def beats_chance(evidence: Evidence, accuracy: float) -> bool:
    """Whether a domain classifier does, over all the texts of two samples."""
    texts = 2 * evidence.study.sample.size * evidence.study.sample.splits
    return accuracy > 0.5 + _STANDARD_ERRORS * 0.5 / texts**0.5


def least_visible(evidence: Evidence, model: str, pooling: str, domain: str) -> float:
    """The variance share that `is_noise` would tell from the noise floor four times in five."""
    keys = (model, pooling, domain, "variance_share")
    sides = [
        curves.iloc[:, 1:].mean(axis=1)
        for curves in (evidence.curves(*keys), evidence.floor(*keys))
        if curves is not None
    ]
    freedom = sum(len(side) - 1 for side in sides)
    variance = sum(side.var() * (len(side) - 1) for side in sides) / freedom
    error = (variance * sum(1 / len(side) for side in sides)) ** 0.5
    return float(_SPREAD_OF_A_SHIFT * error * stats.t.ppf([1 - _LEVEL / 2, _POWER], freedom).sum())
