"""Putting each of the paper's claims to the models, domains and measures of a study."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from layershift.config import Source
from layershift.report.evidence import Evidence
from layershift.report.layers.certainty import TOO_SMALL, can_tell, is_noise
from layershift.report.paper import claim_rules as rules
from layershift.tables import Table

Rows = Iterator[dict[str, Any]]

VERDICTS = Table(
    "claims",
    **dict.fromkeys(("claim", "model", "baseline_model", "pooling", "domain", "measure"), str),
    **dict.fromkeys(("alignment", "probe", "verdict", "evidence"), str),
)

# What each claim says, and what a study needs for it.
CLAIMS = {
    "rises_with_depth": ("CORAL and CMD rise with depth; MK-MMD does not clearly", "`domains`"),
    "last_layer_drops": ("Divergence falls at the last layer", "`domains`"),
    "larger_is_lower": ("A larger model's divergence is lower", "a model with `larger_than`"),
    "roberta_is_flat": (
        "RoBERTa varies less across layers than BERT",
        "a RoBERTa and a BERT of one depth",
    ),
    "adapted_is_higher": (
        "An adapted model is at or above its base",
        "a model with `adapted_from`",
    ),
    "distilled_is_higher": (
        "A distilled model is above its teacher",
        "a model with `distilled_from`",
    ),
    "upper_layers_cluster": ("Upper layers cluster by domain more", "`domains`"),
    "probes_peak_together": (
        "A probe peaks at one layer in both domains",
        "a probe with two tests",
    ),
}
_BASELINE_KEY = {
    "larger_is_lower": "larger_than",
    "adapted_is_higher": "adapted_from",
    "distilled_is_higher": "distilled_from",
}
_NEEDS_ALL_LAYERS = "The rule needs all layers of {}."
_A_DISTANCE_CEILING = 1.8
_PAPERS_PEAK = {"pos": 5, "ner": 10, "coref": 8}


def judge_claims(evidence: Evidence) -> pd.DataFrame:
    found = [*_of_each_model(evidence), *_of_pairs(evidence), *_of_probes(evidence)]
    rows = []
    for claim, (_, needs) in CLAIMS.items():
        lacking = {"claim": claim, "verdict": "not run", "evidence": f"The study needs {needs}."}
        rows += [row for row in found if row["claim"] == claim] or [lacking]
    return VERDICTS.frame(rows)


def _of_each_model(evidence: Evidence) -> Rows:
    measures = evidence.study.measures
    for rule, judged in (
        (rules.rises_with_depth, measures),
        (rules.last_layer_drops, measures),
        (rules.upper_layers_cluster, ["nmi"]),
    ):
        for model in evidence.study.all_models:
            for keys, curves in _cases(evidence, [model.name], judged):
                judgement = curves and rule(curves[0], keys["measure"])
                yield _row(evidence, rule.__name__, keys, judgement or None)


def _of_pairs(evidence: Evidence) -> Rows:
    measures = evidence.study.measures
    for (claim, key), model in itertools.product(_BASELINE_KEY.items(), evidence.study.all_models):
        if baseline := getattr(model, key):
            cases = _cases(evidence, [model.name, baseline], measures)
            for (keys, curves), alignment in itertools.product(cases, ("index", "depth")):
                judgement = curves and rules.compare_models(claim, curves[0], curves[1], alignment)
                yield _row(evidence, claim, keys | {"alignment": alignment}, judgement or None)
    for pair in _robertas_and_berts(evidence):
        for keys, curves in _cases(evidence, pair, measures):
            judgement = curves and rules.roberta_is_flat(*curves)
            yield _row(evidence, "roberta_is_flat", keys, judgement or None)


def _robertas_and_berts(evidence: Evidence) -> list[tuple[str, str]]:
    facts = evidence.rows("models").drop_duplicates("model").set_index("model")
    plain = [
        model.name
        for model in evidence.study.active_models
        if model.name in facts.index
        and not (model.random_weights or model.adapted_from or model.distilled_from)
    ]
    return [
        (a, b)
        for a, b in itertools.permutations(plain, 2)
        if (facts.at[a, "architecture"], facts.at[b, "architecture"]) == ("roberta", "bert")
        and facts.at[a, "layers"] == facts.at[b, "layers"]
    ]


def _cases(
    evidence: Evidence, models: Sequence[str], measures: Sequence[str]
) -> Iterator[tuple[dict[str, str], list[np.ndarray]]]:
    """Each case's keys with the models' curves, or with none if there is nothing to compare."""
    names = dict(zip(("model", "baseline_model"), models, strict=False))
    shared = [p for p in evidence.poolings(models[0]) if p in evidence.poolings(models[-1])]
    whole = [] if _with_gaps(evidence, models) else models
    for pooling, domain, measure in itertools.product(shared or [""], evidence.compared, measures):
        curves = [evidence.curves(m, pooling, domain, measure) for m in whole if pooling]
        keys = {"pooling": pooling, "domain": domain, "measure": measure}
        yield names | keys, [curve.loc[:, 1:].to_numpy() for curve in curves]


def _with_gaps(evidence: Evidence, models: Sequence[str]) -> list[str]:
    """Those of which the study keeps only some layers. The rules compare neighbouring ones."""
    return [m for m in models if evidence.has_gaps(m, evidence.kept_layers(m))]


def _row(
    evidence: Evidence, claim: str, keys: dict[str, str], judgement: rules.Judgement | None
) -> dict[str, str]:
    if judgement is None:
        models = [keys[key] for key in ("model", "baseline_model") if key in keys]
        why, *_ = (
            *(f"{model} is skipped." for model in sorted(evidence.study.skipped & {*models})),
            *(_NEEDS_ALL_LAYERS.format(model) for model in _with_gaps(evidence, models)),
            "The models share no pooling.",
        )
        return {"claim": claim, **keys, "verdict": "not run", "evidence": why}
    sources = [evidence.sources[name] for name in (evidence.reference, keys["domain"])]
    verdict, text = judgement
    if verdict != "not run" and (doubt := _doubt(evidence, keys)):
        verdict, text = "mixed", f"{doubt} {text}"
    return {
        "claim": claim,
        **keys,
        "verdict": verdict,
        "evidence": f"{text} {_data_note(evidence, sources)}",
    }


def _doubt(evidence: Evidence, keys: dict[str, str]) -> str | None:
    """Why the curves cannot carry a verdict, whatever their shape."""
    models = [keys[key] for key in ("model", "baseline_model") if key in keys]
    cases = [(model, keys["pooling"], keys["domain"], keys["measure"]) for model in models]
    if not can_tell(evidence, keys["domain"]):
        return TOO_SMALL
    if all(is_noise(evidence, *case) for case in cases):
        return "The values are not clearly above the noise floor."
    lowest = min(evidence.curves(*case).loc[:, 1:].mean().min() for case in cases)
    if keys["measure"] == "a_distance" and lowest >= _A_DISTANCE_CEILING:
        return "The classifier is right 95% of the time or more at every layer, near its ceiling."
    return None


def _of_probes(evidence: Evidence) -> Rows:
    for probe in evidence.probes:
        for model, test in itertools.product(evidence.study.models_of(probe), probe.test[1:]):
            curves = [
                evidence.probe_curve(probe.name, model, t.name) for t in (probe.test[0], test)
            ]
            keys = {"claim": "probes_peak_together", "model": model}
            keys |= {"domain": test.name, "probe": probe.name}
            if evidence.has_gaps(model, curves[0].index):
                yield keys | {"verdict": "not run", "evidence": _NEEDS_ALL_LAYERS.format(model)}
                continue
            verdict, text = rules.probes_peak_together(
                [curve.index[curve["best"]][0] for curve in curves],
                [list(curve.index[curve["tied"]]) for curve in curves],
                len(curves[0]),
            )
            if probe.task in _PAPERS_PEAK:
                text += f" The paper has layer {_PAPERS_PEAK[probe.task]} for bert-base."
            yield keys | {
                "verdict": verdict,
                "evidence": f"{text} {_data_note(evidence, [probe.train, probe.test[0], test])}",
            }


def _data_note(evidence: Evidence, sources: Sequence[Source]) -> str:
    names = list(dict.fromkeys(name for source in sources for name in source.corpus))
    if not names:
        return "On the study's own files."
    kind = "model-written, model-labelled " if evidence.is_model_labelled(sources) else ""
    return f"On {kind}stand-in data, not the paper's: {', '.join(names)}."
