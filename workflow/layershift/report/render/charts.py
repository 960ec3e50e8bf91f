"""The kinds of chart, in Altair. The page and the figure files draw the same ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import altair as alt

from layershift.report.render.chart_names import (
    BAR_LABEL,
    COLOURS,
    LEGEND_LABEL,
    by_series,
    domain_labels,
    in_order,
    labels_of,
    offset_of,
)

MOST_LINES = 6  # more series than these cannot be told apart by colour
NOISE = "#e4e4e4"
INTERVAL_ENDS = {"low": "From", "high": "To"}  # their titles in a tooltip

CONFIG: dict[str, Any] = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "view": {"stroke": None},
    "axis": {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": 400, "gridColor": "#eee"},
    "legend": {"orient": "top", "labelFontSize": 12, "symbolOpacity": 1},
    "header": {"labelFontSize": 11, "labelPadding": 3},
    "title": {"anchor": "start", "fontSize": 14, "subtitleColor": "#555", "subtitleFontSize": 11},
}


def interval_tooltip(title: str, digits: str) -> list[Any]:
    titles = {"value": title} | INTERVAL_ENDS
    return [alt.Tooltip(f"{key}:Q", title=name, format=digits) for key, name in titles.items()]


def digits_of(format: str) -> str:
    """For a tooltip, given the format of the axis."""
    return ".1%" if "%" in format else ".3~g"


NAME, OF = alt.Tooltip("name:N", title="For"), alt.Tooltip("series:N", title="Of")
_OF_A_SHIFT = [
    alt.Tooltip("name:N", title="Domain"),
    alt.Tooltip("reference:N", title="Against"),
    *interval_tooltip("Shift", ".2~r"),
]
FROM_ZERO = alt.Scale(scheme="blues", zero=True)


class View(NamedTuple):
    """What a reader can change about the axes."""

    log: bool = False
    relative_depth: bool = False


class FixedAxes:
    """A chart that follows neither choice of a `View`."""

    def views(self) -> list[View]:
        return [View()]


@dataclass(frozen=True)
class Training(FixedAxes):
    """Dev losses over a strip per objective. Rows: series, step, loss, value, start, share."""

    series: Sequence[str]

    def draw(self, data: Any, view: View) -> Any:
        colour, shape = by_series("series", self.series, self.series)
        base, top, bottom = alt.Chart(data).encode(color=colour), 200, 210 + 12 * len(self.series)
        step = alt.X("step:Q", title="Step").axis(grid=False, tickMinStep=1).scale(nice=False)
        y = alt.Y("value:Q", title="Dev loss, as a share of its first").scale(range=[top, 0])
        curves = base.encode(x=step, y=y)
        points = curves.mark_point(filled=True, opacity=1).encode(
            shape=shape,
            tooltip=[OF, alt.Tooltip("step:Q", title="Step"), alt.Tooltip("loss:Q", title="Loss")],
        )
        strips = base.mark_rect().encode(
            x=step,
            x2="start:Q",
            y=alt.Y("series:N", axis=None).scale(
                domain=list(self.series), range=[top + 10, bottom]
            ),
            opacity=alt.Opacity("share:Q", legend=None).scale(domain=[0, 1], range=[0, 1]),
        )
        chart = alt.layer(curves.mark_line() + points, strips).resolve_scale(y="independent")
        return chart.properties(width=340, height=bottom)


@dataclass(frozen=True)
class Histogram(FixedAxes):
    """Stacked counts. Rows have series, value, and the bin's edges low and high."""

    x_title: str
    series: Sequence[str]
    is_logarithmic: bool = False

    def draw(self, data: Any, view: View) -> Any:
        scale = alt.Scale(type="log" if self.is_logarithmic else "linear", zero=False, nice=False)
        colours = alt.Scale(domain=list(self.series), range=[COLOURS[0], COLOURS[-1]])
        return (
            alt.Chart(data)
            .transform_stack(
                ["bottom", "top"],
                stack="value",
                groupby=["low"],
                sort=[alt.SortField("series", "descending")],
            )
            .mark_rect()
            .encode(
                x=alt.X("low:Q", title=self.x_title, scale=scale).axis(grid=False, tickCount=6),
                x2="high:Q",
                y=alt.Y("bottom:Q", title="Texts"),
                y2="top:Q",
                color=alt.Color("series:N", scale=colours, title=None),
                tooltip=[OF, *interval_tooltip("Texts", "~r")],
            )
            .properties(width=340, height=220)
        )


