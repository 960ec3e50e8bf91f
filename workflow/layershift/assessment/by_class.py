"""Each class's precision and recall, and the confusions that have grown."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import beta, hypergeom

from layershift.assessment.conclusions import Conclusions
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.predictions import Predictions
from layershift.assessment.ranges import Uncertainty
from layershift.assessment.with_labels import WithLabels
from layershift.config import FEWEST_PER_CLASS
from layershift.measures.counts import LEVEL, holm
from layershift.metrics.counts import marks, totals

METRICS = {"precision": 1, "recall": 2}  # with the count that each adds to the true positives
_SMALLEST_DROP = 0.1
_FEWEST_CONFUSED = 3  # texts of both sides, with fewer of which no test could pass


def class_scores(domain: WithLabels, quantiles: Mapping[str, Sequence[float]]) -> pd.DataFrame:
    """Rows of `classes`. A score is measured if five labels bear on it, and else estimated."""
    found, classes = domain.found, len(domain.classes)
    old = np.pad(_counts(found.labelled), [(0, classes - len(found.shares)), (0, 0)])
    rows = np.flatnonzero(~np.isnan(domain.is_wrong))
    new = totals(*(marks(side[rows], classes) for side in (domain.labels, found.new.predicted)))
    parts = []
    for metric in METRICS:
        (right, texts), (were_right, old_texts) = (_ratio(side, metric) for side in (new, old))
        value, doubts, sizes = estimated(found, metric)
        ends = [doubt.around(x, quantiles[metric]) for x, doubt in zip(value, doubts, strict=True)]
        table = pd.DataFrame(ends, columns=["low", "high"]).assign(value=value, share=sizes)
        table = table[sizes * len(found.new.predicted) >= 1].reindex(range(classes))
        is_estimable = table["value"].notna() & (domain.labels == UNLABELLED).any()
        is_measured = (texts >= FEWEST_PER_CLASS) | ((texts > 0) & ~is_estimable)
        table = table.where(is_estimable).mask(
            is_measured, _measured(right, texts).assign(share=texts / max(1, len(rows))), axis=0
        )
        all_texts = texts + old_texts
        p_values = hypergeom.cdf(right, all_texts, right + were_right, texts)
        parts.append(
            table.assign(
                label=domain.classes,
                metric=metric,
                basis=np.where(is_measured, "measured", "estimated"),
                before=np.divide(were_right, np.where(old_texts > 0, old_texts, np.nan)),
                labels=texts,
                p_value=np.where(is_measured & (old_texts > 0), p_values, np.nan),
                is_testable=old_texts >= FEWEST_PER_CLASS,
            )
        )
    table = pd.concat(parts).dropna(subset="value").sort_index(kind="stable")
    return _with_losses(table.reset_index(drop=True), is_measured=len(rows) > 0)


def estimated(found: Conclusions, metric: str) -> tuple[np.ndarray, list[Uncertainty], np.ndarray]:
    """Each class's score as the default estimator sees it, and the share of texts that it is of."""
    old, new = found.labelled, found.new
    (right, texts), (old_guess, old_size), (guess, size) = (
        _ratio(_counts(side, opinion), metric)
        for side, opinion in ((old, None), (old, "default"), (new, "default"))
    )
    # What the second opinion is off by on the labelled texts, trusted as far as there are some.
    offset = (right / texts.clip(1) - old_guess / old_size.clip(1e-9)) * texts / (texts + 10)
    values = (guess / size.clip(1e-9) + offset).clip(0, 1)
    return values, found.class_uncertainties(values, texts, size), size / len(new.predicted)


def grown_confusions(domain: WithLabels) -> Iterator[dict[str, Any]]:
    """Rows of `confusions`. They take labels, since the estimate often names the wrong pair."""
    found, rows = domain.found, np.flatnonzero(~np.isnan(domain.is_wrong))
    if not len(rows):
        return
    assert found.labelled.truth is not None
    sides = (
        (found.labelled.truth.argmax(axis=1), found.labelled.predicted),
        (domain.labels[rows], found.new.predicted[rows]),
    )
    old, new = (_errors(truth, said, len(domain.classes)) for truth, said in sides)
    texts, cells = len(found.labelled.predicted), np.nonzero(old + new >= _FEWEST_CONFUSED)
    old, new = old[cells], new[cells]
    p_values = holm(hypergeom.sf(new - 1, texts + len(rows), old + new, len(rows)))
    for n in np.argsort(old / texts - new / len(rows), kind="stable"):
        if p_values[n] <= LEVEL:
            yield {
                "label": domain.classes[cells[0][n]],
                "predicted": domain.classes[cells[1][n]],
                "before": old[n] / texts,
                "value": new[n] / len(rows),
                "p_value": p_values[n],
            }


def _with_losses(table: pd.DataFrame, is_measured: bool) -> pd.DataFrame:
    """`loss` is the share of all texts that a clear drop amounts to, and else 0."""
    drop, is_testable = table["before"] - table["value"], table.pop("is_testable")
    tested = table.pop("p_value")[is_testable].dropna()
    if is_measured:
        is_clear = table.index.isin(tested.index[holm(tested.to_numpy()) <= LEVEL])
    else:
        is_clear = is_testable & (table["high"] < table["before"] - _SMALLEST_DROP)
    return table.assign(loss=(drop * table["share"]).where(is_clear, 0))


def _measured(right: np.ndarray, texts: np.ndarray) -> pd.DataFrame:
    """With Jeffreys's 95% interval."""
    value, (low, high) = (
        right / texts.clip(1),
        beta.interval(0.95, right + 0.5, texts - right + 0.5),
    )
    return pd.DataFrame({"low": np.fmin(low, value), "high": np.fmax(high, value), "value": value})


def _counts(side: Predictions, opinion: str | None = None) -> np.ndarray:
    truth = side.opinions[opinion] if opinion else side.truth
    assert truth is not None
    return totals(truth, marks(side.predicted, truth.shape[1]))


def _ratio(counts: np.ndarray, metric: str) -> tuple[np.ndarray, np.ndarray]:
    return counts[:, 0], counts[:, 0] + counts[:, METRICS[metric]]


def _errors(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Their counts as [true class, predicted class]."""
    cells = (truth * classes + predicted)[truth != predicted]
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)
