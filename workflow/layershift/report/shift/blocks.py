"""The charts and tables of how far the text has shifted."""

import math
from collections.abc import Iterator

import pandas as pd

from layershift.measures.counts import LEVEL
from layershift.report.evidence import Evidence
from layershift.report.render.by_layer import LayerMap
from layershift.report.render.charts import Chart, Heatmap, Intervals, ShiftSeries
from layershift.report.render.layout import Block, Listing, Panel, listing_of
from layershift.report.shift.comparison import Comparison, against, comparisons_of, largest_first
from layershift.report.shift.findings import reference_points, with_interval
from layershift.report.timeline.panels import has_assessed_periods, shift_over_time
from layershift.report.wording import decimals, p_value, readable

_TERMS_IN_A_CELL = 4
# What a heatmap has room for, if its cells are to show their values.
_MOST_ROWS, _MOST_LAYERS, _MOST_CHARACTERS_IN_A_ROW = 8, 14, 65

_WHAT_A_SHIFT_IS = (
    "The shift is 0 if texts of two domains are as near each other as texts of one, and it "
    "approaches 1 as they move apart. It is the mean over layers, and does not depend on the "
    "sample's size. A few foreign texts give a shift near 0 that is still significant."
)


def by_layer_panel(evidence: Evidence) -> Panel | None:
    found = [each for each in comparisons_of(evidence) if each.is_main]
    if not evidence.has_layers or evidence.rows("shift_by_layer").empty:
        return None
    rows = pd.concat(
        each.rows("shift_by_layer")[["layer", "value"]].assign(
            series=each.domain, significant=int(each.has_shifted)
        )
        for each in found
    )
    places, is_all_noise = _decimals(found, rows["layer"].nunique()), not rows["significant"].any()
    note = "A domain's shift is the mean of its row."
    return Panel(
        "shift-by-layer",
        f"The shift from {against(evidence)} at each layer of {found[0].model_title}",
        note if rows["significant"].all() else f"{note} A grey row is within sampling noise.",
        LayerMap("Shift", [each.domain for each in found], places, is_all_noise=is_all_noise),
        rows,
    )


def _decimals(found: list[Comparison], layers: int) -> int | None:
    """Enough that no significant shift reads as 0, or None if the cells lack the room."""
    shifts = [max(each.shift.value, 1e-6) for each in found if each.has_shifted]
    if not shifts or len(found) > _MOST_ROWS or layers > _MOST_LAYERS:
        return None
    places = max(2, -math.floor(math.log10(min(shifts))))
    return places if layers * (places + len("0.")) <= _MOST_CHARACTERS_IN_A_ROW else None


def shift_panels(evidence: Evidence) -> Iterator[Panel]:
    rows, models = evidence.rows("shift"), evidence.compared_models
    if rows.empty:
        return
    rows = rows.assign(significant=(rows["p_adjusted"] <= LEVEL).astype(int))
    rows = rows.rename(columns={"model": "series", "domain": "name"})
    rows = rows[["series", "reference", "name", "value", "low", "high", "significant"]]
    if evidence.study.pairs == "all":
        for model in dict.fromkeys([evidence.trained_models[0], *models]):
            own = rows[rows["series"] == model]
            mirrored = own.rename(columns={"reference": "name", "name": "reference"})
            yield Panel(
                "shift" if model == evidence.trained_models[0] else f"shift-{model}",
                f"The shift between all domains in {evidence.title(model)}",
                "A grey pair is within sampling noise.",
                Heatmap(evidence.domains, is_all_noise=not own["significant"].any()),
                pd.concat([own, mirrored]),
            )
        return
    names = [each.domain for each in largest_first(comparisons_of(evidence))]
    title, note = f"The shift from {against(evidence)}", "With 95% intervals."
    chart: Chart = Intervals("Shift", names, models)
    is_in_sequence = evidence.study.pairs == "previous" or evidence.is_over_time
    if is_in_sequence or not rows["significant"].all():
        note += " A hollow point is within sampling noise."
    if is_in_sequence:
        if panel := shift_over_time(evidence, title, note, rows):
            yield panel
            return
        parts = {name: [s.domain for s in own if s.value] for name, own in evidence.slices.items()}
        listed = [name for d in evidence.study.domains for name in parts.get(d.name, [d.name])]
        listed = listed or evidence.domains
        chart = ShiftSeries(listed[listed.index(evidence.reference) + 1 :], models)
    yield Panel("shift", title, note, chart, rows)


def comparison_listing(found: list[Comparison]) -> Listing:
    def row(each: Comparison) -> Iterator[tuple[str, object]]:
        yield from (("Domain", each.domain), ("Against", each.reference))
        if each.shift:
            yield "Shift", with_interval(each.shift)
            yield "Corrected p", p_value(each.shift.p_adjusted).removeprefix("p ").lstrip("= ")
            yield "Texts", f"{each.shift.n:,}"
            yield "Topics changed", len(each.topics) if each.differs else ""
        for title, of_reference in (("More frequent", False), ("Less frequent", True)):
            if each.summary and each.evidence.study.report.show_texts:
                yield title, terms_cell(each, of_reference)
        if each.summary:
            yield "Accuracy from the surface", f"{each.summary.surface_accuracy:.0%}"
            yield "Formatting artefact", "likely" if each.is_artefact else ""

    caption = f"In {found[0].model_title}, with 95% intervals." if found[0].shift else ""
    return listing_of(caption, (dict(row(each)) for each in found)).without_empty_columns()


def terms_cell(each: Comparison, of_reference: bool = False) -> str:
    terms = each.telling_terms(_TERMS_IN_A_CELL, of_reference) if each.differs else []
    return readable(", ".join(terms))


def scale_listing(evidence: Evidence) -> Listing:
    where, points = reference_points(evidence, evidence.trained_models[0])
    return listing_of(
        f"For comparison: public corpora, {where}.",
        ({"Between": name, "Shift": decimals(value)} for name, value in points.items()),
    )


def shift_blocks(found: list[Comparison]) -> Iterator[Block]:
    if not found or not found[0].shift:
        return
    evidence = found[0].evidence
    first, *others = shift_panels(evidence)
    if has_assessed_periods(evidence):  # then the first screen has the timeline
        first = by_layer_panel(evidence) or first
    tables = [comparison_listing(found), scale_listing(evidence)]
    heading = "Every comparison, and public corpora for scale"
    every = Block(heading, "comparisons", [_WHAT_A_SHIFT_IS], others, tables)
    yield Block(anchor="shift", panels=[first], folds=[every], is_key=True)
