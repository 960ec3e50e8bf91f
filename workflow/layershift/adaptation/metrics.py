"""Scores from an objective's outcomes, and the difference between two adaptations."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.stats import rankdata

from layershift.adaptation import translation_scores
from layershift.metrics.counts import accuracy, f1, macro_f1, marks, support, totals

Scores = dict[str, float]

_RESAMPLES = 500
_MOST_CLASSES = 20  # that are scored one by one


def _loss(rows: np.ndarray) -> Scores:
    return {"loss": rows[:, 0].sum() / max(rows[:, 1].sum(), 1)}


def _with_exponential(name: str) -> Callable[[np.ndarray], Scores]:
    return lambda rows: (scores := _loss(rows)) | {name: math.exp(scores["loss"])}


def _counts(rows: np.ndarray) -> np.ndarray:
    classes = rows.shape[1] - 1
    return totals(marks(rows[:, 0], classes), marks(rows[:, 1:].argmax(axis=1), classes))


def _classes(rows: np.ndarray) -> Scores:
    gold, probabilities = rows[:, 0].astype(int), rows[:, 1:]
    present, counts = np.unique(gold), _counts(rows)
    areas = (
        [_auroc(probabilities[:, c], gold == c) for c in present] if len(present) > 1 else [np.nan]
    )
    return {
        "accuracy": float(accuracy(counts)),
        "macro_f1": float(macro_f1(counts)),
        "auroc": float(np.mean(areas)),
    }


def _auroc(scores: np.ndarray, is_positive: np.ndarray) -> float:
    """By ranks, which is quick enough to repeat for every resample."""
    positives = is_positive.sum()
    return (rankdata(scores)[is_positive].mean() - (positives + 1) / 2) / (len(scores) - positives)


def _tags(rows: np.ndarray) -> Scores:
    sums = rows.sum(axis=0)
    return {"accuracy": sums[0] / max(sums[1], 1), "micro_f1": float(f1(sums[2:]))}


def _translation(rows: np.ndarray) -> Scores:
    return _loss(rows) | translation_scores.scores(rows[:, 2:])


FAMILIES: dict[str, Callable[[np.ndarray], Scores]] = {
    "loss": _loss,
    "masked": _with_exponential("pseudo_perplexity"),
    "causal": _with_exponential("perplexity"),
    "classes": _classes,
    "tags": _tags,
    "translation": _translation,
}


def scoring(family: str, labels: Sequence[str], rows: np.ndarray) -> Callable[[np.ndarray], Scores]:
    """A family's scores, and those of each class in `rows`, for `rows` or any resample of them."""
    if family != "classes" or not 0 < len(labels) <= _MOST_CLASSES:
        return FAMILIES[family]
    present = {int(c): labels[int(c)] for c in np.unique(rows[:, 0])}

    def by_class(rows: np.ndarray) -> Scores:
        counts, scores = _counts(rows), {}
        for c, label in present.items():
            count = support(counts[c])  # a resample may lack the class
            scores[f"recall:{label}"] = counts[c, 0] / count if count else np.nan
            scores[f"f1:{label}"] = float(f1(counts[c])) if count else np.nan
        return scores

    return lambda rows: _classes(rows) | by_class(rows)


def differences(
    family: str,
    adapted: Sequence[np.ndarray],
    baseline: Sequence[np.ndarray],
    seed: int,
    labels: Sequence[str] = (),
    groups: Sequence[int] | None = None,
    is_paired: bool = False,
) -> Iterator[dict[str, Any]]:
    """The mean over seeds less the baseline's, with a 95% bootstrap interval.

    Each resample draws the same `groups` of examples for both sides. If the runs are paired, which
    is to say of the same seeds in the same order, it also draws the same seeds.
    """
    score, rng = scoring(family, labels, adapted[0]), np.random.default_rng(seed)
    group_of = np.arange(len(adapted[0])) if groups is None else np.asarray(groups)
    count = group_of.max() + 1

    def mean(runs: Sequence[np.ndarray]) -> np.ndarray:
        return np.mean([list(score(rows).values()) for rows in runs], axis=0)

    def resampled() -> np.ndarray:
        times = np.bincount(rng.integers(count, size=count), minlength=count)
        examples = np.repeat(np.arange(len(group_of)), times[group_of])
        ours = rng.integers(len(adapted), size=len(adapted))
        theirs = ours if is_paired else rng.integers(len(baseline), size=len(baseline))
        return mean([adapted[i][examples] for i in ours]) - mean(
            [baseline[i][examples] for i in theirs]
        )

    lows, highs = np.nanquantile([resampled() for _ in range(_RESAMPLES)], [0.025, 0.975], axis=0)
    # A loss per token says nothing across two ways of cutting the text into tokens.
    is_comparable = np.array_equal(adapted[0][:, 1], baseline[0][:, 1])
    for row in zip(score(adapted[0]), mean(adapted) - mean(baseline), lows, highs, strict=True):
        if is_comparable or row[0] not in ("loss", "perplexity", "pseudo_perplexity"):
            yield dict(zip(("metric", "value", "low", "high"), row, strict=True))
