"""The rows of an assessment's tables that several parts of the report need."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from layershift.report.evidence import rows_with
from layershift.verdicts.classifier import ClassifierVerdict, Kind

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
