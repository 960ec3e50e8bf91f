"""What the page's scripts need: each chart's specification and rows, and the texts of points."""

import math
from typing import Any

import altair as alt
import pandas as pd
from altair.utils.schemapi import debug_mode

from layershift.report.evidence import Evidence
from layershift.report.render.by_layer import FACET_GAP, FACET_SIZE, Scatter
from layershift.report.render.charts import CONFIG, INTERVAL_ENDS, Chart
from layershift.report.render.figure_files import note_lines
from layershift.report.render.layout import Panel
from layershift.segmentation import shortened


def for_scripts(evidence: Evidence, panels: list[Panel]) -> dict[str, Any]:
    charts = {repr(panel.chart): panel.chart for panel in panels}  # many panels share one
    numbers = {key: number for number, key in enumerate(charts)}
    return {
        "charts": list(map(_specs, charts.values())),
        "panels": {
            panel.name: {
                "chart": numbers[repr(panel.chart)],
                "title": {"text": panel.title, "subtitle": note_lines(panel)},
                "columns": {name: _column(values) for name, values in panel.rows.items()},
            }
            for panel in panels
        },
        "config": CONFIG,
        "intervalEnds": list(INTERVAL_ENDS.values()),
        "facetWidth": FACET_SIZE + FACET_GAP,
        "first": {
            "model": evidence.trained_models[0],
            "domain": next(iter(evidence.compared), ""),
        },
        "defaultPooling": evidence.default_pooling,
        "clearestLayer": evidence.rows("typicality").groupby("model")["layer"].first().to_dict(),
        "texts": _texts_of_points(evidence),
    }


@debug_mode(False)  # or Altair would validate every part of every chart as it is built
def _specs(chart: Chart) -> dict[str, Any]:
    rows = alt.NamedData("rows")
    specs = [
        v._asdict() | {"spec": chart.draw(rows, v).to_dict(validate=False)} for v in chart.views()
    ]
    enlarged = chart.enlarged(alt.NamedData("points")) if isinstance(chart, Scatter) else None
    return {"views": specs, "enlarged": enlarged and enlarged.to_dict(validate=False)}


def _column(values: pd.Series) -> dict[str, list[Any]]:
    """Each distinct name once, and numbers to four digits, to keep the page small."""
    if pd.api.types.is_float_dtype(values):
        return {"values": [None if math.isnan(v) else float(f"{v:.4g}") for v in values]}
    if pd.api.types.is_numeric_dtype(values):
        return {"values": values.tolist()}
    codes, names = pd.factorize(values)
    return {"values": codes.tolist(), "names": names.tolist()}


def _texts_of_points(evidence: Evidence) -> dict[str, dict[int, str]]:
    shown = evidence.rows("projection").groupby("of")["row"].unique()
    return {
        domain: {int(row): shortened(texts[row]) for row in shown.get(domain, ())}
        for domain, texts in evidence.texts.items()
    }
