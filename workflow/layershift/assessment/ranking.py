"""Which of several classifiers does best on the same new texts.

They share one second opinion, the mean of their own, and one sample of labels. So a difference
between two of them rests only on the texts on which they disagree.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from layershift.assessment.labels import UNLABELLED
from layershift.assessment.neighbours import evenly_spaced
from layershift.assessment.predictions import Predictions
from layershift.assessment.ranges import Uncertainty, Z, quantiles_of
from layershift.assessment.with_labels import WithLabels
from layershift.corpora.labels import label_key

_Z_OF_INTERVAL = 1.96


class Opinion(NamedTuple):
    """What one classifier and its second opinion say about these `rows` of some texts.

    `labels` are the true classes of those that measure, and `shift` is that of the domain.
    """

    classes: np.ndarray
    rows: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray
    labels: np.ndarray
    shift: Any = 0.0


class Contributions(NamedTuple):
    """What each of these `rows` adds to a score that is no plain mean over texts, such as F1.

    The `chances` are by the classifier's second opinion, and the `outcomes` by the labels, or NaN.
    `predicted` is equal for equal predictions.
    """

    rows: np.ndarray
    predicted: np.ndarray
    chances: np.ndarray
    outcomes: np.ndarray
    shift: Any = 0.0


AnyOpinion = Opinion | Contributions


class _Shared(NamedTuple):
    """`chances` and `outcomes` are [classifiers, texts]. Without a label, the outcome is NaN."""

    predicted: np.ndarray
    chances: np.ndarray
    outcomes: np.ndarray

    @property
    def is_labelled(self) -> np.ndarray:
        return ~np.isnan(self.outcomes[0])


def of_labelled(labelled: Predictions, labels: np.ndarray, classes: Sequence[str]) -> Opinion:
    rows = evenly_spaced(len(labels))
    probabilities = labelled.opinions["default"][rows].astype(np.float32)
    return Opinion(np.array(classes), rows, labelled.predicted[rows], probabilities, labels[rows])


def rows_to_rank(is_labelled: np.ndarray) -> np.ndarray:
    """Evenly spaced rows of a domain, and as many of those that have a label."""
    labelled = np.flatnonzero(is_labelled)
    return np.union1d(evenly_spaced(len(is_labelled)), labelled[evenly_spaced(len(labelled))])


def of_new(domain: WithLabels) -> Opinion:
    labels = np.full(len(domain.labels), UNLABELLED) if domain.judged is None else domain.judged
    rows = rows_to_rank(labels != UNLABELLED)
    found, probabilities = domain.found, domain.guesses[rows].astype(np.float32)
    classes = np.array(domain.classes)
    return Opinion(
        classes, rows, found.new.predicted[rows], probabilities, labels[rows], found.shift
    )


def rankings(
    opinions: Mapping[str, Sequence[AnyOpinion]], domains: Sequence[str], task: str = ""
) -> Iterator[dict[str, Any]]:
    """Each classifier has its opinion of the labelled texts, and then those of the `domains`."""
    old = {name: own[0] for name, own in opinions.items()}
    quantile = quantiles_of(task)["difference"]
    for number, domain in enumerate(domains, 1):
        new = {name: own[number] for name, own in opinions.items()}
        yield from (row | {"domain": domain} for row in ranking(old, new, quantile))


def ranking(
    old: Mapping[str, AnyOpinion], new: Mapping[str, AnyOpinion], quantile: float
) -> Iterator[dict[str, Any]]:
    """Rows of `ranking` for one domain, the best first. `quantile` is of the benchmark's errors."""
    before, now = (_shared([side[name] for name in new]) for side in (old, new))
    is_measured = bool(now.is_labelled.any())
    # Each text's share of a classifier's score, in two parts that are sampled independently.
    if is_measured:
        weight = _weight(now)
        parts = (now.outcomes - weight * now.chances)[:, now.is_labelled], weight * now.chances
    else:
        parts = before.outcomes - before.chances, now.chances
    values = parts[0].mean(axis=1) + parts[1].mean(axis=1)
    order, shift = np.argsort(-values, kind="stable"), np.mean([own.shift for own in new.values()])
    for number in order:
        row = {
            "assessment": list(new)[number],
            "rank": 1 + (values > values[number] + 1e-12).sum(),
            "value": values[number].clip(0, 1),
            "difference": (difference := values[number] - values[order[0]]),
            "disagreement": (
                disagreement := np.mean(now.predicted[number] != now.predicted[order[0]])
            ),
            "before": before.outcomes[number].mean(),
            "basis": "measured" if is_measured else "estimated",
            "labels": now.is_labelled.sum(),
        }
        if number != order[0]:
            deviation = _deviation([part[number] - part[order[0]] for part in parts])
            margin = _Z_OF_INTERVAL * deviation
            if not is_measured:
                doubt = uncertainty(deviation, shift, disagreement, len(now.is_labelled))
                margin = np.hypot(doubt.sampling, doubt.unit * quantile)
            row |= {"low": max(-1, difference - margin), "high": min(1, difference + margin)}
        yield row


