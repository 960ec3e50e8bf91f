"""In sentences: what each adaptation changed."""

from collections.abc import Iterator

import pandas as pd

from layershift.config import Adaptation
from layershift.report import anchors, wording
from layershift.report.adaptation.scores import (
    HEADLINES,
    Headline,
    as_difference,
    as_number,
    baseline_of,
    compared_seeds,
    headlines,
)
from layershift.report.evidence import Evidence
from layershift.report.wording import Finding, brief, metric_title, quoted

_NOTABLE_CHANGE = 0.02  # of macro F1 from before training, which has no interval
_SHARE_BY_RANKING = 0.25  # AUROC's move over macro F1's, each as a share of its room to rise
_NEAR_CEILING = 0.95  # of AUROC


def adaptation_findings(evidence: Evidence) -> Iterator[Finding]:
    for adaptation in evidence.study.active_adaptations:
        first, *others = ([*_changes(h, adaptation)] for h in headlines(evidence, adaptation))
        sentences = [first[0], *_warnings(evidence, adaptation), *first[1:]]
        more = [
            *_about_seeds(evidence, adaptation),
            *(sentence for own in others for sentence in own),
            *(s for headline in headlines(evidence, adaptation) for s in _same_ranking(headline)),
        ]
        question = f"What did the adaptation {quoted(adaptation.name)} change?"
        yield brief(question, sentences, anchors.adaptation(adaptation.name), more)


def _changes(headline: Headline, adaptation: Adaptation) -> Iterator[str]:
    rows = [headline.rows.loc[headline.metric, name] for name in headline.datasets]
    of = f" of the objective {quoted(headline.objective)}" if adaptation.objectives[1:] else ""
    yield f"The {metric_title(headline.metric)}{of} {wording.listing(map(_change, rows))}."
    if gaps := [_against_baseline(row) for row in rows if pd.notna(row["value"])]:
        baseline = quoted(str(adaptation.baseline))
        yield f"Against the baseline {baseline}, it is {wording.listing(gaps)}."
    if pd.isna(rows[0]["before"]):
        yield "Its head is new, so there is no score from before training."


def _change(row: pd.Series) -> str:
    before, after = (as_number(row[stage], row) for stage in ("before", "after"))
    return f"{f'went from {before} to' if before else 'is'} {after} on {_dataset(row)}"


def _against_baseline(row: pd.Series) -> str:
    verdict = "not clearly different"
    if _is_clear(row):
        verdict = "better" if (row["value"] > 0) == HEADLINES[row["metric"]] else "worse"
    return f"{verdict} on {_dataset(row)} ({as_difference(row, '{}, 95% interval {} to {}')})"


def _dataset(row: pd.Series) -> str:
    return "the dev set" if row["dataset"] == "dev" else quoted(row["dataset"])


def _same_ranking(headline: Headline) -> Iterator[str]:
    """Where macro F1 moves and AUROC, which has room to, does not. The move is real even so."""
    for name in headline.datasets:
        if headline.metric != "macro_f1" or ("auroc", name) not in headline.rows.index:
            continue
        f1, auroc = both = [headline.rows.loc[metric, name] for metric in ("macro_f1", "auroc")]
        has_baseline = pd.notna(f1["value"])
        moves = [row["value"] if has_baseline else row["after"] - row["before"] for row in both]
        has_moved = _is_clear(f1) if has_baseline else abs(moves[0]) >= _NOTABLE_CHANGE
        worse = [row["after"] - max(move, 0) for row, move in zip(both, moves, strict=True)]
        if not has_moved or worse[1] >= _NEAR_CEILING or (has_baseline and _is_clear(auroc)):
            continue
        if abs(moves[1]) / (1 - worse[1]) < _SHARE_BY_RANKING * abs(moves[0]) / (1 - worse[0]):
            yield (
                f"On {_dataset(f1)} the AUROC hardly differs ({moves[1]:+z.3f}), so the model "
                f"labels the texts {'better' if moves[0] > 0 else 'worse'} and ranks them alike."
            )


def _about_seeds(evidence: Evidence, adaptation: Adaptation) -> Iterator[str]:
    if baseline := baseline_of(evidence, adaptation):
        seeds, theirs = (
            compared_seeds(evidence, adaptation),
            baseline.seeds_compared_with(adaptation),
        )
        if (seeds, theirs) != (adaptation.seeds, baseline.seeds):
            yield f"These scores are of the seeds that both have: {', '.join(map(str, seeds))}."
        if 1 in (len(seeds), len(theirs)):
            yield "With only one seed, the intervals leave out the variation between training runs."


def _warnings(evidence: Evidence, adaptation: Adaptation) -> Iterator[str]:
    """When a method had nothing to work with."""
    weak = evidence.rows("weak_models", adaptation=adaptation.name, dataset="dev")
    if (weak["low"] <= weak["majority"]).any():
        yield "The weak model found no shortcut: on dev it hardly beats the commonest label."
    counts = evidence.rows(
        "adaptation", adaptation=adaptation.name, dataset="unlabelled", objective=""
    )
    if (counts.groupby("seed")["value"].sum() == 0).any():
        yield "With some seed no text got a pseudo-label, so lower `threshold` or raise `steps`."


def _is_clear(row: pd.Series) -> bool:
    return bool(row["low"] > 0 or row["high"] < 0)
