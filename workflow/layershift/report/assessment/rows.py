"""The rows of an assessment's tables that several parts of the report need."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from layershift.report.evidence import rows_with
from layershift.report.wording import METRICS
from layershift.verdicts.classifier import ClassifierVerdict, Kind, in_order

Tables = Mapping[str, pd.DataFrame]
Verdicts = Mapping[str, ClassifierVerdict]  # by domain

MOST_SHOWN = 3  # new domains whose findings are open on the page


def scores_of(tables: Tables, name: str, domain: str) -> pd.DataFrame:
    rows = rows_with(tables["estimates"], assessment=name, domain=domain)
    return rows.set_index(["estimator", "metric"])[["value", "low", "high"]]


def assessed_rows(tables: Tables, name: str, verdicts: Verdicts) -> list[Any]:
    """The rows of `assessed`, in the order of the verdicts."""
    rows = {row.domain: row for row in rows_with(tables["assessed"], assessment=name).itertuples()}
    return [rows[domain] for domain in verdicts]


def is_probe(classifier: str) -> bool:
    """Of the column `classifier` of `assessed`."""
    return classifier not in tuple(Kind)


def is_measured(row: Any) -> bool:
    """Whether the domain has enough labels to go by, drawn from all of its texts."""
    return bool(row.basis == "measured")


def has_one_label(row: Any) -> bool:
    """Whether the classifier gives one label to a text."""
    return row.task in ("", "single_label")


def metric_name(metric: str) -> str:
    """As it stands within a sentence."""
    return METRICS.get(metric, metric)


def metrics_of(tables: Tables, name: str) -> dict[str, str]:
    """The assessment's metrics with their names in a sentence. The first is the one to quote."""
    metrics = rows_with(tables["estimates"], assessment=name)["metric"].unique()
    return {metric: metric_name(metric) for metric in in_order(set(metrics))}


def headline_of(tables: Tables, name: str) -> tuple[str, str]:
    return next(iter(metrics_of(tables, name).items()))


def further_of(shares: pd.DataFrame) -> pd.DataFrame:
    """The rows of `class_shares` whose class only the new labels have."""
    return shares[shares["is_further"].eq(True)]


def share_title(tables: Tables, name: str) -> str:
    """What the values in `class_shares` are."""
    task = rows_with(tables["assessed"], assessment=name)["task"].iloc[0]
    return f"Share of the {'words' if task == 'word_tags' else 'texts'}"