def uncertainty(deviation: float, shift: float, disagreement: float, texts: int) -> Uncertainty:
    """Of an estimated difference, which can be wrong only where the two disagree."""
    return Uncertainty(Z * np.sqrt(deviation**2 + disagreement / texts), shift * disagreement)


def _shared(opinions: Sequence[Any]) -> _Shared:
    rows = np.array(sorted(set.intersection(*(set(own.rows.tolist()) for own in opinions))))
    if isinstance(opinions[0], Opinion):
        return _with_one_opinion(opinions, rows)
    predicted, chances, outcomes = (
        np.array([getattr(own, name)[np.searchsorted(own.rows, rows)] for own in opinions])
        for name in _Shared._fields
    )
    return _Shared(predicted, chances, np.where(np.isnan(outcomes).any(axis=0), np.nan, outcomes))


def _with_one_opinion(opinions: Sequence[Opinion], rows: np.ndarray) -> _Shared:
    """The labels are those of whichever assessment has the most."""
    keys = [list(map(label_key, own.classes)) for own in opinions]
    number = {key: n for n, key in enumerate(dict.fromkeys(key for own in keys for key in own))}
    probabilities, predicted, labels = np.zeros((len(rows), len(number))), [], []
    for own, own_keys in zip(opinions, keys, strict=True):
        columns, at = np.array([number[key] for key in own_keys]), np.searchsorted(own.rows, rows)
        probabilities[:, columns] += own.probabilities[at] / len(opinions)
        predicted.append(columns[own.predicted[at]])
        labels.append(np.r_[columns, UNLABELLED][own.labels[at]])
    truth, said = max(labels, key=lambda own: (own != UNLABELLED).sum()), np.array(predicted)
    outcomes = np.where(truth == UNLABELLED, np.nan, said == truth)
    return _Shared(said, probabilities[np.arange(len(rows)), said], outcomes)


def _weight(shared: _Shared) -> float:
    """PPI++'s λ, for the differences between the classifiers."""
    if shared.is_labelled.all():
        return 0
    outcomes, chances = (
        (side - side.mean(axis=0))[:, shared.is_labelled]
        for side in (shared.outcomes, shared.chances)
    )
    outcomes, chances = (side - side.mean(axis=1, keepdims=True) for side in (outcomes, chances))
    slope = (outcomes * chances).sum() / (np.square(chances).sum() + 1e-12)
    return float(np.clip(slope * (1 - shared.is_labelled.mean()), 0, 1))


def _deviation(parts: Sequence[np.ndarray]) -> float:
    """One more text is taken to differ, since a few labels may by luck show no difference."""
    residuals, guesses = parts
    variance = (residuals.var() + 1 / len(residuals)) / len(residuals)
    variance += guesses.var() / len(guesses)
    return float(np.sqrt(variance))
