"""Which class suffers, and which classes to add, in sentences and in tables."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from scipy.stats import binomtest

from layershift.report.assessment.rows import (
    Tables,
    further_of,
    has_one_label,
    is_measured,
    metric_name,
)
from layershift.report.evidence import Evidence, rows_with
from layershift.report.render.layout import Block, Listing, listing_of
from layershift.report.wording import (
    Finding,
    brief,
    first_few,
    listing,
    quoted,
    readable,
    share,
    with_ends,
    with_range,
)

_ORDER = {"precision": 0, "recall": 1, "f1": 2}
_MOST_NAMED, _TERMS_NAMED = 3, 2


def class_findings(tables: Tables, name: str, row: Any) -> Iterator[Finding]:
    """`row` is the domain's row of `assessed`."""
    keys, where = {"assessment": name, "domain": row.domain}, quoted(row.domain)
    classes, confusions, shares, candidates = (
        rows_with(tables[table], **keys)
        for table in ("classes", "confusions", "class_shares", "new_classes")
    )
    if said := [*_suffering(classes), *_confused(confusions)]:
        yield brief(f"Which class suffers in {where}?", said, classes_anchor(name, row.domain))
    if said := [*_candidates(candidates), *_further(shares, row)]:
        yield brief(f"Which classes could you add for {where}?", said, _anchor(name, row.domain))


def classes_anchor(name: str, domain: str) -> str:
    return f"classes-{name}.{domain}"


def suffering_class(classes: pd.DataFrame) -> Any:
    """The row of the largest clear loss, or None. Recall comes before precision."""
    lost = classes[classes["loss"] > 0].sort_values(["metric", "loss"], ascending=False)
    return next(lost.itertuples(), None)


def class_block(evidence: Evidence, name: str, domain: str) -> Block:
    keys = {"assessment": name, "domain": domain}
    tables = (
        _confusions(evidence.rows("confusions", **keys)),
        _scores(evidence.rows("classes", **keys)),
    )
    anchor = classes_anchor(name, domain)
    what = "F1" if "f1" in set(evidence.rows("classes", **keys)["metric"]) else "confusions"
    heading = f"Precision, recall and {what} by class in {domain}"
    fold = Block(heading, f"{anchor}-all", listings=tables)
    return Block(domain, anchor, folds=[fold])


def new_class_blocks(evidence: Evidence, name: str, domain: str) -> Iterator[Block]:
    table = listing_of(
        f"Groups of texts in {domain} that look like a class, and unlike the labelled ones. The "
        "column `new_class` of tables/predictions.csv marks their texts.",
        (
            {
                "No.": str(row.cluster),
                "Share": share(row.share),
                "Terms": readable(row.terms),
                "Mostly predicted as": row.predicted,
                "Examples": " · ".join(row.examples.splitlines()),
            }
            for row in evidence.rows("new_classes", assessment=name, domain=domain).itertuples()
        ),
    )
    listings = [table.without_empty_columns()] if len(table.rows) else []
    shares = evidence.rows("class_shares", assessment=name, domain=domain)
    if listings or len(further_of(shares)):
        yield Block(domain, _anchor(name, domain), listings=listings)


def _anchor(name: str, domain: str) -> str:
    return f"new-classes-{name}.{domain}"


def _suffering(classes: pd.DataFrame) -> Iterator[str]:
    if (worst := suffering_class(classes)) is None:
        return
    ends = worst.value, worst.low, worst.high
    verb, now = "suffers", with_range(ends, "95% interval")
    if worst.basis != "measured":
        verb, now = "seems to suffer", f"about {with_range(ends, '90% range')}"
    yield (
        f"{quoted(worst.label)} {verb} most: its {metric_name(worst.metric)} is {now}, against "
        f"{worst.before:.0%} on the original texts."
    )


def _confused(confusions: pd.DataFrame) -> Iterator[str]:
    for row in confusions[:1].itertuples():
        yield (
            f"The confusion that has grown most is {quoted(row.label)} predicted as "
            f"{quoted(row.predicted)}, from {share(row.before)} of the texts to "
            f"{share(row.value)}."
        )


def _candidates(candidates: pd.DataFrame) -> Iterator[str]:
    if not len(candidates):
        return
    count, total = len(candidates), share(candidates["share"].sum())
    groups = (
        f"{count} groups of texts look like classes"
        if count > 1
        else "One group of texts looks like a class"
    )
    named = [
        quoted(", ".join(readable(terms).split(", ")[:_TERMS_NAMED]))
        for terms in candidates["terms"]
        if terms
    ]
    lead = ", such as" if count > min(len(named), _MOST_NAMED) else ":"
    about = f"{lead} {listing(named[:_MOST_NAMED])}" if named else ""
    yield f"{groups} that the classifier lacks ({total} of the texts){about}."
    yield "A known class in new words can look the same, so read the examples before you add one."


def _further(shares: pd.DataFrame, row: Any) -> Iterator[str]:
    further = further_of(shares).sort_values("measured", ascending=False)
    if is_measured(row) and has_one_label(row) and (total := further["measured"].sum()):
        ends = binomtest(round(total * row.measuring_labels), row.measuring_labels).proportion_ci()
        names = first_few(list(map(quoted, further["label"])), _MOST_NAMED)
        yield (
            f"By your labels, {with_range((total, *ends), '95% interval')} of the texts fit none "
            f"of the classifier's classes. You labelled them {names}."
        )


def _scores(classes: pd.DataFrame) -> Listing:
    def cells(label: str, rows: pd.DataFrame) -> Iterator[tuple[str, str]]:
        yield "Class", label
        for row in rows.itertuples():
            basis = f"{row.labels:.0f} labels" if row.basis == "measured" else "estimated"
            title = row.metric.capitalize()
            yield f"{title} before", "" if pd.isna(row.before) else f"{row.before:.1%}"
            yield f"{title} now", f"{with_ends(row.value, row.low, row.high)}, {basis}"

    worst_first = classes.sort_values("loss", ascending=False, kind="stable")
    by_class = (
        dict(cells(str(label), rows.sort_values("metric", key=lambda names: names.map(_ORDER))))
        for label, rows in worst_first.groupby("label", sort=False)
    )
    caption = "A score from labels has a 95% interval, and an estimated one a 90% range."
    return listing_of(f"{caption} The classes with a clear loss come first.", by_class)


def _confusions(confusions: pd.DataFrame) -> Listing:
    return listing_of(
        "The confusions that have grown by your labels, as shares of all texts.",
        (
            {
                "True class": row.label,
                "Predicted as": row.predicted,
                "Original texts": share(row.before),
                "New texts": share(row.value),
            }
            for row in confusions.itertuples()
        ),
    )
