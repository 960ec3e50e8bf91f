"""Whether a study's sample can tell a difference from chance."""

import numpy as np
import pandas as pd
from scipy import stats

from layershift.config import MIN_SIZE, MIN_SPLITS
from layershift.measures.counts import LEVEL
from layershift.report.evidence import Evidence
from layershift.report.wording import quoted

_STANDARD_ERRORS = 3.5  # wide, for the best of all layers and for folds that share training texts

TOO_SMALL = (
    "The sample is too small to tell this from chance: that takes "
    f"{MIN_SPLITS} splits of {MIN_SIZE} texts or more."
)


def can_tell(evidence: Evidence, domain: str) -> bool:
    size = min(map(evidence.split_size, (evidence.reference, domain)))
    return evidence.study.sample.splits >= MIN_SPLITS and size >= MIN_SIZE


def exceeds(a: pd.Series, b: pd.Series) -> bool:
    """Whether Student's 95% interval for the difference of the means lies above 0.

    The variances are pooled: a noise floor of two values has next to no degrees of freedom alone.
    """
    if a.std() == b.std() == 0:
        return bool(a.mean() > b.mean())
    summaries = [value for sample in (a, b) for value in (sample.mean(), sample.std(), len(sample))]
    return bool(stats.ttest_ind_from_stats(*summaries, alternative="greater").pvalue < LEVEL / 2)


def is_noise(evidence: Evidence, model: str, pooling: str, domain: str, measure: str) -> bool:
    """Whether the mean over layers is not clearly above the noise floor, on a sample that can tell.

    A divergence varies in proportion to its size, so logarithms are compared. Otherwise one split
    that lies far above the floor would widen the interval until it hid all the others.
    """
    floor = evidence.floor(model, pooling, domain, measure)
    if floor is None or not can_tell(evidence, domain):
        return False
    values = evidence.curves(model, pooling, domain, measure)
    means = [curves.loc[:, 1:].mean(axis=1) for curves in (values, floor)]
    if measure != "a_distance" and min(own.min() for own in means) > 0:  # its noise is about 0
        means = [own.apply(np.log) for own in means]
    return not exceeds(*means)


def separation(evidence: Evidence, model: str, domain: str) -> str | None:
    """How well the better classifier tells a domain from the first, if either beats chance."""
    words = evidence.rows("bag_of_words", domain=domain)["a_distance"]
    distances = {"a classifier on words alone": words.mean() if len(words) else 0}
    if "a_distance" in evidence.study.measures and evidence.has_layers:
        curves = evidence.curves(model, evidence.default_pooling[model], domain, "a_distance")
        distances["a linear classifier on the best layer"] = curves.loc[:, 1:].mean().max()
    name = max(distances, key=distances.__getitem__)
    texts = [
        evidence.split_size(d) * evidence.study.sample.splits for d in (evidence.reference, domain)
    ]
    error = 0.25 * sum(1 / count for count in texts) ** 0.5  # of a balanced accuracy
    if (accuracy := 0.5 + distances[name] / 4) <= 0.5 + _STANDARD_ERRORS * error:
        return None
    pair = f"{quoted(domain)} from {quoted(evidence.reference)}"
    return f"{name} tells {pair} {accuracy:.1%} of the time"
