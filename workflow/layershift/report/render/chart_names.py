"""Names in a chart, which may be any text of the user's: their order, labels and colours."""

import itertools
import json
from collections.abc import Sequence
from typing import Any

import altair as alt

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes repeat the difference.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000", "#999999")
SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right")
_AXIS_LABEL, BAR_LABEL, LEGEND_LABEL = 24, 32, 48  # the most characters


def in_order(names: Sequence[str]) -> alt.Scale:
    """Not by `sort`, which quotes each name in an expression: see `_strings`."""
    return alt.Scale(domain=list(names))


def offset_of(series: Sequence[str]) -> alt.YOffset:
    """The scale decides the order. Without a `sort`, Vega-Lite would make one of the colours."""
    return alt.YOffset("series:N", scale=in_order(series), sort="ascending")


def _strings(texts: Sequence[str]) -> str:
    """For an expression, each after a space: Vega takes "if" or "constructor" for a keyword."""
    return json.dumps([f" {text}" for text in texts])


def labels_of(names: Sequence[str], width: int, prefix: str = "") -> dict[str, Any]:
    """Settings for an axis or a legend, whose own limit would cut off what tells names apart."""
    labels = short_names([name.removeprefix(prefix) for name in names], width)
    if labels == list(names):
        return {"labelLimit": 0}
    label = f"{_strings(labels)}[indexof({_strings(names)}, ' ' + datum.value)]"
    return {"labelLimit": 0, "labelExpr": f"slice({label}, 1)"}


def domain_labels(names: Sequence[str]) -> dict[str, Any]:
    """An axis's labels, less a first word that all have: the name of a source with `split_by`."""
    first, _, _ = names[0].partition("-")
    is_shared = (
        names[1:] and first.isalpha() and all(name.startswith(f"{first}-") for name in names)
    )
    return labels_of(names, _AXIS_LABEL, f"{first}-" if is_shared else "")


def by_series(field: str, series: Sequence[str], palette: Sequence[str]) -> tuple[Any, Any]:
    def scale(choices: Sequence[str]) -> alt.Scale:
        chosen = [choices[palette.index(name) % len(choices)] for name in series]
        return alt.Scale(domain=list(series), range=chosen)

    columns = max(1, 42 // (4 + max(map(len, series))))
    legend = alt.Legend(
        title=None, columns=columns, symbolSize=70, **labels_of(series, LEGEND_LABEL)
    )
    return (
        alt.Color(f"{field}:N", scale=scale(COLOURS), legend=legend),
        alt.Shape(f"{field}:N", scale=scale(SHAPES), legend=legend),
    )


def short_names(names: Sequence[str], width: int) -> list[str]:
    """Cut to the width at the end, or else in the middle. Names that would be alike stay whole.

    >>> short_names(["Support in region East", "Support in region West", "Sales in the East"], 14)
    ['Supp…East', 'Supp…West', 'Sales in the…']
    """

    def cut(text: str) -> str:
        return text if len(text) <= width else f"{text[: width - 1].rstrip()}…"

    def label(name: str) -> str:
        alike = {other for other in names if cut(other) == cut(name)}
        if len(alike) == 1:
            return cut(name)
        shared = next(n for n in itertools.count() if len({o[: n + 1] for o in alike}) > 1)
        head = width // 3
        # From the start of the word that differs, if that leaves room for the difference.
        start = max(name.rfind(" ", 0, shared) + 1, shared - head)
        return cut(f"{name[:head].rstrip()}…{name[start:]}")

    labels = list(map(label, names))
    return [own if labels.count(own) == 1 else n for n, own in zip(names, labels, strict=True)]
