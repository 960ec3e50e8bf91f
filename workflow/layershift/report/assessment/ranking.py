"""Which classifier to use, in sentences, a chart and a table."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from layershift.report.assessment.rows import MOST_SHOWN, headline_of
from layershift.report.evidence import Evidence
from layershift.report.render.charts import Intervals
from layershift.report.render.layout import Block, Listing, Panel, listing_of
from layershift.report.wording import Finding, first_few, listing, quoted, share
from layershift.verdicts.ranking import RankingVerdict

_RANGES = {"measured": "95% interval", "estimated": "90% range"}


def ranking_findings(evidence: Evidence) -> Iterator[Finding]:
    for group, verdicts in evidence.rankings.items():
        for number, (domain, verdict) in enumerate(list(verdicts.items())[:MOST_SHOWN]):
            said = list(_sentences(verdict, headline_of(evidence.tables, group[0])[1]))
            if number == 0 and len(verdicts) > 1:
                ranks = pd.concat([each.rows for each in verdicts.values()]).query("rank == 1")
                wins = (ranks["assessment"] == verdict.best).sum()
                said.append(
                    f"{quoted(verdict.best)} comes first in {wins} of {len(verdicts)} domains."
                )
            question = f"Which classifier should you use on {quoted(domain)}?"
            yield Finding(question, " ".join(said), _anchor(group))


def ranking_blocks(evidence: Evidence) -> Iterator[Block]:
    for group, verdicts in evidence.rankings.items():
        rows = pd.concat([verdict.rows for verdict in verdicts.values()])
        shown, (_, metric) = list(verdicts)[:MOST_SHOWN], headline_of(evidence.tables, group[0])
        drawn = rows[rows["domain"].isin(shown)]
        names = list(next(iter(verdicts.values())).rows["assessment"])
        data = {
            "name": drawn["assessment"],
            "series": drawn["domain"],
            "value": drawn["difference"],
        }
        panel = Panel(
            _anchor(group),
            f"Each classifier's {metric}, less that of the best",
            "A bar that reaches 0 cannot be told from the best.",
            Intervals(f"Difference in {metric}", names, shown, format="~%"),
            pd.DataFrame(data | {end: drawn[end].fillna(0) for end in ("low", "high")}),
        )
        fold = Block(
            "The ranking in numbers", f"{_anchor(group)}-all", listings=[_table(rows, metric)]
        )
        yield Block(anchor=_anchor(group), panels=[panel], folds=[fold], is_key=True)


def _anchor(group: Sequence[str]) -> str:
    return f"ranking-{group[0]}"


def _sentences(verdict: RankingVerdict, metric: str) -> Iterator[str]:
    first, *others = verdict.rows.itertuples()
    best, is_measured = quoted(first.assessment), first.basis == "measured"
    if same := [quoted(row.assessment) for row in others if not row.disagreement]:
        yield f"{listing([best, *same])} agree on every text."
    if not (others := [row for row in others if row.disagreement]):
        return
    closest = max(others, key=lambda row: row.high)
    by = f"by your {first.labels:,} labels" if is_measured else "by the estimate"
    ends = f"{_RANGES[first.basis]} {_ends(-closest.high, -closest.low)}"
    lead = f"{100 * abs(closest.difference):.1f} points of {metric} ahead of"
    lead += f" {quoted(closest.assessment)} ({ends})"
    if tied := [quoted(row.assessment) for row in others if row.high >= 0]:
        yield f"{listing([best, *tied])} cannot be told apart yet: {by}, {best} is {lead}."
    else:
        yield f"{'Use' if is_measured else 'Probably'} {best}: {by}, it is {lead}."
    if tied and not is_measured:
        yield (
            f"Those two disagree on {share(closest.disagreement)} of the texts, and one sheet of "
            "labels tests every classifier."
        )
    behind = [quoted(row.assessment) for row in others if row.high < 0]
    if behind and others[1:]:
        yield f"{'Clearly' if is_measured else 'Probably'} worse: {first_few(behind, 5)}."


def _ends(low: float, high: float) -> str:
    return f"{100 * low:.1f} to {100 * high:.1f}".replace("-", "−")


def _table(rows: pd.DataFrame, metric: str) -> Listing:
    def cells(row: Any) -> dict[str, str]:
        behind = (
            ""
            if pd.isna(row.low)
            else f"{-100 * row.difference + 0:.1f} ({_ends(-row.high, -row.low)})"
        )
        return {
            "Domain": row.domain,
            "Rank": str(row.rank),
            "Classifier": row.assessment,
            f"{metric.capitalize()} before": f"{row.before:.1%}",
            f"{metric.capitalize()} now": f"{row.value:.1%}, {row.basis}",
            "Points behind the best": behind,
        }

    return listing_of(
        "The scores are made for comparing the classifiers, so one may differ somewhat from "
        "the classifier's own. A measured difference has a 95% interval, and an estimated one a "
        "90% range.",
        map(cells, rows.itertuples()),
    )
