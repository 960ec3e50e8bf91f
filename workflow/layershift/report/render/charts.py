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

FACET_SIZE, FACET_GAP = 132, 10
MOST_LINES = 6  # more series than these cannot be told apart by colour
NOISE = "#e4e4e4"
_WHOLE = "datum.value % 1 ? '' : datum.value"  # Vega puts ticks between two or three layers

CONFIG: dict[str, Any] = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "view": {"stroke": None},
    "axis": {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": 400, "gridColor": "#eee"},
    "legend": {"orient": "top", "labelFontSize": 12, "symbolOpacity": 1},
    "header": {"labelFontSize": 11, "labelPadding": 3},
    "title": {"anchor": "start", "fontSize": 14, "subtitleColor": "#555", "subtitleFontSize": 11},
}


def interval_tooltip(title: str, digits: str) -> list[Any]:
    titles = {"value": title, "low": "From", "high": "To"}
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
_FROM_ZERO = alt.Scale(scheme="blues", zero=True)


class View(NamedTuple):
    """What a reader can change about the axes."""

    log: bool = False
    relative_depth: bool = False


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
        logs = (False, True) if self.allows_log else (False,)
        return [View(log, relative) for log in logs for relative in (False, True)]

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
    """A heatmap of `series` by layer. Rows have series, layer, value and perhaps significant."""

    title: str
    series: Sequence[str]
    decimals: int | None = None  # of each cell's value, if the cells are labelled
    allows_log: bool = False
    format: str = ""
    is_all_noise: bool = False  # then a legend would have no values to span

    def views(self) -> list[View]:
        return [View(), View(log=True)] if self.allows_log else [View()]

    def draw(self, data: Any, view: View) -> Any:
        y = alt.Y("series:N", title=None, scale=in_order(self.series))
        base = alt.Chart(data).encode(
            x=alt.X("layer:O", title="Layer").axis(labelAngle=0, labelOverlap="parity"),
            y=y.axis(labelOverlap="greedy", **domain_labels(self.series)),
            tooltip=[
                OF,
                alt.Tooltip("layer:O", title="Layer"),
                alt.Tooltip("value:Q", title=self.title, format=digits_of(self.format)),
            ],
        )
        is_shown = "datum.significant !== 0" + (" && datum.value > 0" if view.log else "")
        scale = alt.Scale(scheme="blues", type="log") if view.log else _FROM_ZERO
        colour = alt.Color("value:Q", title=self.title, scale=scale).legend(
            format=self.format or "~g",
            gradientLength=150,
            gradientThickness=9,
            titleOrient="left",
            tickCount=3,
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
class Scatter:
    """A panel of points per layer. Rows have panel, layer, of, and x and y within ±100."""

    series: Sequence[str]

    def views(self) -> list[View]:
        return [View()]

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


@dataclass(frozen=True)
class Training:
    """Dev losses over a strip per objective. Rows: series, step, loss, value, start, share."""

    series: Sequence[str]

    def views(self) -> list[View]:
        return [View()]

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
class Histogram:
    """Stacked counts. Rows have series, value, and the bin's edges low and high."""

    x_title: str
    series: Sequence[str]
    is_logarithmic: bool = False

    def views(self) -> list[View]:
        return [View()]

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
class Intervals:
    """Values about a line at `reference`. Rows have name, series, value, low and high."""

    x_title: str
    names: Sequence[str]
    series: Sequence[str]
    reference: float = 0
    format: str = "~g"

    def views(self) -> list[View]:
        return [View()]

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
        line = alt.Chart(data).mark_rule(color="#555").encode(x=alt.datum(self.reference))
        height = len(self.names) * ((14 if len(self.names) < 9 else 6) + 9 * len(self.series))
        return alt.layer(line, bars, points).properties(width=340, height=max(50, height))


@dataclass(frozen=True)
class Bars:
    """Rows have name, series and value. With `is_grouped`, a name has a bar for each series."""

    x_title: str
    names: Sequence[str]
    series: Sequence[str]
    is_grouped: bool = False
    format: str = "~g"

    def views(self) -> list[View]:
        return [View()]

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
class Timeline:
    """Shifts in the order of `names`. Rows have series, reference, name, value, low, high and
    significant."""

    names: Sequence[str]
    series: Sequence[str]

    def views(self) -> list[View]:
        return [View()]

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
class Heatmap:
    """Shifts between all `names`. Rows are as for a timeline, with each pair both ways round."""

    names: Sequence[str]
    is_all_noise: bool = False

    def views(self) -> list[View]:
        return [View()]

    def draw(self, data: Any, view: View) -> Any:
        scale, labels = in_order(self.names), domain_labels(self.names)
        base = alt.Chart(data).encode(
            x=alt.X("reference:N", title=None, scale=scale).axis(labelAngle=-45, **labels),
            y=alt.Y("name:N", title=None, scale=scale).axis(**labels),
            tooltip=_OF_A_SHIFT,
        )
        colour = alt.Color("value:Q", title="Shift", scale=_FROM_ZERO)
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
