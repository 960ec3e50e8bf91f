"""Which predictions can be accepted without review, at a target accuracy.

Thresholds on the probability of an error are tested in a fixed order, each with a binomial bound,
until one fails (Learn then Test, Angelopoulos et al. 2021). That needs no correction for their
number.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import beta, binom

from layershift.assessment.neighbours import evenly_spaced
from layershift.verdicts.review import Review

_LEVEL = 0.05
_POWER = 0.8  # with which the number of labels that is asked for should give a threshold
_SAFE_START = 0.95  # chance of a pass, by the probabilities alone
_SMALLEST_SHARE = 0.1  # of the texts, that is worth a threshold
_COUNTS = np.r_[20:100:10, 100:500:50, 500:1000:100, 1000:5001:500]  # of labels to ask for
_POINTS = 50  # of the curve


class Acceptance(NamedTuple):
    """Predictions whose probability of an error is at most the `threshold` are accepted.

    `labels` is how many labelled texts lie under it, and `errors` how many of those are wrong.
    `more_labels` would probably give a threshold that accepts the `reachable` share. With no
    labels so far, it is the fewest that could give any, and it is NaN if there is no telling.
    """

    outcome: Review
    threshold: float = np.nan
    labels: float = np.nan
    errors: float = np.nan
    more_labels: float = np.nan
    reachable: float = np.nan


def acceptance(error: np.ndarray, is_wrong: np.ndarray, target: float) -> Acceptance:
    """`is_wrong` is NaN but for a random sample, whose labels the `error` must not have seen."""
    scores, errors = _ranked(error, is_wrong)
    if not len(scores):
        return Acceptance(Review.NO_LABELS, more_labels=np.ceil(np.log(_LEVEL) / np.log(target)))
    counts, allowed = _tests(len(scores), target)
    # The sequence starts at the first test that should pass, or one early error would end it.
    first = binom.cdf(allowed, counts, np.cumsum(scores)[counts - 1] / counts).clip(max=_SAFE_START)
    found = None
    for count in counts[first.argmax() :] if len(counts) else ():
        count = int(np.searchsorted(scores, scores[count - 1], side="right"))  # with its ties
        if binom.cdf(errors[count - 1], count, 1 - target) > _LEVEL:
            break
        found = Acceptance(Review.THRESHOLD, scores[count - 1], count, errors[count - 1])
    return found or _advice(error, scores, errors, target)


def curve(error: np.ndarray, is_wrong: np.ndarray, chosen: float) -> Iterator[dict[str, Any]]:
    """The accuracy of the accepted predictions, as more and more of them are accepted.

    `low` is the one-sided 95% bound by the labels, for that threshold alone. The `chosen`
    threshold is among them, unless it is NaN.
    """
    ordered, (scores, errors) = np.sort(error), _ranked(error, is_wrong)
    thresholds = np.union1d(ordered[evenly_spaced(len(ordered), _POINTS + 1)[1:]], chosen)
    for threshold in thresholds[~np.isnan(thresholds)]:
        accepted, count = (np.searchsorted(x, threshold, side="right") for x in (ordered, scores))
        row = {"threshold": threshold, "share": accepted / len(error), "labels": count}
        row["expected"] = 1 - ordered[:accepted].mean()
        if count:
            wrong = errors[count - 1]
            low = beta.ppf(_LEVEL, count - wrong, wrong + 1) if wrong < count else 0
            row |= {"measured": 1 - wrong / count, "low": low}
        yield row


def _ranked(error: np.ndarray, is_wrong: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The labelled texts' scores from the lowest on, and the number of errors up to each."""
    rows = np.flatnonzero(~np.isnan(is_wrong))
    rows = rows[np.argsort(error[rows], kind="stable")]
    return error[rows], np.cumsum(is_wrong[rows])


def _tests(labels: int, target: float) -> tuple[np.ndarray, np.ndarray]:
    """The fewest labels at which one more error passes, and then all, with the errors that pass.

    >>> _tests(130, 0.95)
    (array([ 59,  93, 124, 130]), array([0, 1, 2, 2]))
    """
    counts = np.arange(1, labels + 1)
    allowed = binom.ppf(_LEVEL, counts, 1 - target).astype(int)
    allowed -= binom.cdf(allowed, counts, 1 - target) > _LEVEL
    is_test = (np.diff(allowed, prepend=-1) > 0) | ((counts == labels) & (allowed >= 0))
    return counts[is_test], allowed[is_test]


def _advice(error: np.ndarray, scores: np.ndarray, errors: np.ndarray, target: float) -> Acceptance:
    """A target is out of reach only if both the probabilities and the labels say so."""
    half, counts = (len(scores) + 1) // 2, np.arange(1, len(scores) + 1)
    # The probabilities are raised if the safer half of the labels has more errors than they said.
    raised = (error * max(1, (errors[half - 1] + 1) / (scores[:half].sum() + 1))).clip(max=1)
    more, reachable = _needed(raised, len(scores), target)
    is_met = (errors <= (1 - target) * counts)[counts >= _SMALLEST_SHARE * len(scores)].any()
    outcome = Review.MORE_LABELS if is_met or not np.isnan(more) else Review.OUT_OF_REACH
    return Acceptance(outcome, more_labels=more, reachable=reachable)


def _needed(error: np.ndarray, labels: int, target: float) -> tuple[float, float]:
    """How many more labels would probably give a threshold, and the share that it would accept."""
    rates = np.cumsum(np.sort(error)) / np.arange(1, len(error) + 1)
    totals = labels + _COUNTS
    counts, allowed = _tests(totals[-1], target)
    for total in totals:
        shares = counts / total
        fits = (shares >= _SMALLEST_SHARE) & (shares <= 1)
        expected = rates[np.ceil(shares[fits] * len(error)).astype(int) - 1]
        if (is_likely := binom.cdf(allowed[fits], counts[fits], expected) >= _POWER).any():
            return total - labels, shares[fits][is_likely].max()
    return np.nan, np.nan
