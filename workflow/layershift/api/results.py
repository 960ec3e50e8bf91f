"""The results of `analyse`, or of a finished study."""

import functools
import os
from pathlib import Path
from typing import Any

import pandas as pd

from layershift.disk import atomic_write
from layershift.errors import InputError, suggest
from layershift.report.contents import sections
from layershift.report.evidence import Evidence
from layershift.report.paper.claims import judge_claims
from layershift.report.render.charts import CONFIG
from layershift.report.render.figure_files import as_svg, one_per_pooling, titled
from layershift.report.render.layout import Panel, Section, panels_of
from layershift.report.render.page import render_cell, render_page
from layershift.report.shift.blocks import shift_panels
from layershift.report.wording import Finding, as_text


class Results:
    """`findings` have a `question`, a short `answer` and its `detail`.

    `tables` holds DataFrames by name, and `charts` lists the names that `chart` takes.
    """

    def __init__(
        self,
        evidence: Evidence,
        findings: list[Finding],
        tables: dict[str, pd.DataFrame],
        page: bytes | None = None,
    ) -> None:
        self.findings, self._evidence, self._page = findings, evidence, page
        # Copies, so that the user's changes to a table leave the charts and the report alone.
        self.tables = {name: table.copy() for name, table in tables.items()}

    @property
    def charts(self) -> list[str]:
        return list(self._panels)

    def chart(self, name: str) -> Any:
        """One of the report's charts, as an Altair chart that holds its data."""
        if name not in self._panels:
            raise InputError(f"There is no chart {name!r}. {suggest(str(name), self.charts)}")
        panel = self._panels[name]
        # As values, since Altair refuses a DataFrame of over 5,000 rows.
        values = panel.rows.astype(object).where(panel.rows.notna(), None).to_dict("records")
        return titled(panel, {"values": values}).configure(**CONFIG)

    def save(self, path: str | os.PathLike[str] = "report.html") -> Path:
        """Write the report, one HTML file that needs no network."""
        target = Path(path).expanduser()
        if target.is_dir():
            raise InputError(f"{target} is a folder. Name the file, as in report.html.")
        page = self._page or render_page(self._evidence, self.findings, self._sections).encode()
        with atomic_write(target) as partial:
            partial.write_bytes(page)
        return target

    def __repr__(self) -> str:
        return as_text(self.findings).rstrip()

    def _repr_html_(self) -> str:
        shown = list(shift_panels(self._evidence))[:1]
        return render_cell(self.findings, as_svg(shown) if shown else "")

    @functools.cached_property
    def _sections(self) -> list[Section]:
        return sections(self._evidence, judge_claims(self._evidence), [])

    @functools.cached_property
    def _panels(self) -> dict[str, Panel]:
        panels = panels_of(self._sections)
        return {single.name: single for panel in panels for single in one_per_pooling(panel)}
