"""Every chart as an SVG and a PNG file. Of the user's text, they hold only terms."""

import json
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import altair as alt
import vl_convert
from altair.utils.schemapi import debug_mode

from layershift.report.render.charts import CONFIG, View
from layershift.report.render.layout import Panel

_PNG_SCALE = 2


def write_figures(folder: Path, panels: Iterable[Panel]) -> None:
    for panel in panels:
        for single in one_per_pooling(panel):
            write_figure(folder / single.name, [single])


def write_figure(stem: Path, panels: list[Panel], columns: int = 1) -> None:
    """Draw panels side by side into <stem>.svg and <stem>.png."""
    svg = as_svg(panels, columns)
    stem.with_name(f"{stem.name}.svg").write_text(svg, encoding="utf-8")
    stem.with_name(f"{stem.name}.png").write_bytes(vl_convert.svg_to_png(svg, scale=_PNG_SCALE))


def as_svg(panels: list[Panel], columns: int = 1) -> str:
    specs = [_spec(panel, f"rows{index}") for index, panel in enumerate(panels)]
    independent = {"color": "independent", "shape": "independent"}
    spec = {
        "concat": specs,
        "columns": columns,
        "resolve": {"scale": independent, "legend": independent},
        "config": CONFIG,
        "datasets": {
            f"rows{index}": json.loads(panel.rows.to_json(orient="records", double_precision=15))
            for index, panel in enumerate(panels)
        },
    }
    return vl_convert.vegalite_to_svg(spec)


def titled(panel: Panel, data: Any) -> Any:
    """The panel as an Altair chart."""
    chart = panel.chart.draw(data, View())
    return chart.properties(title=alt.Title(panel.title, subtitle=note_lines(panel)))


def note_lines(panel: Panel) -> list[str]:
    return textwrap.wrap(panel.note, 85)


@debug_mode(False)
def _spec(panel: Panel, data: str) -> dict[str, Any]:
    spec = titled(panel, alt.NamedData(data)).to_dict(validate=False)
    return {key: value for key, value in spec.items() if key not in ("$schema", "config")}


def one_per_pooling(panel: Panel) -> Iterator[Panel]:
    """The page lets the reader choose among a model's poolings. A file has to be of one."""
    if "pooling" not in panel.rows or panel.rows.groupby("model")["pooling"].nunique().max() == 1:
        yield panel
        return
    for pooling, rows in panel.rows.groupby("pooling"):
        yield replace(
            panel, name=f"{panel.name}-{pooling}", title=f"{panel.title} ({pooling})", rows=rows
        )