@dataclass(frozen=True)
class Intervals(FixedAxes):
    """Values about a line at `reference`. Rows have name, series, value, low and high.

    A point is hollow if its row has a `significant` of 0.
    """

    x_title: str
    names: Sequence[str]
    series: Sequence[str]
    reference: float = 0
    format: str = "~g"

    def draw(self, data: Any, view: View) -> Any:
        colour, shape = by_series("series", self.series, self.series)
        base = alt.Chart(data).encode(
            y=alt.Y("name:N", title=None, scale=in_order(self.names)).axis(
                **domain_labels(self.names)
            ),
            yOffset=offset_of(self.series),
            color=colour,
        )
        bars = base.mark_rule(strokeWidth=1.8).encode(
            x=alt.X("low:Q", title=self.x_title)
            .axis(tickCount=6, format=self.format)
            .scale(zero=not self.reference, padding=8, nice=False),
            x2="high:Q",
        )
        digits = digits_of(self.format)
        points = base.mark_point(filled=True, size=45, opacity=1).encode(
            x="value:Q", shape=shape, tooltip=[NAME, OF, *interval_tooltip(self.x_title, digits)]
        )
        hollow = points.mark_point(size=45, opacity=1, fill="white", aria=False)
        hollow = hollow.transform_filter("datum.significant === 0")
        line = alt.Chart(data).mark_rule(color="#555").encode(x=alt.datum(self.reference))
        height = len(self.names) * ((14 if len(self.names) < 9 else 6) + 9 * len(self.series))
        return alt.layer(line, bars, points, hollow).properties(width=340, height=max(50, height))


@dataclass(frozen=True)
class Bars(FixedAxes):
    """Rows have name, series and value. With `is_grouped`, a name has a bar for each series."""

    x_title: str
    names: Sequence[str]
    series: Sequence[str]
    is_grouped: bool = False
    format: str = "~g"

    def draw(self, data: Any, view: View) -> Any:
        offset = {"yOffset": offset_of(self.series)}
        digits = digits_of(self.format)
        colour, _ = by_series("series", self.series, self.series)
        step = 4 + 12 * len(self.series) if self.is_grouped else 15
        return (
            alt.Chart(data)
            .mark_bar()
            .encode(
                # Vega-Lite would order a stack as `sort` does.
                x=alt.X("value:Q", title=self.x_title, stack=None).axis(
                    tickCount=5, format=self.format
                ),
                y=alt.Y("name:N", title=None, scale=in_order(self.names)).axis(
                    **labels_of(self.names, BAR_LABEL)
                ),
                color=colour.legend(title=None, columns=1, **labels_of(self.series, LEGEND_LABEL)),
                tooltip=[NAME, OF, alt.Tooltip("value:Q", title=self.x_title, format=digits)],
                **(offset if self.is_grouped else {}),
            )
            .properties(width=340, height=len(self.names) * step)
        )


@dataclass(frozen=True)
class ShiftSeries(FixedAxes):
    """Shifts in the order of `names`. Rows have series, reference, name, value, low, high and
    significant."""

    names: Sequence[str]
    series: Sequence[str]

    def draw(self, data: Any, view: View) -> Any:
        x = alt.X("name:N", title=None, scale=in_order(self.names))
        base = alt.Chart(data).encode(
            x=x.axis(labelAngle=-45, labelOverlap="greedy", **domain_labels(self.names)),
            y=alt.Y("value:Q", title="Shift").axis(format="~r", tickCount=6),
            color=by_series("series", self.series, self.series)[0],
        )
        points = base.encode(tooltip=_OF_A_SHIFT)
        return alt.layer(
            base.mark_rule().encode(y="low:Q", y2="high:Q"),
            base.mark_line(strokeWidth=1.2),
            points.mark_point(size=45, opacity=1, fill="white"),
            points.mark_circle(size=45, opacity=1).transform_filter("datum.significant"),
        ).properties(width=560, height=220)


@dataclass(frozen=True)
class Heatmap(FixedAxes):
    """Shifts between all `names`. Rows are as in `ShiftSeries`, with each pair both ways round."""

    names: Sequence[str]
    is_all_noise: bool = False

    def draw(self, data: Any, view: View) -> Any:
        scale, labels = in_order(self.names), domain_labels(self.names)
        base = alt.Chart(data).encode(
            x=alt.X("reference:N", title=None, scale=scale).axis(labelAngle=-45, **labels),
            y=alt.Y("name:N", title=None, scale=scale).axis(**labels),
            tooltip=_OF_A_SHIFT,
        )
        colour = alt.Color("value:Q", title="Shift", scale=FROM_ZERO)
        side = min(520, 44 * len(self.names))
        layers = [base.mark_rect(color=NOISE).transform_filter("!datum.significant")]
        if not self.is_all_noise:
            shown = base.mark_rect().transform_filter("datum.significant")
            layers.append(shown.encode(color=colour.legend(format="~r", orient="right")))
        return alt.layer(*layers).properties(width=side, height=side)


class Chart(Protocol):
    """A frozen dataclass of what is the same for any rows, so that panels can share it."""

    def views(self) -> list[View]: ...

    def draw(self, data: Any, view: View) -> Any: ...
