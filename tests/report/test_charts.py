"""Every kind of chart draws any name, and keeps different names apart."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

import layershift
from layershift.report.render import by_layer, charts
from layershift.report.render.chart_names import short_names
from layershift.report.render.figure_files import as_svg
from layershift.report.render.layout import Panel

KEYWORDS = ["toString", "constructor", "__proto__", "if", 'it\'s "so" \\']
REGIONS = [f"Customer support, region {name} (tickets)" for name in ("West", "East", "Alps")]


def texts_in(*panels):
    return re.findall(r">([^<>]+)</text>", as_svg(list(panels)).replace("&quot;", '"'))


def drawn(chart, names):
    numbers = dict.fromkeys(("layer", "depth", "x", "y", "step", "start", "share", "loss"), 1)
    numbers |= {"value": 0.3, "low": 0.2, "high": 0.4, "significant": 1, "panel": "Layer 1"}
    rows = [
        numbers | {"name": name} | dict.fromkeys(("series", "reference", "of"), other)
        for name, other in itertools.product(sorted(names), repeat=2)
    ]
    return texts_in(Panel("chart", "", "", chart, pd.DataFrame(rows)))


def with_names_on_an_axis(names):
    return [
        by_layer.LayerMap("", names),
        charts.Intervals("", names, names),
        charts.Bars("", names, names),
        charts.Bars("", names, names, is_grouped=True),
        charts.ShiftSeries(names, names),
        charts.Heatmap(names),
    ]


@pytest.mark.parametrize("names", [KEYWORDS, [*KEYWORDS, "long " * 20]])
def test_names_that_mean_something_in_javascript_are_drawn_in_their_order(names):
    others = [by_layer.Lines("", names, names), by_layer.Scatter(names), charts.Training(names)]
    for chart in with_names_on_an_axis(names):
        assert [text for text in drawn(chart, names) if text in KEYWORDS][:5] == KEYWORDS, chart
    for chart in others:
        assert set(drawn(chart, names)) >= set(KEYWORDS), chart


def test_long_names_that_start_alike_get_labels_that_differ():
    for chart in with_names_on_an_axis(REGIONS):
        labels = [text for text in drawn(chart, REGIONS) if "…" in text and len(text) <= 32]
        assert all(region in str(labels) for region in ("West", "East", "Alps")), chart


@pytest.mark.parametrize(
    "names",
    [
        [*REGIONS, "Sales"],
        [*REGIONS, *(name.replace("support", "service") for name in REGIONS)],
        [f"{'x' * 30}{a}{'y' * 30}{b}" for a in "12" for b in "12"],
    ],
)
def test_short_names_stay_distinct(names):
    assert len(set(short_names(names, 24))) == len(names)


def shifted_by(offset, count=100, **settings):
    x, y, z = np.random.default_rng(0).normal(size=(3, 3, count, 4))
    vectors = {"old": x, "new": y + offset, "same": z}
    return layershift.analyse(vectors, measures=[], **settings)


@pytest.mark.parametrize(("offset", "start"), [(0, "No. "), (1, "Yes, ")])
def test_a_heatmap_has_a_legend_only_if_something_has_shifted(offset, start):
    results = shifted_by(offset, pairs="all")
    assert results.findings[0].answer.startswith(start)
    for name in ("shift-by-layer", "shift"):
        texts = texts_in(results._panels[name])
        assert "NaN" not in texts and ("Shift" in texts) == bool(offset)


@pytest.mark.parametrize(("offset", "label"), [(0.15, r"0\.00[1-9]"), (1, r"0\.[1-9]\d")])
def test_a_significant_shift_is_not_labelled_zero(offset, label):
    texts = texts_in(shifted_by(offset, count=1000)._panels["shift-by-layer"])
    assert sum(bool(re.fullmatch(label, text)) for text in texts) >= 2 and "0.00" not in texts
