"""What a selection kept and each scorer's precision, for the findings and the charts."""

from collections.abc import Iterator

import pandas as pd

from layershift.config import Selection
from layershift.report import wording
from layershift.report.evidence import Evidence

BY_ORIGIN = {"file": "are from", "label": "have the label"}


def origin_shares(evidence: Evidence, selection: Selection) -> Iterator[tuple[str, pd.DataFrame]]:
    """By file and by label, where there are several: the shares of the pool and the selection."""
    rows = evidence.rows("selection_origins", selection=selection.name)
    for column in BY_ORIGIN:
        counts = rows.groupby(column)[["pool", "selected"]].sum().rename(index={"": "(none)"})
        if len(shares := counts / counts.sum()) > 1:
            gains = shares["selected"] - shares["pool"]
            yield column, shares.loc[gains.sort_values(ascending=False, kind="stable").index]


def chance(evidence: Evidence) -> float:
    """The mean precision over the domains of a scorer that guesses."""
    return 1 / len(evidence.domains)


def precisions(evidence: Evidence) -> pd.DataFrame:
    """[scorers with the vectors that they read, domains], the best first."""
    trials = evidence.rows("recovery").replace({"scorer": wording.SCORERS})
    reads = [
        f"layer {row.layer:.0f} of {evidence.called(row.model)} ({row.pooling})"
        if row.model
        else ""
        for row in trials.itertuples()
    ]
    table = trials.assign(reads=reads).pivot_table("precision", ["scorer", "reads"], "domain")
    return table.loc[table.mean(axis=1).sort_values(ascending=False).index, evidence.domains]
