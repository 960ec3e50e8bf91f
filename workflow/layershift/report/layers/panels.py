"""The charts of each measure by layer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from layershift.report.evidence import Evidence
from layershift.report.render.by_layer import LayerMap, Lines, Scatter
from layershift.report.render.charts import MOST_LINES, Chart
from layershift.report.render.layout import Panel
from layershift.report.wording import MEASURES, listing, quoted

# Raw measures stand next to their scale-free kin.
_ORDER = [
    "variance_share",
    "a_distance",
    "coral",
    "coral_relative",
    "cmd",
    "cmd_unscaled",
    "mk_mmd",
]
BAND = "Band: one standard deviation over splits."
FLOOR = "Dashed: noise floor."
_SCALE = "The root of the mean variance per dimension. CORAL grows with its fourth power."
_BOUNDED = ("nmi", "a_distance")  # these have no use for a log scale


def shown_measures(evidence: Evidence) -> list[str]:
    order = list(dict.fromkeys([*_ORDER, *MEASURES]))
    return sorted(evidence.study.measures, key=order.index) if evidence.compared else []


def measure_panel(evidence: Evidence, measure: str, domain: str, models: Sequence[str]) -> Panel:
    """The mean over splits with one standard deviation either side, and the noise floor."""
    parts = []
    for model in models:
        for pooling in evidence.poolings(model):
            floor = evidence.floor(model, pooling, domain, measure)
            means = np.nan if floor is None else floor.to_numpy().mean(axis=0)
            curves = evidence.curves(model, pooling, domain, measure)
            keys = {"series": model, "model": model, "pooling": pooling}
            parts.append(spread(evidence, model, curves, **keys, floor=means))
    rows, (title, meaning) = pd.concat(parts) if parts[1:] else parts[0], MEASURES[measure]
    has_floor = bool(rows["floor"].notna().any())
    note = meaning + (f" {BAND}" if evidence.study.sample.splits > 1 else "")
    note += f" {FLOOR}" if has_floor else ""
    floor_title = "Noise floor" if has_floor else ""
    chart = Lines(title, models, evidence.models, floor_title, allows_log=measure not in _BOUNDED)
    chart = replace(chart, format="~%") if measure == "variance_share" else chart
    heading = f"{title}: {domain} against {evidence.reference}"
    return Panel(f"{measure}-{domain}", heading, note, chart, rows)


def measure_panels(evidence: Evidence, measure: str) -> list[Panel]:
    single = {d: measure_panel(evidence, measure, d, evidence.models) for d in evidence.compared}
    if len(single) == 1:
        return [_naming_poolings(evidence, panel) for panel in single.values()]
    title = f"{MEASURES[measure][0]} against {evidence.reference}"
    return _shared_and_single(evidence, measure, title, MEASURES[measure][1], single)


def scale_panels(evidence: Evidence) -> list[Panel]:
    single = {domain: _scale_panel(evidence, domain) for domain in evidence.domains}
    return _shared_and_single(evidence, "scale", "Activation scale", _SCALE, single)


def _shared_and_single(
    evidence: Evidence, name: str, title: str, meaning: str, single: dict[str, Panel]
) -> list[Panel]:
    """The domains share each model's chart. Once the reader chooses one, the models share its."""
    first, domains = next(iter(single.values())), list(single)
    assert isinstance(first.chart, Lines)
    parts = [panel.rows for panel in single.values()]
    rows = pd.concat(parts).assign(series=np.repeat(domains, list(map(len, parts))))
    chart: Chart = replace(first.chart, series=domains, palette=domain_palette(evidence))
    note = first.note
    if len(domains) > MOST_LINES:
        chart = LayerMap(
            first.chart.y_title, domains, None, first.chart.allows_log, first.chart.format
        )
        note, rows = meaning, rows[["series", "model", "pooling", "layer", "depth", "value"]]
    shared = [
        Panel(
            f"{name}-domains-{model}",
            f"{title}, in {evidence.title(model)}",
            note,
            chart,
            rows[rows["model"] == model],
            {"model": model, "chosen_domain": ""},
            name,
        )
        for model in evidence.models
    ]
    return shared + [
        replace(
            _naming_poolings(evidence, panel),
            tags={"chosen_domain": evidence.compared if domain == evidence.reference else domain},
            family=name,
        )
        # The chosen domain's chart takes the place of the shared one, and the reference's follows.
        for domain, panel in sorted(single.items(), key=lambda item: item[0] == evidence.reference)
    ]


def _naming_poolings(evidence: Evidence, panel: Panel) -> Panel:
    """For a chart that models with different poolings share."""
    if len(set(evidence.default_pooling.values())) == 1:
        return panel
    named = listing(f"{p} for {quoted(model)}" for model, p in evidence.default_pooling.items())
    return replace(panel, note=f"{panel.note} The default pooling is {named}.")


def domain_palette(evidence: Evidence) -> list[str]:
    return [*evidence.domains[1:], evidence.reference]


def _scale_panel(evidence: Evidence, domain: str) -> Panel:
    rows = evidence.rows("scale", domain=domain).rename(columns={"scale": "value"})
    depth = rows.groupby("model")["layer"].transform(lambda own: evidence.depth(own.name, own))
    rows = rows.assign(series=rows["model"], depth=depth, low=rows["value"], high=rows["value"])
    return Panel(
        f"scale-{domain}",
        f"Activation scale: {domain}",
        _SCALE,
        Lines("Activation scale", evidence.models, evidence.models),
        rows.drop(columns="domain"),
    )


def pca_panel(evidence: Evidence, model: str, pooling: str, domain: str) -> Panel:
    rows = evidence.rows("projection", model=model, pooling=pooling, domain=domain)
    # Each layer is centred and scaled to fill its panel, by one factor for both axes.
    points = rows.groupby("layer")[["x", "y"]]
    centred = rows[["x", "y"]] - (points.transform("max") + points.transform("min")) / 2
    extent = centred.abs().max(axis=1).groupby(rows["layer"]).transform("max")
    scaled = (100 * centred.div(extent, axis=0)).fillna(0).round().astype(int)
    shares = [f"{share:.0%}" if share else "one point" for share in rows["explained"]]
    panel = [f"Layer {layer} · {share}" for layer, share in zip(rows["layer"], shares, strict=True)]
    rows = rows[["layer", "of", "row"]].assign(panel=panel, **scaled)
    return Panel(
        f"pca-{model}-{pooling}-{domain}",
        f"PCA of {evidence.title(model, pooling)}: {domain} and {evidence.reference}",
        "Fitted per layer on the first split. The percentage is the variance that the panel shows.",
        Scatter([evidence.reference, domain]),
        rows.sort_values(["layer", "row"]),  # so that neither domain is drawn over the other
        {"only_domain": domain, "only_model": model, "only_pooling": pooling},
        "pca",
    )


def spread(evidence: Evidence, model: str, curves: pd.DataFrame, /, **columns: Any) -> pd.DataFrame:
    """From [repeats, layers] to the rows of a line chart, with these further `columns`."""
    values, layers = curves.to_numpy(dtype=float), curves.columns.to_numpy(dtype=int)
    mean, deviation = values.mean(axis=0), values.std(axis=0, ddof=1) if values[1:].size else 0
    # The band stays within what was seen: an NMI of 1.1 would only puzzle.
    low, high = values.min(axis=0), values.max(axis=0)
    bounds = {"low": np.fmax(mean - deviation, low), "high": np.fmin(mean + deviation, high)}
    depth = evidence.depth(model, layers)
    return pd.DataFrame({"layer": layers, "depth": depth, "value": mean, **bounds, **columns})
