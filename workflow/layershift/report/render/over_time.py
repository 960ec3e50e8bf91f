"""A chart whose axis is real time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt

from layershift.report.render.chart_names import by_series
from layershift.report.render.charts import (
    NAME,
    NOISE,
    OF,
    FixedAxes,
    View,
    digits_of,
    interval_tooltip,
)

_DAY = 86_400_000


@dataclass(frozen=True)
class OverTime(FixedAxes):
    """A value for each period, within the `span`. Times are milliseconds since 1970.

    Rows have series, name, value, low, high, significant, the period's start and end, and
    is_unfinished. A line joins the rows of one run, so it breaks where a period is missing.
    """

    y_title: str
    series: Sequence[str]
    span: tuple[int, int]
    reference: float | None = None
    format: str = "~r"

    def draw(self, data: Any, view: View) -> Any:
        days = (self.span[1] - self.span[0]) // _DAY
        # Vega would put the ticks of weeks on Sundays, where no period starts.
        step = _DAY * (7 * (1 + days // 42) if days >= 21 else 1 + days // 6)
        scale = alt.Scale(type="utc", domain=list(self.span))
        axis = alt.Axis(
            title=None,
            format="%Y" if days > 1800 else "%b %Y" if days > 150 else "%-d %b %Y",
            tickCount=6,
            values=alt.Undefined if days > 150 else list(range(*self.span, step)),
            labelOverlap="greedy",
            labelSeparation=8,
        )
        colour, shape = by_series("series", self.series, self.series)
        rows = alt.Chart(data).transform_calculate(middle="(datum.start + datum.end) / 2")
        base = rows.encode(
            x=alt.X("middle:T", scale=scale, axis=axis),
            y=alt.Y("value:Q", title=self.y_title)
            .axis(format=self.format, tickCount=4, minExtent=40)
            .scale(zero=self.reference is None, padding=0 if self.reference is None else 6),
            color=colour,
        )
        tooltip = [NAME, OF, *interval_tooltip(self.y_title, digits_of(self.format))]
        points = base.encode(shape=shape, tooltip=tooltip)
        layers = [
            rows.mark_rect(color=NOISE)
            .transform_filter("datum.is_unfinished")
            .encode(x=alt.X("start:T", axis=axis), x2="end:T"),
            base.mark_rule(opacity=0.55, strokeWidth=2).encode(y="low:Q", y2="high:Q"),
            base.mark_line(strokeWidth=1.4).encode(detail="run:N"),
            points.mark_point(size=32, opacity=1, fill="white"),
            points.mark_point(size=36, opacity=1, filled=True).transform_filter(
                "datum.significant"
            ),
        ]
        if self.reference is not None:
            line = alt.Chart(data).mark_rule(color="#555", strokeDash=[4, 3])
            layers.insert(1, line.encode(y=alt.datum(self.reference)))
        return alt.layer(*layers).properties(width=520, height=130)
