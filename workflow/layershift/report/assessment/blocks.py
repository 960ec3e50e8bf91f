"""The charts and tables of an assessment, and their places on the page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from layershift.config import UNNAMED
from layershift.report import anchors
from layershift.report.assessment.classes import class_block, new_class_blocks
from layershift.report.assessment.correction import changed_share
from layershift.report.assessment.deployment import deployment_blocks
from layershift.report.assessment.errors import error_listings
from layershift.report.assessment.findings import domain_anchor
from layershift.report.assessment.losses import loss_blocks
from layershift.report.assessment.review import review_blocks
from layershift.report.assessment.rows import (
    MOST_SHOWN,
    assessed_rows,
    has_one_label,
    is_measured,
    metric_name,
    metrics_of,
    share_title,
)
from layershift.report.evidence import Evidence
from layershift.report.render.charts import Bars, Intervals
from layershift.report.render.layout import Block, Listing, Panel, listing_of
from layershift.report.render.over_time import OverTime
from layershift.report.timeline.panels import over_time, span_of, timeline_of
from layershift.report.wording import ESTIMATORS, RANGES, with_ends
from layershift.verdicts.classifier import Labelling
from layershift.verdicts.periods import Timeline

_HEADLINE = {"default": "estimated without labels", "measured": "by your labels"}
_PICKED = "by labels that are not random"
_OWN_BEFORE = "original texts, on the same types"
_CORRECTED = {
    "measured": "as predicted",
    "measured_corrected": "corrected without your labels",
    "measured_learnt": "corrected with your labels",
}
_SHARES = {
    "labelled": "original texts: true",
    "labelled_predicted": "original texts: predicted",
    "predicted": "new texts: predicted",
    "estimated": "new texts: true, as estimated",
    "measured": "new texts: by your labels",
}
_CLASSES_DRAWN = 8


def assessment_blocks(evidence: Evidence, name: str) -> Iterator[Block]:
    """Whether the classifier still works, on demand each domain's likely errors, and the causes."""
    anchor, rows = anchors.assessment(name), _rows(evidence, name)
    domains, metrics = [row.domain for row in rows], list(metrics_of(evidence.tables, name))
    folds = [
        Block(
            f"The likeliest errors and the predictions in {row.domain}",
            domain_anchor(name, row.domain),
            panels=[_shares_panel(evidence, name, row.domain)],
            listings=list(error_listings(evidence, name, row)),
        )
        for row in rows
    ]
    if others := folds[MOST_SHOWN:]:
        heading = f"The other domains ({len(others)})"
        folds[MOST_SHOWN:] = [Block(heading, anchors.other_domains(name), folds=others)]
    every_estimator = Block(
        "All estimators and class shares",
        f"estimates-{name}",
        panels=[
            _scores_panel(evidence, name, f"{anchor}-{metric}", metric, ESTIMATORS, domains)
            for metric in metrics
        ],
        listings=[_estimates(evidence, name), _class_shares(evidence, name)],
    )
    panels = [headline_panel(evidence, name, metric) for metric in metrics]
    # Over time, the first screen has the first metric, so here it is only of the verdicts in view.
    if timeline_of(evidence, domains):
        shown = domains[:MOST_SHOWN]
        panels[0] = _scores_panel(evidence, name, f"newest-{name}", metrics[0], _HEADLINE, shown)
    is_key = domains[0] not in evidence.periods  # else the newest period leads the report
    yield Block(anchor=anchor, panels=panels, folds=[*folds, every_estimator], is_key=is_key)
    yield from loss_blocks(evidence, name, domains)
    by_class = [class_block(evidence, name, domain) for domain in domains]
    yield from _first_in_view(by_class, f"classes-{name}", "The classes in the other domains")


def headline_panel(evidence: Evidence, name: str, metric: str) -> Panel:
    domains = list(evidence.verdicts[name])
    timeline = timeline_of(evidence, domains)
    return _scores_panel(evidence, name, f"{metric}-{name}", metric, _HEADLINE, domains, timeline)


def advice_blocks(evidence: Evidence, name: str) -> Iterator[Block]:
    """What to accept and which classes to add, the corrections, and what to label."""
    rows = _rows(evidence, name)
    for blocks_of, anchor, heading in (
        (review_blocks, f"review-{name}", "What to accept in the other domains"),
        (new_class_blocks, f"new-classes-{name}", "Classes to add for the other domains"),
    ):
        blocks = [block for row in rows for block in blocks_of(evidence, name, row.domain)]
        yield from _first_in_view(blocks, anchor, heading)
    if has_one_label(rows[0]):
        yield _correction_block(evidence, name, rows)
    yield from deployment_blocks(evidence, name)
    if any(row.next_labels > 0 or not is_measured(row) for row in rows):
        yield Block(anchor=anchors.labelling(name), is_key=True)


def _correction_block(evidence: Evidence, name: str, rows: Sequence[Any]) -> Block:
    panels = []
    if measured := [row.domain for row in rows if is_measured(row)]:
        timeline, charts = timeline_of(evidence, measured), {"macro_f1": f"correction-{name}"}
        if len(evidence.rows("estimates", assessment=name, estimator="measured_learnt")):
            charts = {"accuracy": f"correction-accuracy-{name}"} | charts
        panels += [
            _scores_panel(evidence, name, chart, metric, _CORRECTED, measured, timeline)
            for metric, chart in charts.items()
        ]
    if changed := {
        row.domain: changed_share(evidence.tables, name, row)
        for row in rows
        if not is_measured(row)
    }:
        bars = {"name": list(changed), "series": "changed", "value": list(changed.values())}
        chart = Bars("Share of the predictions", list(changed), ["changed"], format="~%")
        title = _title(name, "The predictions that the correction changes")
        panels.append(Panel(f"changed-{name}", title, "", chart, pd.DataFrame(bars)))
    note = "The corrected labels are in the column `corrected` of tables/predictions.csv."
    return Block(anchor=anchors.correction(name), notes=[note], panels=panels, is_key=True)


