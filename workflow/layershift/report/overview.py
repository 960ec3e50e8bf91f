"""The first screen: a row for each domain, and one picture or the timeline."""

import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any

import pandas as pd

from layershift.report.assessment.blocks import headline_panel
from layershift.report.assessment.findings import verdict_heading
from layershift.report.assessment.rows import assessed_rows, headline_of, is_probe
from layershift.report.evidence import Evidence
from layershift.report.render.layout import Block, Listing, Panel, listing_of
from layershift.report.shift.blocks import by_layer_panel, shift_panels, terms_cell
from layershift.report.shift.comparison import (
    Comparison,
    comparisons_of,
    largest_first,
    ranking_note,
)
from layershift.report.shift.difference_findings import anchor, is_formatting_telling
from layershift.report.shift.findings import for_comparison
from layershift.report.timeline.findings import NEWEST
from layershift.report.timeline.panels import has_assessed_periods, shares_over_time, timeline_of
from layershift.report.wording import RANGES, TERMS_COLUMN, decimals, first_few, quoted
from layershift.verdicts.classifier import ClassifierVerdict, Labelling, Score

MOST_ROWS = 8


def introduction(evidence: Evidence) -> str:
    if not evidence.domains:
        return ""
    compared = {
        "reference": f"Each domain is compared with {quoted(evidence.reference)}",
        "previous": "Each domain is compared with the one before it",
        "all": "All pairs of domains are compared, and the table has those with the first",
    }[evidence.study.pairs]
    if evidence.study.compared_assessment and evidence.study.pairs == "reference":
        compared += ", the labelled texts"
    counts = [count["sampled"] for count in evidence.counts.values()]
    sizes = " to ".join(f"{n:,}" for n in sorted({min(counts), max(counts)})) if counts else ""
    return f"{compared}. Each has {sizes} texts." if sizes else f"{compared}."


def overview(evidence: Evidence) -> Block:
    """Of many domains it shows the newest, or else the lowest accuracies and largest shifts."""
    found = largest_first([each for each in comparisons_of(evidence) if each.is_main])
    rows = {each.domain: _of_shift(each) for each in found}
    # A row leads to its verdict if it has one, and its terms to what changed.
    changes = {each.domain: anchor(each) for each in found if each.differs}
    verdict_links: dict[str, str] = {}
    ranks = {domain: rank for rank, domain in enumerate(rows)}
    for name in evidence.leading:
        prefix, verdicts = f"{name}: " if evidence.leading[1:] else "", evidence.verdicts[name]
        for rank, row in enumerate(assessed_rows(evidence.tables, name, verdicts)):
            cells = _of_assessment(verdicts[domain := row.domain], row, domain in evidence.periods)
            own = rows.setdefault(domain, {"Domain": domain})
            own |= {prefix + column: cell for column, cell in cells.items()}
            verdict_links.setdefault(domain, verdict_heading(name, row, rank).target)
            ranks[domain] = min(rank, ranks.get(domain, rank))
    if not rows:
        return Block(anchor=NEWEST)
    newest = [name for name in reversed(evidence.periods) if name in rows]
    order = [name for name in dict.fromkeys([*newest, *evidence.domains, *rows]) if name in rows]
    ranks = {name: rank for rank, name in enumerate(order)} if newest else ranks
    whole = listing_of("", (rows[name] for name in order)).without_empty_columns()
    links = {
        "Domain": [verdict_links.get(name) or changes.get(name, "") for name in order],
        TERMS_COLUMN: [changes.get(n, "") if rows[n].get(TERMS_COLUMN) else "" for n in order],
    }
    whole = dataclasses.replace(whole, links=pd.DataFrame(links))
    is_shown = whole.rows["Domain"].isin(sorted(rows, key=ranks.__getitem__)[:MOST_ROWS])
    for name in (each.newest.domain for each in evidence.timelines if each.is_unfinished):
        whole.rows.loc[whole.rows["Domain"] == name, "Domain"] = f"{name} (unfinished)"
    shown, rest = (dataclasses.replace(whole, rows=whole.rows[s]) for s in (is_shown, ~is_shown))
    count = len(rest.rows)
    caption = [
        *_which_are_shown(evidence, found, len(rows)),
        *_gaps(found),
        *_stand_ins(evidence),
        *_what_the_scores_are(evidence),
        *_formatting(found),
        *_assumed_random(shown),
    ]
    shown = dataclasses.replace(shown, caption=" ".join(caption))
    return Block(
        anchor=NEWEST,
        notes=[
            *_notes(found),
            *evidence.caveats({d.name: d.corpus for d in evidence.study.domains}),
        ],
        panels=list(_panels(evidence)),
        listings=[shown],
        folds=[Block(f"The other domains ({count})", "other-domains", listings=[rest])]
        if count
        else [],
    )


