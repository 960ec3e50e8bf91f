"""Whether a study's sample can tell a difference from chance."""

import pandas as pd
from scipy import stats

from layershift.config import MIN_SIZE, MIN_SPLITS
from layershift.report.evidence import Evidence

_LEVEL = 0.05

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