def _first_in_view(blocks: Sequence[Block], anchor: str, heading: str) -> Iterator[Block]:
    """The first domain's block without its heading, and the others' in a fold below it."""
    for first in blocks[:1]:
        others = (
            [Block(f"{heading} ({len(blocks) - 1})", anchor, folds=blocks[1:])]
            if blocks[1:]
            else []
        )
        yield replace(first, heading="", folds=[*first.folds, *others], is_key=True)


def _rows(evidence: Evidence, name: str) -> list[Any]:
    return assessed_rows(evidence.tables, name, evidence.verdicts[name])


def _title(name: str, title: str) -> str:
    return title if name == UNNAMED else f"{title} ({name})"


def _titled(metric: str) -> str:
    title = metric_name(metric)
    return title[0].upper() + title[1:]


def _scores_panel(
    evidence: Evidence,
    name: str,
    chart_name: str,
    metric: str,
    estimators: Mapping[str, str],
    domains: Sequence[str],
    timeline: Timeline | None = None,
) -> Panel:
    rows, title = evidence.rows("estimates", assessment=name, metric=metric), _titled(metric)
    is_before = rows["estimator"] == "no_change"
    before = float(rows["value"][is_before].mode().iloc[0])
    # A domain that leaves out a type of entity has a score of its own on the original texts.
    is_own = is_before & (rows["value"] != before)
    titles = rows["estimator"].map(estimators).mask(is_before).mask(is_own, _OWN_BEFORE)
    rows = rows.assign(name=rows["domain"], series=titles)
    rows = rows[rows["series"].notna() & rows["domain"].isin(domains)]
    if estimators is _HEADLINE:
        picked = evidence.rows("assessed", assessment=name, label_sample=Labelling.NOT_RANDOM)
        is_picked = rows["domain"].isin(picked["domain"]) & (rows["estimator"] == "measured")
        rows = rows.assign(series=rows["series"].mask(is_picked, _PICKED))
    series = [
        each for each in (*estimators.values(), _PICKED, _OWN_BEFORE) if each in set(rows["series"])
    ]
    rows, heading = rows[["name", "series", "value", "low", "high"]], f"{title} on the new texts"
    note = f"The {{}} line is the score on the original texts, {before:.0%}."
    if estimators is _CORRECTED:
        heading = f"{title} before and after the correction"
        note += " Bars are 95% intervals."
        if _CORRECTED["measured_learnt"] in series:
            note += " The correction with your labels is cross-validated."
    else:
        note += f" {RANGES}"
    if timeline:
        chart = OverTime(title, series, span_of(timeline), reference=before, format="~%")
        return over_time(
            chart_name, _title(name, heading), note.format("dashed"), chart, rows, timeline
        )
    intervals = Intervals(title, domains, series, reference=before, format="~%")
    return Panel(chart_name, _title(name, heading), note.format("vertical"), intervals, rows)


def _shares_panel(evidence: Evidence, name: str, domain: str) -> Panel:
    shares = evidence.rows("class_shares", assessment=name, domain=domain).set_index("label")
    shares = shares[list(_SHARES)].dropna(axis=1)
    is_cut = len(shares) > _CLASSES_DRAWN
    shares = shares.loc[(shares.max(axis=1) - shares.min(axis=1)).nlargest(_CLASSES_DRAWN).index]
    shares = shares.rename(columns=_SHARES).rename_axis(index="name", columns="series")
    return Panel(
        f"shares-{name}.{domain}",
        _title(name, f"Class shares in {domain}"),
        "The classes whose shares differ most." if is_cut else "",
        Bars(
            share_title(evidence.tables, name),
            list(shares.index),
            list(shares),
            is_grouped=True,
            format="%",
        ),
        shares.stack().reset_index(name="value"),
    )


def _estimates(evidence: Evidence, name: str) -> Listing:
    rows = evidence.rows("estimates", assessment=name)
    return listing_of(
        "layershift's range is set to hold 90% of its errors in a benchmark. The scores from "
        "labels have a 95% interval, which is valid if the texts to label were chosen at random.",
        (
            {"Domain": domain, "Estimator": ESTIMATORS[str(estimator)]}
            | {
                _titled(row["metric"]): with_ends(*row[["value", "low", "high"]])
                for _, row in scores.iterrows()
            }
            for (domain, estimator), scores in rows.groupby(["domain", "estimator"], sort=False)
        ),
    )


def _class_shares(evidence: Evidence, name: str) -> Listing:
    rows = evidence.rows("class_shares", assessment=name)
    is_estimated = rows["estimated"].notna().any()
    caption = f"Each class's {share_title(evidence.tables, name).lower()}."
    of_estimate = " The estimate is of the texts that fit a class, with its 90% range."
    return listing_of(
        caption + (of_estimate if is_estimated else ""),
        (
            {
                "Domain": row.domain,
                "Class": row.label,
                "Original: true": f"{row.labelled:.1%}",
                "Original: predicted": f"{row.labelled_predicted:.1%}",
                "New: predicted": f"{row.predicted:.1%}",
                "New: true, as estimated": with_ends(
                    row.estimated, row.estimated_low, row.estimated_high
                )
                if is_estimated
                else "",
            }
            | ({} if pd.isna(row.measured) else {"New: by your labels": f"{row.measured:.1%}"})
            for row in rows.itertuples()
        ),
    ).without_empty_columns()
