"""The tables of a domain's likeliest errors: texts, or the entities and tags within them."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from layershift.registry.tasks import TASKS
from layershift.report.assessment.rows import has_one_label
from layershift.report.evidence import Evidence
from layershift.report.render.layout import Listing, Marked, listing_of
from layershift.segmentation import shortened

_TEXTS_LISTED = 10
_CONTEXT = 120  # characters on each side of an entity


def error_listings(evidence: Evidence, name: str, assessed: Any) -> Iterator[Listing]:
    """`assessed` is the domain's row of that table."""
    if has_one_label(assessed):
        yield _likeliest_errors(evidence, name, assessed.domain)
        yield from _remote(evidence, name, assessed)
        return
    keys, what = {"assessment": name, "domain": assessed.domain}, TASKS[assessed.task].items
    texts = evidence.rows("predictions", **keys).set_index("row")[["text", "source"]]
    rows = evidence.rows("entities", **keys).join(texts.rename(columns={"text": "whole"}), "row")
    where = f"in {assessed.domain}"
    wrong = f"The {what} {where} that are likeliest to be wrong. tables/entities.csv has more."
    missed = f"The {what} {where} that are likeliest to have been missed."
    missed += " Each is marked at its first word." if assessed.task == "entities" else ""
    for caption, column in ((wrong, "predicted"), (missed, "missed")):
        own = rows[rows[column] != ""].sort_values("error_probability", ascending=False)
        # One name that is wrong many times would fill the table.
        is_repeat = (own["text"] != "") & own.duplicated(["text", column])
        cells = (_of_item(row, column) for row in own[~is_repeat][:_TEXTS_LISTED].itertuples())
        yield listing_of(caption, cells).without_empty_columns()


def _of_item(row: Any, column: str) -> dict[str, object]:
    text: object = shortened(row.whole)
    if row.whole and pd.notna(row.start):
        start, end = int(row.start), int(row.end)
        before = shortened(row.whole[:start][::-1], _CONTEXT)[::-1]
        text = Marked(before, row.whole[start:end], shortened(row.whole[end:], _CONTEXT))
    return {
        "Chance of an error": f"{row.error_probability:.0%}",
        column.capitalize(): getattr(row, column),
        "By your labels": {True: "an error", False: "no error"}.get(row.is_wrong, ""),
        "Text": text,
        "Source": row.source,
    }


def _likeliest_errors(evidence: Evidence, name: str, domain: str) -> Listing:
    def cells(row: Any) -> dict[str, str]:
        chance = f"{row.error_probability:.0%}"
        return {
            "Chance of an error": chance,
            "Predicted": row.predicted,
            "Corrected": row.corrected,
        }

    rows = evidence.rows("predictions", assessment=name, domain=domain)
    caption = f"The likeliest errors in {domain}. tables/predictions.csv has every text."
    return _highest(caption, rows, "error_probability", cells)


def _remote(evidence: Evidence, name: str, assessed: Any) -> Iterator[Listing]:
    def cells(row: Any) -> dict[str, str]:
        return {"Out of scope": f"{row.out_of_scope:.2f}", "Predicted": row.predicted}

    if assessed.remote > 0:
        rows = evidence.rows("predictions", assessment=name, domain=assessed.domain)
        caption = f"The texts of {assessed.domain} that are furthest from all labelled texts."
        yield _highest(caption, rows, "out_of_scope", cells)


def _highest(
    caption: str, rows: pd.DataFrame, column: str, cells: Callable[[Any], dict[str, str]]
) -> Listing:
    """The distinct texts that are highest in that column, each after its `cells`."""
    is_repeat = (rows["text"] != "") & rows["text"].duplicated()
    rows = rows[~is_repeat]
    return listing_of(
        caption,
        (
            cells(row)
            | ({"Your label": row.label} if rows["label"].any() else {})
            | ({"Text": shortened(row.text)} if row.text else {})
            | {"Source": row.source}
            for row in rows.nlargest(_TEXTS_LISTED, column).itertuples()
        ),
    )
