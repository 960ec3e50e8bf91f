"""An adaptation's scores, as its finding and its charts both need them."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from layershift.config import Adaptation
from layershift.report.evidence import Evidence
from layershift.report.wording import is_percentage

# The one score that a finding gives for each kind of objective, and whether more is better.
HEADLINES = {"macro_f1": True, "micro_f1": True, "bleu": True, "loss": False}


def as_number(value: float, row: pd.Series, sign: str = "") -> str:
    """As a percentage, or with the decimals that suit the size of the row's score."""
    if pd.isna(value):
        return ""
    decimals = 3 if abs(row["after"]) < 10 else 1 if abs(row["after"]) < 1000 else 0
    return (
        f"{value:{sign}z,.1%}" if is_percentage(row["metric"]) else f"{value:{sign}z,.{decimals}f}"
    )


def as_difference(row: pd.Series, template: str = "{} ({} to {})") -> str:
    value, low, high = (
        as_number(row[key], row, "+").rstrip("%") for key in ("value", "low", "high")
    )
    return template.format(f"{value} points" if is_percentage(row["metric"]) else value, low, high)


def baseline_of(evidence: Evidence, adaptation: Adaptation) -> Adaptation | None:
    return next(
        (a for a in evidence.study.active_adaptations if a.name == adaptation.baseline), None
    )


def compared_seeds(evidence: Evidence, adaptation: Adaptation) -> list[int]:
    """Those that its difference from the baseline is of, so that the scores add up to it."""
    baseline = baseline_of(evidence, adaptation)
    return adaptation.seeds_compared_with(baseline) if baseline else adaptation.seeds


def mean_scores(evidence: Evidence, adaptation: Adaptation) -> pd.DataFrame:
    """Means over seeds by objective, dataset and metric: before, after and any difference."""
    keys = ["objective", "dataset", "metric"]
    rows = evidence.rows("adaptation", adaptation=adaptation.name)
    new_heads = rows[rows["metric"] == "new_head"]["objective"]
    is_random = (rows["stage"] == "before") & rows["objective"].isin(new_heads)
    rows = rows[rows["seed"].isin(compared_seeds(evidence, adaptation)) & ~is_random]
    scores = rows.pivot_table("value", keys, "stage", sort=False)
    scores = scores.reindex(columns=["before", "after"]).reset_index()
    scores["of_a_class"] = scores["metric"].str.contains(":")
    gaps = evidence.rows("differences", adaptation=adaptation.name)[[*keys, "value", "low", "high"]]
    return scores.merge(gaps, how="left", on=keys)


class Headline(NamedTuple):
    """An objective's scores by metric and dataset, and which of them its finding gives."""

    objective: str
    rows: pd.DataFrame
    metric: str
    datasets: list[str]


def headlines(evidence: Evidence, adaptation: Adaptation) -> Iterator[Headline]:
    """Those of objectives with a test set come first."""
    scores = mean_scores(evidence, adaptation)
    for objective in sorted(adaptation.objectives, key=lambda objective: not objective.test):
        rows = scores[scores["objective"] == objective.title]
        rows = rows.set_index(["metric", "dataset"], drop=False)
        datasets = [test.name for test in objective.test] or ["dev"]
        metric = next(name for name in HEADLINES if (name, datasets[0]) in rows.index)
        yield Headline(objective.title, rows, metric, datasets)
