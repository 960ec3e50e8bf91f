"""The first screen, and the same for a terminal: a row for each domain, and one picture."""

import dataclasses
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from layershift.report import shift
from layershift.report.assessment_findings import domain_anchor, has_labels, scores_of, worst_first
from layershift.report.change_findings import anchor, is_formatting_telling
from layershift.report.comparison import Comparison, comparisons_of, largest_first
from layershift.report.evidence import Evidence
from layershift.report.layout import Block, Section, blocks_of
from layershift.report.listings import listing
from layershift.report.shift_findings import for_comparison
from layershift.report.wording import Finding, as_text, decimals, first_few, in_columns

MOST_ROWS = 8
_TERMS, _TERMS_WIDTH = "Has more of", 26  # on a terminal


def introduction(evidence: Evidence) -> str:
    if not evidence.domains:
        return ""
    others = first_few(evidence.domains[1:], 4)
    compared = {
        "reference": f"{others} against {evidence.reference}",
        "previous": f"{others}, each against the domain before it",
        "all": f"All pairs of {len(evidence.domains)} domains",
    }[evidence.study.pairs]
    counts = [count["sampled"] for count in evidence.counts.values()]
    sizes = " to ".join(f"{n:,}" for n in sorted({min(counts), max(counts)})) if counts else ""
    return f"{compared}, with {sizes} texts each." if sizes else f"{compared}."


def overview(evidence: Evidence) -> Block:
    """Of many domains, those with the lowest accuracy and the largest shift are in view."""
    found = largest_first([each for each in comparisons_of(evidence) if each.is_main])
    rows = {each.domain: _of_shift(each) for each in found}
    links = {each.domain: anchor(each) for each in found if each.differs}
    assessments, ranks = evidence.study.active_assessments, {d: n for n, d in enumerate(rows)}
    for assessment in assessments:
        prefix = f"{assessment.name}: " if assessments[1:] else ""
        for rank, row in enumerate(worst_first(evidence.tables, assessment.name)):
            cells = _of_assessment(scores_of(evidence.tables, assessment.name, row.domain), row)
            own = rows.setdefault(row.domain, {"Domain": row.domain})
            own |= {prefix + column: cell for column, cell in cells.items()}
            links.setdefault(row.domain, domain_anchor(assessment.name, row.domain))
            ranks[row.domain] = min(rank, ranks.get(row.domain, rank))
    if not rows:
        return Block()
    order = [name for name in dict.fromkeys([*evidence.domains, *rows]) if name in rows]
    whole = listing("", (rows[name] for name in order)).without_empty_columns()
    whole = dataclasses.replace(
        whole, links=pd.DataFrame({"Domain": [links.get(n, "") for n in order]})
    )
    is_shown = whole.rows["Domain"].isin(sorted(rows, key=ranks.__getitem__)[:MOST_ROWS])
    shown, rest = (dataclasses.replace(whole, rows=whole.rows[s]) for s in (is_shown, ~is_shown))
    panel, count = shift.by_layer_panel(evidence), len(rest.rows)
    return Block(
        notes=[
            *_notes(found),
            *evidence.caveats({d.name: d.corpus for d in evidence.study.domains}),
        ],
        panels=[panel] if panel else [],
        listings=[shown],
        folds=[Block(f"The other domains ({count})", "other-domains", listings=[rest])]
        if count
        else [],
    )


def _of_shift(each: Comparison) -> dict[str, str]:
    row = {"Domain": each.domain, "Shift": "", "Peak layer": ""}
    if each.shift:
        row["Shift"] = decimals(each.shift.value) if each.has_shifted else "within noise"
    if each.has_shifted and each.evidence.has_layers:
        row["Peak layer"] = str(each.rows("shift_by_layer").set_index("layer")["value"].idxmax())
    row[_TERMS] = shift.terms_cell(each)
    if each.is_artefact or (each.differs and is_formatting_telling(each)):
        row[_TERMS] = f"(formatting differs) {row[_TERMS]}".strip()
    return row


def _of_assessment(scores: pd.DataFrame, row: Any) -> dict[str, str]:
    accuracy = scores.xs("accuracy", level="metric")
    value, low, high = accuracy.loc["default", ["value", "low", "high"]]
    return {
        "Accuracy before": f"{accuracy.at['no_change', 'value']:.0%}",
        "Estimated now": f"{value:.0%} ({100 * low:.0f}–{high:.0%})",
        "By labels": f"{accuracy.at['measured', 'value']:.0%}" if has_labels(row) else "",
    }


def _notes(found: list[Comparison]) -> Iterator[str]:
    if found and (top := found[0]).shift:
        scale = f"The shift from {shift.against(top.evidence)} runs from 0 to 1."
        yield f"{scale} {for_comparison(top)}" if top.has_shifted else scale


def summary(findings: list[Finding], sections: Sequence[Section]) -> str:
    """For a terminal: the warnings, the first screen's table and the key findings."""
    places = {block.anchor for block in blocks_of(sections) if block.is_key}
    key = [each for each in findings if not each.is_warning and each.anchor in places]
    [first] = sections[0].blocks
    parts = [as_text(each for each in findings if each.is_warning)]
    for table in first.listings:
        more = sum(len(rest.rows) for fold in first.folds for rest in fold.listings)
        rows = table.rows.copy()
        if _TERMS in rows:
            rows[_TERMS] = [
                textwrap.shorten(c, _TERMS_WIDTH, placeholder=" …") for c in rows[_TERMS]
            ]
        parts.append(in_columns(rows) + (f"and {more} more in the report\n" if more else ""))
    return "\n".join(filter(None, [*parts, as_text(key)]))
