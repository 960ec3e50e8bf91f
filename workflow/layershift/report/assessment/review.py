"""What can be accepted without review, in sentences and in a chart."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from layershift.config.assessments import ENOUGH_LABELS
from layershift.report.assessment.rows import Tables, has_one_label
from layershift.report.evidence import Evidence, rows_with
from layershift.report.render.layout import Block, Panel
from layershift.report.render.review_curve import ReviewCurve
from layershift.report.wording import IF_RANDOM, Finding, brief, quoted, share
from layershift.verdicts.classifier import Labelling
from layershift.verdicts.review import Review

_SERIES = {"measured": "by your labels", "expected": "expected from error_probability"}


def review_findings(tables: Tables, name: str, row: Any) -> Iterator[Finding]:
    """`row` is the domain's row of `assessed`."""
    keys = {"assessment": name, "domain": row.domain}
    for review in rows_with(tables["review"], **keys).itertuples():
        is_met = review.outcome == Review.THRESHOLD
        said = _promise(review) if is_met else _refusal(review, row)
        unsure = is_met and len(rows_with(tables["set_aside"], **keys))
        yield (
            brief(
                f"What can you accept without review in {quoted(row.domain)}?",
                said,
                _anchor(name, row.domain),
            )
            .noting(IF_RANDOM if is_met and row.label_sample == Labelling.ASSUMED_RANDOM else "")
            .noting("That leaves out texts like those that got no clear label." if unsure else "")
            .noting(
                "" if has_one_label(row) else "A prediction is right only if its text has no error."
            )
        )


def review_blocks(evidence: Evidence, name: str, domain: str) -> Iterator[Block]:
    for review in evidence.rows("review", assessment=name, domain=domain).itertuples():
        curve = evidence.rows("review_curve", assessment=name, domain=domain)
        rows = curve.melt(["share", "threshold", "low"], list(_SERIES), "series").dropna(
            subset="value"
        )
        rows = rows.assign(
            low=rows["low"].where(rows["series"] == "measured"), series=rows["series"].map(_SERIES)
        )
        notes = [f"The horizontal line is the target of {_percent(review.target)}."]
        at = next(iter(curve["share"][curve["threshold"] == review.threshold]), None)
        if at is not None:
            notes.append("The vertical line is the threshold.")
            if share(at) != share(review.share):
                notes.append(
                    f"Of all predictions, {share(at)} are under it, and {share(review.share)} are "
                    "accepted, since those that your labels show to be wrong are not."
                )
        if rows["low"].notna().any():
            notes.append("The band reaches down to the lower 95% bound by your labels.")
        series = [title for title in _SERIES.values() if title in set(rows["series"])]
        chart = ReviewCurve(series, review.target, at)
        title = f"Accuracy of the accepted predictions in {domain}"
        panel = Panel(_anchor(name, domain), title, " ".join(notes), chart, rows)
        yield Block(domain, panel.name, panels=[panel])


def _anchor(name: str, domain: str) -> str:
    return f"review-{name}.{domain}"


def _percent(target: float) -> str:
    return f"{100 * target:.10g}%"


def _promise(review: Any) -> Iterator[str]:
    yield (
        f"Accept the {share(review.share)} of the predictions that the column `accepted` marks: "
        f"with 95% confidence, at least {_percent(review.target)} of them are right."
    )
    errors = {0: "none is", 1: "one is"}.get(review.errors, f"{review.errors:.0f} are")
    yield (
        f"Their `error_probability` is at most {review.threshold:.3g}, and {errors} wrong among "
        f"the {review.labels:,.0f} labelled texts under that threshold."
    )


def _refusal(review: Any, row: Any) -> Iterator[str]:
    target, more = _percent(review.target), f"{review.more_labels:,.0f}"
    if review.outcome == Review.NO_LABELS:
        lacks = "enough labels of a random sample" if row.labels else "labels of the new texts"
        yield f"Nothing yet: without {lacks}, no accuracy can be promised."
        fewest = max(review.more_labels, ENOUGH_LABELS)
        yield f"Showing {target} takes at least {fewest:,.0f} labels, and often some hundreds."
    elif review.outcome == Review.MORE_LABELS:
        yield f"Nothing yet: your {row.measuring_labels:,} labels are too few to show {target}."
        if pd.isna(review.more_labels):
            yield "It is near the best that the classifier can do, and may take thousands more."
        elif review.more_labels >= row.texts - row.labels:
            yield f"That would take about {more} more, and there are not so many texts to label."
        else:
            part = f"{review.reachable:.0%}"
            yield f"About {more} more would probably show it for {part} of the texts."
    else:
        yield f"Nothing: an accuracy of {target} is probably out of reach, even with more labels."
        yield "Lower the target, or improve the classifier."
