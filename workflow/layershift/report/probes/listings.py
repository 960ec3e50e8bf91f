"""The tables of a probe: its best layers, its labels and its data."""

from collections.abc import Iterator

import pandas as pd

from layershift.config import Probe
from layershift.report.evidence import Evidence
from layershift.report.render.layout import Listing, Row, listing_of
from layershift.report.wording import BASELINES, METRICS, layer_ranges

_MIN_TARGETS_PER_LABEL = 10
_LABELS_LISTED = 5
_MOST_LABELS = 20
_COREFERENCE = {"1": "coreferent", "0": "not coreferent"}


def best_layers(evidence: Evidence, probe: Probe) -> Listing:
    rows = []
    for model in evidence.study.models_of(probe):
        for test in probe.test:
            curve = evidence.probe_curve(probe.name, model, test.name)
            best = curve[curve["best"]].iloc[0]
            keys = {
                "probe": probe.name,
                "model": model,
                "dataset": test.name,
                "metric": best["metric"],
            }
            others = evidence.rows("probes", **keys).query("method != 'probe'")
            centre = evidence.rows(
                "probes", probe=probe.name, model=model, metric="centre_of_gravity"
            )
            rows.append(
                {
                    "Model": model,
                    "Test set": test.name,
                    "Best layer": best.name,
                    METRICS[best["metric"]]: "{value:.1%} ({low:.1%} to {high:.1%})".format(**best),
                    "Cannot be told from it": layer_ranges(
                        curve.index[curve["tied"]].drop(best.name)
                    ),
                }
                | {BASELINES[m]: f"{v.mean():.1%}" for m, v in others.groupby("method")["value"]}
                | ({"Centre of gravity": f"{centre['value'].mean():.1f}"} if len(centre) else {})
            )
    return listing_of("Each test set's best layer, in hindsight, beside the baselines.", rows)


def losing_labels(evidence: Evidence, probe: Probe) -> Listing:
    caption = (
        f"The labels whose F1 falls most from {probe.test[0].name}, at the layer chosen on the dev "
        f"set, among those with {_MIN_TARGETS_PER_LABEL} targets or more in both."
    )
    return listing_of(caption, _losses(evidence, probe))


def _losses(evidence: Evidence, probe: Probe) -> Iterator[Row]:
    data = evidence.rows("probe_data", probe=probe.name).query("status != 'dropped'")
    common = data[data["targets"] >= _MIN_TARGETS_PER_LABEL][["dataset", "label"]]
    source = probe.test[0].name
    for model in evidence.study.models_of(probe):
        keys = {
            "probe": probe.name,
            "model": model,
            "layer": evidence.chosen_layer(probe.name, model),
        }
        scores = evidence.rows("probes", **keys, method="probe", metric="f1").merge(common)
        f1 = scores.groupby(["label", "dataset"])["value"].mean().unstack()
        f1 = f1.reindex(columns=[test.name for test in probe.test])
        for test in probe.test[1:]:
            loss = f1[source] - f1[test.name]
            for label, lost in loss[loss > 0].nlargest(_LABELS_LISTED).items():
                yield {
                    "Model": model,
                    "Test set": test.name,
                    "Label": _label(probe, label),
                    f"F1 on {source}": f"{f1.at[label, source]:.0%}",
                    "F1 here": f"{f1.at[label, test.name]:.0%}",
                    "Points lost": f"{100 * lost:.0f}",
                }


def _label(probe: Probe, label: str) -> str:
    return _COREFERENCE.get(label, label) if probe.task == "coref" else label


def probe_data(evidence: Evidence, probe: Probe) -> Listing:
    def counted(rows: pd.DataFrame) -> str:
        listed = [f"{_label(probe, r.label)} ({r.targets:,})" for r in rows.itertuples()]
        if not evidence.study.report.show_texts or len(listed) > _MOST_LABELS:
            return f"{rows['targets'].sum():,}"  # a wrong label column would put texts here
        return ", ".join(listed) or "none"

    return listing_of(
        "A label that training never saw counts as a false negative each time.",
        (
            {
                "Dataset": name,
                "Sentences with targets": f"{labels['sentences'].iloc[0]:,}",
                "Targets": f"{labels['size'].iloc[0]:,}",
                "Sentences also in train": f"{labels['also_in_train'].iloc[0]:,}",
                "Unseen in training": counted(labels[labels["status"] == "unseen"]),
                "Dropped": counted(labels[labels["status"] == "dropped"]),
            }
            for name, labels in evidence.rows("probe_data", probe=probe.name).groupby(
                "dataset", sort=False
            )
        ),
    )
