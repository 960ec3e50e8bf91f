"""For each probe, the model and layer to use, and what speaks against trusting that."""

from collections.abc import Iterator

import pandas as pd

from layershift.config import Probe
from layershift.report import anchors
from layershift.report.evidence import Evidence
from layershift.report.wording import METRICS, Finding, brief, layers_named, listing, quoted

_MIN_TARGETS = 100
_MUCH_OVERLAP = 0.05
_BASELINES = ["majority", "word_majority", "tfidf"]
_GOLD_SPANS = (
    "The probe is given the true spans and only names their type, so a tagger that has to find "
    "them can score far lower."
)


def probe_findings(evidence: Evidence) -> Iterator[Finding]:
    for probe in evidence.probes:
        dev, model = _dev_curves(evidence, probe), best_model(evidence, probe)
        layer = evidence.chosen_layer(probe.name, model)
        scores = [evidence.probe_curve(probe.name, model, t.name).loc[layer] for t in probe.test]
        template = "{value:.1%} on “{dataset}” ({low:.1%} to {high:.1%})"
        rivals = list(dev[model].index[dev[model]["tied"]].drop(layer))
        sentences = [
            f"Layer {layer} of {evidence.called(model)} does best on the dev set, and its "
            f"{METRICS[scores[0]['metric']]} is {listing(template.format(**s) for s in scores)}.",
            *_baselines(evidence, probe, model, scores),
            *_doubts(evidence, probe),
            *(
                [f"The dev set cannot tell layer {layer} from {layers_named(rivals)}."]
                if rivals
                else []
            ),
            *_tied_models(dev, model),
            *_hindsight(evidence, probe, list(dev), model, layer),
        ]
        question = f"Which model and layer does the probe {quoted(probe.name)} do best on?"
        finding = brief(question, sentences, anchors.probe(probe.name))
        if probe.task == "ner":
            finding = finding.noting(_GOLD_SPANS)
        yield finding.noting(evidence.gaps_note(model, dev[model].index))


def best_model(evidence: Evidence, probe: Probe) -> str:
    dev = _dev_curves(evidence, probe)
    return max(dev, key=lambda name: dev[name]["value"].max())


def best_baseline(evidence: Evidence, probe: Probe, model: str, score: pd.Series) -> pd.Series:
    """The row of the strongest baseline on the dataset and metric of this score."""
    rows = evidence.rows("probes", probe=probe.name, model=model, **score[["dataset", "metric"]])
    baselines = rows[rows["method"].isin(_BASELINES)].sort_values("value", ascending=False)
    return baselines.reset_index(drop=True).reindex([0]).iloc[0]  # all NaN if there is none


def _dev_curves(evidence: Evidence, probe: Probe) -> dict[str, pd.DataFrame]:
    models = evidence.study.models_of(probe)
    models = [model for model in models if model in evidence.trained_models] or models
    return {model: evidence.probe_curve(probe.name, model, "dev") for model in models}


def _tied_models(dev: dict[str, pd.DataFrame], model: str) -> Iterator[str]:
    reach = dev[model][dev[model]["best"]]["low"].iloc[0]
    if close := [name for name, c in dev.items() if name != model and c["value"].max() >= reach]:
        yield f"The dev set cannot tell this model from {listing(map(quoted, close))}."


def _baselines(
    evidence: Evidence, probe: Probe, model: str, scores: list[pd.Series]
) -> Iterator[str]:
    for score in scores:
        best = best_baseline(evidence, probe, model, score)["value"]
        if best >= score["low"]:
            yield f"On {quoted(score['dataset'])} it is not clearly above a baseline ({best:.1%})."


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
            yield (
                f"In hindsight, layer {peak.name} of {evidence.called(top)} does better on "
                f"{quoted(test.name)} ({peak['value']:.1%})."
            )


def _doubts(evidence: Evidence, probe: Probe) -> Iterator[str]:
    if evidence.is_model_labelled([probe.train, *probe.test]):
        yield "The data is model-written and model-labelled."
    data = evidence.rows("probe_data", probe=probe.name)
    sizes = data.drop_duplicates("dataset").set_index("dataset")
    if (smallest := sizes["size"].min()) < _MIN_TARGETS:
        yield (
            f"With {smallest} targets in {quoted(sizes['size'].idxmin())}, the sample is too small "
            "to tell close layers apart."
        )
    for name, share in (sizes["also_in_train"] / sizes["sentences"]).items():
        if share > _MUCH_OVERLAP:
            yield f"{share:.0%} of {quoted(name)} is in the training set too, which flatters it."
    unseen = data[data["status"] == "unseen"].groupby("dataset")["targets"].sum()
    for name, share in (unseen / sizes["size"]).items():
        if share > _MUCH_OVERLAP:
            yield f"{share:.0%} of the targets in {quoted(name)} have labels that training lacks."
