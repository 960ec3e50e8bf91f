"""What the findings say of the corrected labels, and of the next labels to give."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from layershift.registry.tasks import TASKS
from layershift.report import anchors
from layershift.report.assessment.rows import (
    MOST_SHOWN,
    Tables,
    has_one_label,
    headline_of,
    is_measured,
    scores_of,
)
from layershift.report.assessment.warnings import called
from layershift.report.evidence import rows_with
from layershift.report.wording import Finding, brief, quoted, share, with_range

_POINT = 0.01


def correction_finding(tables: Tables, name: str, domains: Sequence[Any]) -> Finding:
    """`domains` are the assessment's rows of `assessed`."""
    measured = [*filter(is_measured, domains)]
    only = measured if len(measured) == 1 else []  # which needs no tally, and leads
    others = [row for row in domains if not (only and is_measured(row))]
    said = [sentence for row in only for sentence in _correction(tables, name, row)]
    said += _tallies(tables, name, others)
    said += [sentence for row in others for sentence in _correction(tables, name, row)]
    question = f"Does it help to correct the predictions of {called(name)}?"
    return brief(question, said, anchors.correction(name))


def labelling_findings(
    tables: Tables, name: str, domains: Sequence[Any], how_to_label: str
) -> Iterator[Finding]:
    """How to check an estimate, or what the next labels would add to a measured score."""
    open_rows = [row for row in domains if row.next_labels > 0]
    if not all(map(is_measured, domains)):
        how = f"{how_to_label} {TASKS[domains[0].task or 'single_label'].how_to_write}".strip()
        first = [row for row in open_rows if not is_measured(row)][:1]
        yield Finding(
            f"How can you check the estimates for {called(name)}?",
            "A change in what the labels mean cannot be seen without labels, and it can make the "
            f"estimates far too high. {how}",
            anchors.labelling(name),
            detail=" ".join(_narrowing(tables, name, row) for row in first),
        )
    elif open_rows:
        said = [_narrowing(tables, name, row) for row in open_rows[:MOST_SHOWN]]
        yield brief(
            f"What would more labels tell about {called(name)}?", said, anchors.labelling(name)
        )


def changed_share(tables: Tables, name: str, row: Any) -> float:
    """The share of a domain's predictions that the correction changes without a label."""
    rows = rows_with(tables["predictions"], assessment=name, domain=row.domain)
    return float(((rows["corrected"] != rows["predicted"]) & (rows["label"] == "")).mean())


def _narrowing(tables: Tables, name: str, row: Any) -> str:
    where, width = f"On {quoted(row.domain)}", f"about {100 * row.next_width:.0f}"
    if not is_measured(row):
        interval = f"an interval {'up to ' if has_one_label(row) else ''}{width} points wide"
        return f"{where}, {row.next_labels:.0f} labels would give {interval}."
    metric, title = headline_of(tables, name)
    _, low, high = scores_of(tables, name, row.domain).loc[("measured", metric)]
    return (
        f"{where}, the next {row.next_labels:.0f} labels would narrow the interval of the {title} "
        f"from {100 * (high - low):.0f} points to {width}."
    )


def _tallies(tables: Tables, name: str, domains: Sequence[Any]) -> Iterator[str]:
    """The worst domains gain most, so of many domains they alone would flatter the correction."""
    if len(domains) < MOST_SHOWN:
        return
    learnt = [
        scores["value"].xs("accuracy", level="metric")[["measured", "measured_learnt"]]
        for row in domains
        if is_measured(row) and row.labels < row.texts
        if "measured_learnt" in (scores := scores_of(tables, name, row.domain)).index
    ]
    if learnt:
        before, after = np.mean(learnt, axis=0)
        yield (
            "By cross-validation, the correction with your labels takes the mean accuracy from "
            f"{before:.0%} to {after:.0%}: it {_tally(learnt, 'partly labelled')}."
        )
    gains = [_f1s(scores_of(tables, name, row.domain)) for row in domains if is_measured(row)]
    if gains:
        yield f"In macro F1, a correction made without your labels {_tally(gains, 'labelled')}."
    if changed := [changed_share(tables, name, row) for row in domains if not is_measured(row)]:
        yield (
            f"Where there are no labels, the correction changes up to {share(max(changed))} of a "
            "domain's predictions."
        )


def _tally(pairs: Sequence[Any], kind: str) -> str:
    """Of each domain's score before and after.

    >>> _tally([(0.719, 0.730), (0.805, 0.814), (0.9, 0.8)], "labelled")
    'gains a point or more in 1 of 3 labelled domains, and loses that much in 1'
    """
    changes = np.diff(pairs).round(6)
    gains, losses = (changes >= _POINT).sum(), (changes <= -_POINT).sum()
    return (
        f"gains a point or more in {gains or 'none'} of {len(pairs)} {kind} domains, and loses "
        f"that much in {losses or 'none'}"
    )


def _f1s(scores: pd.DataFrame) -> list[float]:
    """Before and after the correction."""
    f1 = scores.xs("macro_f1", level="metric")["value"]
    return [f1[estimator] for estimator in ("measured", "measured_corrected")]


def _correction(tables: Tables, name: str, row: Any) -> Iterator[str]:
    where, scores = f"On {quoted(row.domain)}", scores_of(tables, name, row.domain)
    if not is_measured(row):
        changed = changed_share(tables, name, row)
        yield (
            f"{where}, the correction changes {share(changed)} of the predictions, and "
            "only a random sample of labels can show whether that helps."
            if changed
            else f"{where}, the evidence against each prediction is weak, so none is changed."
        )
        return
    accuracy, start = scores.xs("accuracy", level="metric"), f"{where}, a"
    if "measured_learnt" in accuracy.index and row.labels < row.texts:
        start = "A"
        yield (
            f"{where}, the corrected labels have an accuracy of "
            f"{with_range(accuracy.loc['measured_learnt'], '95% interval')} by cross-validation on "
            f"your labels, against the classifier's {accuracy.at['measured', 'value']:.0%}."
        )
    before, after = (round(f1, 2) for f1 in _f1s(scores))
    verb = "raises" if after > before else "lowers" if after < before else "leaves"
    change = f"at {after:.0%}" if after == before else f"from {before:.0%} to {after:.0%}"
    yield f"{start} correction made without your labels {verb} the macro F1 {change}."
