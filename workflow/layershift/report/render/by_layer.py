"""The kinds of chart that go through a model's layers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt

from layershift.report.render.chart_names import by_series, domain_labels, in_order
from layershift.report.render.charts import (
    FROM_ZERO,
    NOISE,
    OF,
    FixedAxes,
    View,
    digits_of,
    interval_tooltip,
)

FACET_SIZE, FACET_GAP = 132, 10
_WHOLE = "datum.value % 1 ? '' : datum.value"  # Vega puts ticks between two or three layers


def _views(allows_log: bool) -> list[View]:
    logs = (False, True) if allows_log else (False,)
    return [View(log, relative) for log in logs for relative in (False, True)]


@dataclass(frozen=True)
class Lines:
    """A value by layer. Rows have series, layer, depth, value, low, high, and perhaps floor.

    `palette` lists every series that could be shown, so that each has one colour everywhere.
    """

    y_title: str
    series: Sequence[str]
    palette: Sequence[str]
    floor_title: str = ""
    from_zero: bool = True
    allows_log: bool = True
    format: str = ""

    def views(self) -> list[View]:
        return _views(self.allows_log)

    def draw(self, data: Any, view: View) -> Any:
        scale = alt.Scale(type="log") if view.log else alt.Scale(zero=self.from_zero)
        ticks = self.format or ("~g" if self.from_zero else ".2~f")
        y_axis = alt.Axis(title=self.y_title, format=ticks, tickCount=6)
        x = (
            alt.X("depth:Q", title="Relative depth").axis(format="%", grid=False, tickCount=5)
            if view.relative_depth
            else alt.X("layer:Q", title="Layer").axis(labelExpr=_WHOLE, tickMinStep=1, grid=False)
        )
        colour, shape = by_series("series", self.series, self.palette)
        base = alt.Chart(data).encode(x=x.scale(nice=False), color=colour)

        def of(column: str) -> Any:
            # A log scale has no place for 0, which is what layer 0 gives under cls pooling.
            test = f"isValid(datum.{column})" + (f" && datum.{column} > 0" if view.log else "")
            return base.transform_filter(test).encode(
                y=alt.Y(f"{column}:Q", scale=scale, axis=y_axis)
            )

        digits = digits_of(self.format)
        tooltip = [
            OF,
            alt.Tooltip("layer:Q", title="Layer"),
            *interval_tooltip(self.y_title, digits),
        ]
        layers = [of("low").mark_area(opacity=0.18).encode(y2="high:Q")]
        if self.floor_title:
            layers.append(of("floor").mark_line(strokeDash=[4, 3], strokeWidth=1.2))
            tooltip.append(alt.Tooltip("floor:Q", title=self.floor_title, format=digits))
        points = of("value").mark_point(filled=True, size=36, opacity=1)
        layers += [
            of("value").mark_line(strokeWidth=1.8),
            points.encode(shape=shape, tooltip=tooltip),
        ]
        return alt.layer(*layers).properties(width=340, height=220)


@dataclass(frozen=True)
class LayerMap:
    """A heatmap of `series` by layer, for one model.

    Rows have series, layer, value, perhaps significant, and depth where the reader can choose it.
    """

    title: str
    series: Sequence[str]
    decimals: int | None = None  # of each cell's value, if the cells are labelled
    allows_log: bool = False
    format: str = ""
    is_all_noise: bool = False  # then a legend would have no values to span

    def views(self) -> list[View]:
        return _views(self.allows_log)

    def draw(self, data: Any, view: View) -> Any:
        y = alt.Y("series:N", title=None, scale=in_order(self.series))
        labels: dict[str, Any] = {"labelAngle": 0, "labelOverlap": "parity", "labelSeparation": 4}
        x = (
            alt.X("depth:O", title="Relative depth").axis(format=".0%", **labels)
            if view.relative_depth
            else alt.X("layer:O", title="Layer").axis(**labels)
        )
        base = alt.Chart(data).encode(
            x=x,
            y=y.axis(labelOverlap="greedy", **domain_labels(self.series)),
            tooltip=[
                OF,
                alt.Tooltip("layer:O", title="Layer"),
                alt.Tooltip("value:Q", title=self.title, format=digits_of(self.format)),
            ],
        )
        is_shown = "datum.significant !== 0" + (" && datum.value > 0" if view.log else "")
        scale = alt.Scale(scheme="blues", type="log") if view.log else FROM_ZERO
        colour = alt.Color("value:Q", title=self.title, scale=scale).legend(
            format=self.format or "~g",
            gradientLength=150,
            gradientThickness=9,
            titleOrient="left",
            tickCount=3,
            labelOverlap="greedy",
            labelSeparation=6,
        )
        shown = base.transform_filter(is_shown)
        layers = [base.mark_rect(color=NOISE, stroke="white").transform_filter(f"!({is_shown})")]
        if not self.is_all_noise:
            layers.append(shown.mark_rect(stroke="white", strokeWidth=0.5).encode(color=colour))
        if self.decimals:
            ink = alt.when("datum.value > 0.55 * datum.most").then(alt.value("white"))
            layers.append(
                shown.transform_joinaggregate(most="max(value)")
                .mark_text(fontSize=10, aria=False)
                .encode(
                    text=alt.Text("value:Q", format=f".{self.decimals}f"),
                    color=ink.otherwise(alt.value("black")),
                )
            )
        rows = len(self.series)
        return alt.layer(*layers).properties(width=460, height=min(38 * rows, 200 + 6 * rows, 600))


@dataclass(frozen=True)
class Scatter(FixedAxes):
    """A panel of points per layer. Rows have panel, layer, of, and x and y within ±100."""

    series: Sequence[str]

    def draw(self, data: Any, view: View) -> Any:
        layers = alt.Facet("panel:N", title=None, sort=alt.EncodingSortField("layer", op="min"))
        small = self._points(data, 16).properties(width=FACET_SIZE, height=FACET_SIZE)
        return small.facet(layers, columns=7, spacing=FACET_GAP)

    def enlarged(self, data: Any) -> Any:
        """For the rows of one layer."""
        return self._points(data, 50).properties(width=400, height=400)

    def _points(self, data: Any, size: int) -> Any:
        scale = alt.Scale(domain=[-105, 105], nice=False)
        axis = alt.Axis(labels=False, ticks=False, grid=False, domain=False)
        colour, shape = by_series("of", self.series, self.series)
        return (
            alt.Chart(data, view=alt.ViewBackground(stroke="#ccc", fill="white"))
            .mark_point(filled=True, size=size, opacity=0.6, aria=False)
            .encode(
                x=alt.X("x:Q", title="PC 1", scale=scale, axis=axis),
                y=alt.Y("y:Q", title="PC 2", scale=scale, axis=axis),
                color=colour,
                shape=shape,
            )
        )
