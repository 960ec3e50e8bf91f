"""Each class's precision and recall, and the confusions that have grown."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import beta, hypergeom

from layershift.assessment.domain_rows import AnyWithLabels
from layershift.assessment.estimated import Estimated
from layershift.assessment.predictions import Predictions
from layershift.assessment.ranges import Uncertainty
from layershift.assessment.with_labels import WithLabels
from layershift.config import FEWEST_PER_CLASS
from layershift.measures.counts import LEVEL, holm
from layershift.metrics.counts import RATIOS, totals

_SMALLEST_DROP = 0.1
_FEWEST_CONFUSED = 3  # texts of both sides, with fewer of which no test could pass


def class_scores(domain: AnyWithLabels, quantiles: Mapping[str, Sequence[float]]) -> pd.DataFrame:
    """Rows of `classes`. A score is measured if five labels bear on it, and else estimated."""
    found, classes = domain.found, len(domain.classes)
    old = counts_of(found.labelled)
    old = np.pad(old, [(0, classes - len(old)), (0, 0)])
    rows, (new, design_effects) = np.flatnonzero(~np.isnan(domain.is_wrong)), domain.class_counts()
    parts = []
    for metric, effect in design_effects.items():
        (right, texts), (were_right, old_texts) = (_ratio(side, metric) for side in (new, old))
        value, doubts, sizes = estimated(found, metric)
        errors = quantiles.get(f"{metric} of a class") or quantiles[metric]
        ends = [doubt.around(x, errors) for x, doubt in zip(value, doubts, strict=True)]
        table = pd.DataFrame(ends, columns=["low", "high"]).assign(value=value, share=sizes)
        table = table[sizes * found.sizes[1] >= 1].reindex(range(classes))
        is_estimable = table["value"].notna() & (~domain.is_labelled).any()
        is_measured = (texts >= FEWEST_PER_CLASS) | ((texts > 0) & ~is_estimable)
        measured = _measured(right, texts, effect).assign(share=texts / max(1, len(rows)))
        table = table.where(is_estimable).mask(is_measured, measured, axis=0)
        worth = (right, texts + old_texts, right + were_right, texts)
        p_values = hypergeom.cdf(*(np.round(each / effect) for each in worth))
        parts.append(
            table.assign(
                label=domain.classes,
                metric=metric,
                basis=np.where(is_measured, "measured", "estimated"),
                before=np.divide(were_right, np.where(old_texts > 0, old_texts, np.nan)),
                labels=np.ceil(texts).astype(int),
                p_value=np.where(is_measured & (old_texts > 0), p_values, np.nan),
                is_testable=old_texts >= FEWEST_PER_CLASS,
            )
        )
    table = pd.concat(parts).dropna(subset="value").sort_index(kind="stable")
    return _with_losses(table.reset_index(drop=True), is_measured=len(rows) > 0)


def estimated(found: Estimated, metric: str) -> tuple[np.ndarray, list[Uncertainty], np.ndarray]:
    """Each class's score as the default estimator sees it, and the share of texts that it is of."""
    old, new = found.labelled, found.new
    (right, texts), (old_guess, old_size), (guess, size) = (
        _ratio(counts_of(side, opinion), metric)
        for side, opinion in ((old, None), (old, "default"), (new, "default"))
    )
    # What the second opinion is off by on the labelled texts, trusted as far as there are some.
    offset = (right / texts.clip(1) - old_guess / old_size.clip(1e-9)) * texts / (texts + 10)
    values = (guess / size.clip(1e-9) + offset).clip(0, 1)
    return values, found.class_uncertainties(values, texts, size), size / found.sizes[1]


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


def _measured(right: np.ndarray, texts: np.ndarray, effect: np.ndarray | int) -> pd.DataFrame:
    """With Jeffreys's 95% interval, for as many independent counts as these are worth."""
    value = right / texts.clip(0.5)
    low, high = beta.interval(0.95, right / effect + 0.5, (texts - right) / effect + 0.5)
    return pd.DataFrame({"low": np.fmin(low, value), "high": np.fmax(high, value), "value": value})


def counts_of(side: Predictions, opinion: str | None = None) -> np.ndarray:
    """[classes, 3] by the truth, or as an opinion expects them."""
    truth = side.opinions[opinion] if opinion else side.truth
    assert truth is not None
    return totals(truth, side.task.marks(side.predicted, truth.shape[1]))


def _ratio(counts: np.ndarray, metric: str) -> tuple[np.ndarray, np.ndarray]:
    return counts[:, 0], counts @ np.array(RATIOS[metric])


def _errors(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Their counts as [true class, predicted class]."""
    cells = (truth * classes + predicted)[truth != predicted]
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)