def _panels(evidence: Evidence) -> Iterator[Panel]:
    if not has_assessed_periods(evidence):
        yield from filter(None, [by_layer_panel(evidence)])
        return
    dated = [name for name in evidence.leading if timeline_of(evidence, evidence.verdicts[name])]
    yield from (
        headline_panel(evidence, name, headline_of(evidence.tables, name)[0]) for name in dated
    )
    yield from itertools.islice(shift_panels(evidence), 1)
    yield from (shares_over_time(evidence, name) for name in dated)


def _of_shift(each: Comparison) -> dict[str, str]:
    row = {"Domain": each.domain, "Shift": "", "Peak layer": ""}
    if each.shift:
        row["Shift"] = decimals(each.shift.value) if each.has_shifted else "within noise"
    if each.has_shifted and each.evidence.has_layers and not has_assessed_periods(each.evidence):
        row["Peak layer"] = str(each.rows("shift_by_layer").set_index("layer")["value"].idxmax())
    row[TERMS_COLUMN] = terms_cell(each)
    return row


def _which_are_shown(evidence: Evidence, found: list[Comparison], count: int) -> Iterator[str]:
    if count > MOST_ROWS and evidence.periods:
        yield f"Of {count} domains, these are the newest."
    elif count > MOST_ROWS:
        by = ["the largest shift"] if evidence.domains else []
        by += [f"the lowest {headline_of(evidence.tables, n)[1]}" for n in evidence.leading[:1]]
        yield f"Of {count} domains, these have {' or '.join(by)}."
        yield from ranking_note(found)


def _what_the_scores_are(evidence: Evidence) -> Iterator[str]:
    """Over time, no column's name has the metric."""
    metrics = dict(headline_of(evidence.tables, name) for name in evidence.leading)
    if has_assessed_periods(evidence):
        names = ("accuracies" if metric == "accuracy" else "F1 scores" for metric in metrics)
        yield f"The scores are {' or '.join(names)}."
    if metrics:
        yield RANGES


def _gaps(found: list[Comparison]) -> Iterator[str]:
    for each in found[:1]:
        layers = each.evidence.kept_layers(each.model)
        if len(layers) and (note := each.evidence.gaps_note(each.model, layers)):
            yield note


def _stand_ins(evidence: Evidence) -> Iterator[str]:
    assessments = evidence.study.active_assessments
    for by_domain in evidence.rankings.values():
        (domain, ranked), *others = by_domain.items()
        yield f"Of the ranked classifiers, it shows {quoted(ranked.best)}" + (
            f", which ranks first on {quoted(domain)}." if others else "."
        )
    for each in assessments:
        classifier = evidence.rows("assessed", assessment=each.name)["classifier"].iloc[0]
        if is_probe(classifier):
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


def _of_assessment(verdict: ClassifierVerdict, row: Any, is_period: bool) -> dict[str, str]:
    metric = verdict.headline
    estimated, measured = (_with_range(s[metric]) for s in (verdict.estimated, verdict.now))
    measured += "*" if row.label_sample == Labelling.ASSUMED_RANDOM else ""
    scores, loss = [estimated, measured if verdict.measured else ""], str(verdict.loss)
    if verdict.lower == ["macro_f1"]:  # which the other cells do not show
        before, now = (side["macro_f1"].value for side in (verdict.before, verdict.now))
        loss += f": macro F1 from {before:.0%} to {now:.0%}"
    if is_period:
        return dict(zip(("Estimated", "Measured", "Classifier"), [*scores, loss], strict=True))
    columns = ("Classifier", f"{metric.capitalize()} before", "Estimated now", "Measured now")
    return dict(zip(columns, [loss, f"{verdict.before[metric].value:.0%}", *scores], strict=True))


def _with_range(score: Score) -> str:
    return f"{score.value:.0%} ({100 * score.low:.0f}–{score.high:.0%})"


def _assumed_random(table: Listing) -> Iterator[str]:
    if table.rows.filter(like="Measured").map(lambda cell: cell.endswith("*")).any(axis=None):
        yield "A score with * holds only if the texts that have a label are a random sample."


def _notes(found: list[Comparison]) -> Iterator[str]:
    if found and (top := found[0]).shift:
        scale = "The shift runs from 0 to 1, and is the mean over layers."
        yield f"{scale} {for_comparison(top)}" if top.has_shifted else scale
