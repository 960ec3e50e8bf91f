"""The first screen: a row for each domain, and one picture."""

import dataclasses
from collections.abc import Iterator

import pandas as pd

from layershift.report.assessment.findings import domain_anchor
from layershift.report.evidence import Evidence
from layershift.report.render.layout import Block, listing_of
from layershift.report.shift.blocks import by_layer_panel, terms_cell
from layershift.report.shift.comparison import (
    Comparison,
    comparisons_of,
    largest_first,
    ranking_note,
)
from layershift.report.shift.difference_findings import anchor, is_formatting_telling
from layershift.report.shift.findings import for_comparison
from layershift.report.wording import TERMS_COLUMN, decimals, first_few, quoted
from layershift.verdicts.classifier import ClassifierVerdict

MOST_ROWS = 8


def introduction(evidence: Evidence) -> str:
    if not evidence.domains:
        return ""
    compared = {
        "reference": f"Each domain is compared with {quoted(evidence.reference)}",
        "previous": "Each domain is compared with the one before it",
        "all": "All pairs of domains are compared, and the table has those with the first",
    }[evidence.study.pairs]
    counts = [count["sampled"] for count in evidence.counts.values()]
    sizes = " to ".join(f"{n:,}" for n in sorted({min(counts), max(counts)})) if counts else ""
    return f"{compared}. Each has {sizes} texts." if sizes else f"{compared}."


def overview(evidence: Evidence) -> Block:
    """Of many domains, those with the lowest accuracy and the largest shift are in view."""
    found = largest_first([each for each in comparisons_of(evidence) if each.is_main])
    rows = {each.domain: _of_shift(each) for each in found}
    links = {each.domain: anchor(each) for each in found if each.differs}
    assessments, ranks = evidence.study.active_assessments, {d: n for n, d in enumerate(rows)}
    for assessment in assessments:
        prefix = f"{assessment.name}: " if assessments[1:] else ""
        for rank, (domain, verdict) in enumerate(evidence.verdicts[assessment.name].items()):
            own = rows.setdefault(domain, {"Domain": domain})
            own |= {prefix + column: cell for column, cell in _of_assessment(verdict).items()}
            links.setdefault(domain, domain_anchor(assessment.name, domain))
            ranks[domain] = min(rank, ranks.get(domain, rank))
    if not rows:
        return Block()
    order = [name for name in dict.fromkeys([*evidence.domains, *rows]) if name in rows]
    whole = listing_of("", (rows[name] for name in order)).without_empty_columns()
    whole = dataclasses.replace(
        whole, links=pd.DataFrame({"Domain": [links.get(n, "") for n in order]})
    )
    is_shown = whole.rows["Domain"].isin(sorted(rows, key=ranks.__getitem__)[:MOST_ROWS])
    shown, rest = (dataclasses.replace(whole, rows=whole.rows[s]) for s in (is_shown, ~is_shown))
    panel, count = by_layer_panel(evidence), len(rest.rows)
    caption = [
        *_which_are_shown(evidence, found, len(rows)),
        *_gaps(found),
        *_stand_ins(evidence),
        *_formatting(found),
    ]
    shown = dataclasses.replace(shown, caption=" ".join(caption))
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
    row[TERMS_COLUMN] = terms_cell(each)
    return row


def _which_are_shown(evidence: Evidence, found: list[Comparison], count: int) -> Iterator[str]:
    if count > MOST_ROWS:
        by = ["the largest shift"] if evidence.domains else []
        by += ["the lowest accuracy"] if evidence.study.active_assessments else []
        yield f"Of {count} domains, these have {' or '.join(by)}."
        yield from ranking_note(found)


def _gaps(found: list[Comparison]) -> Iterator[str]:
    for each in found[:1]:
        layers = each.evidence.kept_layers(each.model)
        if len(layers) and (note := each.evidence.gaps_note(each.model, layers)):
            yield note


def _stand_ins(evidence: Evidence) -> Iterator[str]:
    assessments = evidence.study.active_assessments
    for each in assessments:
        classifier = evidence.rows("assessed", assessment=each.name)["classifier"].iloc[0]
        if classifier != "head":
            of = f" of {quoted(each.name)}" if assessments[1:] else ""
            yield (
                f"The model {quoted(each.model)} has no classification head, so the accuracy{of} "
                f"is that of a {classifier}."
            )


def _formatting(found: list[Comparison]) -> Iterator[str]:
    if names := [quoted(each.domain) for each in found if each.is_artefact]:
        yield f"The difference of {first_few(names, 3)} looks like a formatting artefact."
    telling = (c for c in found if c.differs and is_formatting_telling(c) and not c.is_artefact)
    if names := [quoted(each.domain) for each in telling]:
        yield f"Formatting may cause part of the difference of {first_few(names, 3)}."


def _of_assessment(verdict: ClassifierVerdict) -> dict[str, str]:
    value, low, high = verdict.estimated["accuracy"]
    return {
        "Accuracy before": f"{verdict.before['accuracy'].value:.0%}",
        "Estimated now": f"{value:.0%} ({100 * low:.0f}–{high:.0%})",
        "Measured now": f"{verdict.now['accuracy'].value:.0%}" if verdict.measured else "",
    }


def _notes(found: list[Comparison]) -> Iterator[str]:
    if found and (top := found[0]).shift:
        scale = "The shift runs from 0 to 1, and is the mean over layers."
        yield f"{scale} {for_comparison(top)}" if top.has_shifted else scale
