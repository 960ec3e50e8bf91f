"""The report as one HTML file that needs no network."""

import base64
import math
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import altair as alt
import jinja2
import pandas as pd
import vl_convert
import yaml
from altair.utils.schemapi import debug_mode

from layershift.disk import remembered
from layershift.report.evidence import Evidence
from layershift.report.render.by_layer import FACET_GAP, FACET_SIZE, Scatter
from layershift.report.render.chart_names import short_names
from layershift.report.render.charts import CONFIG, Chart
from layershift.report.render.figure_files import note_lines
from layershift.report.render.layout import Panel, Section, blocks_of, is_prose, panels_of
from layershift.report.wording import Finding
from layershift.segmentation import shortened

_TEMPLATE = Path(__file__).parent / "template"
_KEY = re.compile(r"`([a-z_.]+(?::? \w+)?)`")  # as advice names one: `retweets: true`
_LONGEST_OPTION = 40  # characters, which a menu can show on a phone


def render_page(evidence: Evidence, findings: list[Finding], sections: list[Section]) -> str:
    first, *later = sections
    settings = evidence.study.model_dump(exclude_unset=True) | evidence.study.model_dump(
        include={"seed", "sample", "embed", "measures", "permutations"}
    )
    settings = settings if evidence.study.report.show_texts else _without_values(settings)
    places = {"settings", *(block.anchor for block in blocks_of(sections))}
    return _template("report.html").render(
        study=evidence.study,
        introduction=first.introduction,
        findings=findings,
        unplaced=[f for f in findings if not f.is_warning and f.anchor not in places],
        overview=first.blocks[0],
        sections=later,
        settings=yaml.safe_dump(
            settings, sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        choices=_choices(evidence),
        modules=_modules(),
        data=_for_script(evidence, panels_of(sections)),
        vega=remembered(  # bundling takes seconds
            f"vega-{version('vl-convert-python')}.js",
            vl_convert.javascript_bundle,  # type: ignore[arg-type]  # its stub has no default
        ),
    )


def render_cell(findings: list[Finding], svg: str) -> str:
    """What a notebook shows: the findings and one chart, which is text to the page."""
    return _template("cell.html").render(findings=findings, image=_base64(svg))


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def _modules() -> dict[str, str]:
    """The import map: each script's name and an address that holds it, so that it needs no file."""

    def address(path: Path) -> str:
        named = f"{path.read_text(encoding='utf-8')}//# sourceURL={path.name}"  # for stack traces
        return f"data:text/javascript;base64,{_base64(named)}"

    return {path.name: address(path) for path in sorted(_TEMPLATE.glob("*.js"))}


def _choices(evidence: Evidence) -> dict[str, dict[str, str]]:
    """The options of each menu, with their labels."""
    poolings = dict.fromkeys(p for model in evidence.models for p in evidence.poolings(model))
    menus = {"model": evidence.models, "domain": evidence.compared, "pooling": list(poolings)}
    return {
        name: dict(zip(options, short_names(options, _LONGEST_OPTION), strict=True))
        for name, options in menus.items()
    }


def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["split_at_keys"] = _KEY.split
    environment.tests["prose"] = is_prose
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template(name)


def _without_values(settings: Any) -> Any:
    """The values under `where` are from the user's data."""
    if isinstance(settings, list):
        return [_without_values(item) for item in settings]
    if not isinstance(settings, dict):
        return settings
    return {
        key: dict.fromkeys(value, "(withheld)") if key == "where" else _without_values(value)
        for key, value in settings.items()
    }


def _for_script(evidence: Evidence, panels: list[Panel]) -> dict[str, Any]:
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
