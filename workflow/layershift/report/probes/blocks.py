"""The charts of probes, and their places on the page."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from layershift.config import Probe
from layershift.report import anchors
from layershift.report.evidence import Evidence
from layershift.report.layers.panels import spread
from layershift.report.probes.findings import best_baseline, best_model
from layershift.report.probes.listings import best_layers, losing_labels, probe_data
from layershift.report.render.by_layer import Lines
from layershift.report.render.layout import Block, Link, Panel
from layershift.report.wording import BASELINES, METRICS, is_percentage, listing, quoted


def probe_panel(evidence: Evidence, probe: Probe, model: str) -> Panel:
    """Each test set above its best baseline, and the dev set, on which the layer is chosen."""
    datasets, parts, methods = [*(test.name for test in probe.test), "dev"], [], []
    for name in datasets:
        curve = evidence.probe_curve(probe.name, model, name).reset_index()
        metric, rows = curve["metric"].iloc[0], curve[["layer", "value", "low", "high"]]
        rows = rows.assign(series=name, depth=evidence.depth(model, rows["layer"]))
        if name == "dev":  # a band would only crowd those of the test sets
            parts.append(rows.assign(low=np.nan, high=np.nan))
        else:
            baseline = best_baseline(evidence, probe, model, curve.iloc[0])
            parts.append(rows.assign(floor=baseline["value"]))
            methods.append(BASELINES[baseline["method"]])
    return Panel(
        f"probe-{probe.name}-{model}",
        f"The probe {probe.name} on {evidence.title(model)}",
        "Band: 95% bootstrap interval. Dashed: each test set's best baseline "
        f"({' or '.join(dict.fromkeys(methods))}).",
        _score_lines(metric, datasets, datasets, "Best baseline"),
        pd.concat(parts),
        {"model": model},
        f"probe-{probe.name}",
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
                f"probe-{probe.name}-{metric}",
            )


def _score_lines(metric: str, series: list[str], palette: list[str], floor: str = "") -> Lines:
    format = "~%" if is_percentage(metric) else ""
    return Lines(METRICS[metric], series, palette, floor, False, False, format)


def probe_detail_blocks(evidence: Evidence) -> Iterator[Block]:
    note = (
        "The probe is trained on its source domain alone, so a lower score elsewhere may also come "
        "from other labelling habits. It has test sets of its own, so the choices of domain and "
        "pooling do not apply."
    )
    for probe in evidence.probes:
        models = evidence.study.models_of(probe)
        charts = [probe_panel(evidence, probe, model) for model in models]
        charts += [p for m in models for p in probe_detail_panels(evidence, probe, m)]
        tables = (best_layers, losing_labels, probe_data)
        corpora = {"train": probe.train.corpus} | {test.name: test.corpus for test in probe.test}
        yield Block(
            f"The probe {quoted(probe.name)}",
            f"probing-{probe.name}",
            [note, *evidence.caveats(corpora)],
            charts,
            [table(evidence, probe) for table in tables],
            tags={"model": models},
            absent=f"This probe was run only on {listing(models)}, not on the chosen model.",
        )


def probe_blocks(evidence: Evidence) -> Iterator[Block]:
    for probe in evidence.probes:
        yield Block(
            anchor=anchors.probe(probe.name),
            panels=[probe_panel(evidence, probe, best_model(evidence, probe))],
            link=Link(
                "Every model, the baselines and the labels", f"probing-{probe.name}", {"model": ""}
            ),
            is_key=True,
        )
