"""The report as one HTML file that needs no network."""

import base64
import re
from importlib.metadata import version
from pathlib import Path

import jinja2
import vl_convert

from layershift.disk import remembered
from layershift.hashing import digest
from layershift.report.evidence import Evidence
from layershift.report.render.chart_names import short_names
from layershift.report.render.layout import Section, blocks_of, is_prose, panels_of
from layershift.report.render.page_data import for_scripts
from layershift.report.wording import Finding

_TEMPLATE = Path(__file__).parent / "template"
_KEY = re.compile(r"`([a-z_.]+(?::? \w+)?)`")  # as advice names one: `retweets: true`
_LONGEST_OPTION = 40  # characters, which a menu can show on a phone


def render_page(evidence: Evidence, findings: list[Finding], sections: list[Section]) -> str:
    first, *later = sections
    places = [block.anchor for block in blocks_of(sections)]
    return _template("report.html").render(
        study=evidence.study,
        introduction=first.introduction,
        findings=findings,
        unplaced=[f for f in findings if not f.is_warning and f.anchor not in places],
        overview=first.blocks[0],
        sections=later,
        choices=_choices(evidence),
        modules=_modules(),
        data=for_scripts(evidence, panels_of(sections)) | {"edition": digest([findings, places])},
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
