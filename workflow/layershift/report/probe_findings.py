"""For each probe, the model and layer to use, and what speaks against trusting that."""

from collections.abc import Iterator

import pandas as pd

from layershift.config import Probe
from layershift.report.evidence import Evidence
from layershift.report.wording import METRICS, Finding, layers_named, listing

_MIN_TARGETS = 100
_MUCH_OVERLAP = 0.05


def probe_findings(evidence: Evidence) -> Iterator[Finding]:
    for probe in evidence.probes:
        models = evidence.study.models_of(probe)
        models = [model for model in models if model in evidence.trained_models] or models
        dev = {model: evidence.probe_curve(probe.name, model, "dev") for model in models}
        model = max(models, key=lambda name: dev[name]["value"].max())
        layer = evidence.chosen_layer(probe.name, model)
        scores = [evidence.probe_curve(probe.name, model, t.name).loc[layer] for t in probe.test]
        template = "{value:.3f} on {dataset} ({low:.2f}–{high:.2f})"
        rivals = list(dev[model].index[dev[model]["tied"]].drop(layer))
        sentences = [
            f"{model} at layer {layer}, chosen on the dev set: {METRICS[scores[0]['metric']]} "
            f"{listing(template.format(**score) for score in scores)}.",
            *([f"The dev set cannot tell it from {layers_named(rivals)}."] if rivals else []),
            *_tied_models(dev, model),
            *_baselines(evidence, probe, model, scores),
            *_hindsight(evidence, probe, models, model, layer),
            *_doubts(evidence, probe),
        ]
        question = f"Which model and layer carry {probe.name} best?"
        yield Finding(question, " ".join(sentences), f"probe-{probe.name}")


def _tied_models(dev: dict[str, pd.DataFrame], model: str) -> Iterator[str]:
    reach = dev[model][dev[model]["best"]]["low"].iloc[0]
    if close := [name for name, c in dev.items() if name != model and c["value"].max() >= reach]:
        yield f"Within its interval on dev: {listing(close)}."


def _baselines(
    evidence: Evidence, probe: Probe, model: str, scores: list[pd.Series]
) -> Iterator[str]:
    for score in scores:
        rows = evidence.rows(
            "probes", probe=probe.name, model=model, **score[["dataset", "metric"]]
        )
        best = rows[rows["method"].isin(["majority", "word_majority", "tfidf"])]["value"].max()
        if best >= score["low"]:
            yield f"On {score['dataset']} it is not clearly above a baseline ({best:.3f})."


def _hindsight(
    evidence: Evidence, probe: Probe, models: list[str], model: str, layer: int
) -> Iterator[str]:
    """Where a test set shows that another layer or model would clearly have done better."""
    for test in probe.test:
        curves = {name: evidence.probe_curve(probe.name, name, test.name) for name in models}
        peaks = {name: curve[curve["best"]].iloc[0] for name, curve in curves.items()}
        top = max(peaks, key=lambda name: peaks[name]["value"])
        peak, chosen = peaks[top], curves[model].loc[layer]
        if not chosen["tied"] if top == model else peak["low"] > chosen["high"]:
            better = f"{top} at layer {peak.name} does better on {test.name}"
            yield f"In hindsight, {better} ({peak['value']:.3f})."


def _doubts(evidence: Evidence, probe: Probe) -> Iterator[str]:
    data = evidence.rows("probe_data", probe=probe.name)
    sizes = data.drop_duplicates("dataset").set_index("dataset")
    if (smallest := sizes["size"].min()) < _MIN_TARGETS:
        yield (
            f"With {smallest} targets in {sizes['size'].idxmin()}, the sample is too small to "
            "tell close layers apart."
        )
    for name, share in (sizes["also_in_train"] / sizes["sentences"]).items():
        if share > _MUCH_OVERLAP:
            yield f"{share:.0%} of {name} is in the training set too, which flatters its score."
    unseen = data[data["status"] == "unseen"].groupby("dataset")["targets"].sum()
    for name, share in (unseen / sizes["size"]).items():
        if share > _MUCH_OVERLAP:
            yield f"{share:.0%} of the targets in {name} have labels that training never saw."
    if evidence.is_model_labelled([probe.train, *probe.test]):
        yield "The data is model-written and model-labelled."
