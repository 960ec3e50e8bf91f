"""The chart of accuracy against the share of predictions that are accepted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt

from layershift.report.render.chart_names import by_series
from layershift.report.render.charts import OF, FixedAxes, View


@dataclass(frozen=True)
class ReviewCurve(FixedAxes):
    """Rows have series, share, threshold, value and perhaps low. `chosen` is a share to mark."""

    series: Sequence[str]
    target: float
    chosen: float | None

    def draw(self, data: Any, view: View) -> Any:
        colour, shape = by_series("series", self.series, self.series)
        x = alt.X("share:Q", title="Share of the predictions accepted").scale(domain=[0, 1])
        y = (
            alt.Y("value:Q", title="Their accuracy")
            .scale(zero=False)
            .axis(format="~%", tickCount=6)
        )
        base = alt.Chart(data).encode(
            x=x.axis(format="%", grid=False, tickCount=5), y=y, color=colour
        )
        # A bound from a handful of labels would stretch the axis down to 0.
        band = (
            base.transform_joinaggregate(least="min(value)")
            .transform_filter("isValid(datum.low)")
            .transform_calculate(floor=f"max(datum.low, min(datum.least, {self.target}) - 0.1)")
        )
        tooltip = [
            OF,
            alt.Tooltip("share:Q", title="Accepted", format=".1%"),
            alt.Tooltip("value:Q", title="Accuracy", format=".1%"),
            alt.Tooltip("threshold:Q", title="Threshold", format=".3~g"),
        ]
        line = alt.Chart(data).transform_aggregate(rows="count()").mark_rule(color="#555")
        layers = [
            band.mark_area(opacity=0.18).encode(y2="floor:Q"),
            line.encode(y=alt.datum(self.target)),
            *([] if self.chosen is None else [line.encode(x=alt.datum(self.chosen))]),
            base.mark_line(strokeWidth=1.8),
            base.mark_point(filled=True, size=16, opacity=1).encode(shape=shape, tooltip=tooltip),
        ]
        return alt.layer(*layers).properties(width=340, height=220)
