"""Which numbers go into which chart."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from layershift.config import Probe
from layershift.report.charts import MOST_LINES, Chart, LayerMap, Lines, Scatter
from layershift.report.evidence import Evidence
from layershift.report.wording import BASELINES, MEASURES, METRICS, is_percentage, listing, quoted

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
_DRAWN_BASELINES = ["word_majority", "tfidf"]
_SCALE = "The root of the mean variance per dimension. CORAL grows with its fourth power."
_BOUNDED = ("nmi", "a_distance")  # these have no use for a log scale

# Under which of the reader's choices something is shown; choices.js says what each key means.
Tags = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True)
class Panel:
    """One chart with its data."""

    name: str
    title: str
    note: str
    chart: Chart
    rows: pd.DataFrame
    tags: Tags = field(default_factory=dict)


def shown_measures(evidence: Evidence) -> list[str]:
    order = list(dict.fromkeys([*_ORDER, *MEASURES]))
    return sorted(evidence.study.measures, key=order.index) if evidence.compared else []


def measure_panel(evidence: Evidence, measure: str, domain: str, models: Sequence[str]) -> Panel:
    """The mean over splits with one standard deviation either side, and the noise floor."""
    parts = []
    for model in models:
        for pooling in evidence.poolings(model):
            floor = evidence.floor(model, pooling, domain, measure)
            parts.append(
                spread(evidence, model, evidence.curves(model, pooling, domain, measure)).assign(
                    series=model,
                    model=model,
                    pooling=pooling,
                    floor=np.nan if floor is None else floor.mean().to_numpy(),
                )
            )
    rows, (title, meaning) = pd.concat(parts), MEASURES[measure]
    has_floor = bool(rows["floor"].notna().any())
    note = meaning + (f" {BAND}" if evidence.study.sample.splits > 1 else "")
    note += " Dashed: noise floor." if has_floor else ""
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
    rows = pd.concat(panel.rows.assign(series=domain) for domain, panel in single.items())
    chart: Chart = replace(first.chart, series=domains, palette=domain_palette(evidence))
    note = first.note
    if len(domains) > MOST_LINES:
        chart = LayerMap(
            first.chart.y_title, domains, None, first.chart.allows_log, first.chart.format
        )
        note, rows = meaning, rows[["series", "model", "pooling", "layer", "value"]]
    shared = [
        Panel(
            f"{name}-domains-{model}",
            f"{title}, in {evidence.title(model)}",
            note,
            chart,
            rows[rows["model"] == model],
            {"model": model, "chosen_domain": ""},
        )
        for model in evidence.models
    ]
    return shared + [
        replace(
            _naming_poolings(evidence, panel),
            tags={"chosen_domain": evidence.compared if domain == evidence.reference else domain},
        )
        for domain, panel in single.items()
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
    )


def probe_panel(evidence: Evidence, probe: Probe, model: str) -> Panel:
    tests, parts = [test.name for test in probe.test], []
    for test in tests:
        curve = evidence.probe_curve(probe.name, model, test).reset_index()
        metric = curve["metric"].iloc[0]
        scores = evidence.rows("probes", probe=probe.name, model=model, dataset=test, metric=metric)
        baseline = scores[scores["method"].isin(_DRAWN_BASELINES)].iloc[0]
        curve = curve[["layer", "value", "low", "high"]]
        depth = evidence.depth(model, curve["layer"])
        parts.append(curve.assign(series=test, depth=depth, floor=baseline["value"]))
    name = BASELINES[baseline["method"]]
    return Panel(
        f"probe-{probe.name}-{model}",
        f"The probe {probe.name} on {evidence.title(model)}",
        f"Band: 95% bootstrap interval. Dashed: {name}.",
        _score_lines(metric, tests, tests, name),
        pd.concat(parts),
        {"model": model},
    )


def probe_detail_panels(evidence: Evidence, probe: Probe, model: str) -> Iterator[Panel]:
    """The controls that were asked for, and for coreference the paper's micro F1."""
    datasets = [*(test.name for test in probe.test), "train"]
    scores = evidence.rows("probes", probe=probe.name, model=model, label="")
    scores = scores[scores["layer"].notna() & scores["dataset"].isin(datasets)]
    metrics = ["selectivity", "compression", "mix_weight"]
    if probe.task == "coref":
        metrics.insert(0, "micro_f1")
    for metric in metrics:
        parts = {
            dataset: spread(
                evidence, model, own.pivot(index="seed", columns="layer", values="value")
            )
            for dataset, own in scores[scores["metric"] == metric].groupby("dataset", sort=False)
        }
        if parts:
            yield Panel(
                f"probe-{probe.name}-{model}-{metric}",
                f"The probe {probe.name} on {evidence.title(model)}: {METRICS[metric]}",
                "Band: one standard deviation over seeds.",
                _score_lines(metric, list(parts), datasets),
                pd.concat(rows.assign(series=dataset) for dataset, rows in parts.items()),
                {"model": model},
            )


def _score_lines(metric: str, series: list[str], palette: list[str], floor: str = "") -> Lines:
    format = "~%" if is_percentage(metric) else ""
    return Lines(METRICS[metric], series, palette, floor, False, False, format)


def spread(evidence: Evidence, model: str, curves: pd.DataFrame) -> pd.DataFrame:
    """From [repeats, layers] to the rows of a line chart."""
    mean, deviation = curves.mean().to_numpy(), curves.std().to_numpy()
    layers = curves.columns.to_numpy(dtype=int)
    # The band stays within what was seen: an NMI of 1.1 would only puzzle.
    low, high = curves.min().to_numpy(), curves.max().to_numpy()
    bounds = {"low": np.fmax(mean - deviation, low), "high": np.fmin(mean + deviation, high)}
    depth = evidence.depth(model, layers)
    return pd.DataFrame({"layer": layers, "depth": depth, "value": mean, **bounds})
