"""Findings, claims and the paper's figures, from made-up tables whose story is known."""

import dataclasses
import itertools

import numpy as np
import pandas as pd
import pytest

import made_up
from layershift.config import DEFAULT_MEASURES, Study
from layershift.report.evidence import Evidence
from layershift.report.findings import find
from layershift.report.layers.certainty import exceeds, is_noise
from layershift.report.layers.findings import layer_blocks
from layershift.report.overview import overview
from layershift.report.paper import counterparts as paper
from layershift.report.paper.claims import CLAIMS, judge_claims
from layershift.report.probes.blocks import probe_blocks

MODELS = [
    {"name": "bert-base", "id": "x"},
    {"name": "roberta-base", "id": "x"},
    {"name": "distilbert", "id": "x", "distilled_from": "bert-base"},
    {"name": "dapt-biomed", "id": "x", "adapted_from": "roberta-base"},
]
FACTS = {"bert-base": ("bert", 1), "roberta-base": ("roberta", 1), "distilbert": ("distilbert", 2)}
PROFILE = np.array([0, 0.1, 0.2, 0.4, 0.3])


def evidence(shifts=(1, 0.5), splits=5, probe_scores=None, words=1.6, **settings):
    """Every measure is PROFILE, times the domain's shift and the model's factor, plus noise."""
    rng, shift = np.random.default_rng(0), dict(zip(("biomedical", "twitter"), shifts, strict=True))
    domains = ["standard", *shift]
    rows = {
        name: []
        for name in ("divergence", "clustering", "scale", "models", "bag_of_words", "shift")
    }
    for (model, (architecture, factor)), domain in itertools.product(FACTS.items(), domains):
        keys = {"model": model, "pooling": "cls", "domain": domain}
        rows["scale"] += [keys | {"layer": layer} for layer in range(5)]
        rows["models"].append(
            keys | dict(architecture=architecture, layers=4, default_pooling="cls", truncated=0)
        )
        if (size := shift.get(domain)) is not None:
            estimate = dict(
                value=size / 9, low=size / 10, high=size / 9 + 0.01, p_adjusted=1 - size**0.001
            )
            rows["shift"].append(
                keys | {"reference": "standard", "n": 9, "n_reference": 9, **estimate}
            )
        rows["bag_of_words"].append({"domain": domain, "a_distance": words})
        for layer, split, measure in itertools.product(
            range(5), range(splits), [*DEFAULT_MEASURES, "nmi"]
        ):
            value = PROFILE[layer] * shift.get(domain, 0) * factor
            value = -value if measure == "coral_relative" else value
            cross, floor = np.array([value, 0]) + rng.uniform(0, 0.01, 2)
            here = keys | {"layer": layer, "split": split, "measure": measure}
            if domain in shift:
                table = "clustering" if measure == "nmi" else "divergence"
                rows[table].append(
                    here | {"reference": "standard", "value": cross, "nmi": 2 * cross}
                )
            if split < splits - 1 and measure != "nmi":
                rows["divergence"].append(here | {"reference": domain, "value": floor})
    study = Study(
        study="s",
        models=MODELS,
        skip_models=["dapt-biomed"],
        domains=[{"name": name, "corpus": "gutenberg"} for name in domains],
        sample={"splits": splits},
        **settings,
    )
    tables = made_up.tables(rows | (probe_scores or {}))
    return Evidence(study, tables, corpora={"gutenberg": {"citation": "", "caveat": ""}})


def answers(**settings):
    return [f"{finding.answer} {finding.detail}" for finding in find(evidence(**settings))]


def test_findings_give_accuracy_layers_and_the_warning_about_scale():
    furthest, separable, dominant, clusters, warning, *_ = answers()
    assert "“biomedical” is furthest from “standard”" in furthest
    assert "“roberta-base” and the model “distilbert”, “biomedical” is furthest too" in furthest
    assert "it need not do worst" in furthest
    assert "tells “biomedical” from “standard” 52.6% to 60.1%" in separable
    assert "Words alone give 90.0%" in separable
    assert "highest at layer 3" in dominant and "nearly as high" not in dominant
    assert (
        "“biomedical” from “standard” at layers 3–4" in clusters and "best at layer 3" in clusters
    )
    assert "“twitter” from “standard” at no layer" in clusters
    assert "relative CORAL does not" in warning


def test_findings_say_when_they_cannot_tell():
    assert all("too small to tell" in answer for answer in answers(splits=1)[1:3])
    assert "K-means" not in str(answers(splits=1))
    assert "highest at" not in str(answers(splits=1, shifts=(0, 0)))
    shift, separable, dominant, _ = answers(shifts=(0, 0), words=0.01)
    assert "than sampling noise" in shift and "chance" in separable
    assert (
        "from sampling noise: over the layers it averages 0.5%, and the noise floor 0.5%"
        in dominant
    )
    assert "a shift of up to 0.010" in shift and "all the same" not in shift
    assert "Add `variance_share` to `measures`." in str(answers(measures=["coral"]))


def test_no_shift_is_never_said_without_a_classifier_that_separates_the_domains():
    shift, separable, dominant, _ = answers(shifts=(0, 0))
    assert "chance" not in separable
    for answer in (shift, dominant):
        assert "words alone tells “twitter” from “standard” 90.0% of the time" in answer


def test_the_layer_to_use_comes_from_dev_and_never_from_a_test_set():
    scores = [
        dict(probe="pos", model="bert-base", dataset=dataset, layer=layer, metric="micro_f1")
        | dict(
            value=(v := 0.9 - 0.1 * abs(layer - peak)),
            low=v,
            high=v,
            best=layer == peak,
            tied=layer == peak,
        )
        for dataset, peak in {"dev": 1, "web": 3}.items()
        for layer in range(5)
    ]
    sizes = [
        dict(probe="pos", dataset="web", status="seen", size=20, sentences=10, also_in_train=5)
    ]
    baseline = [
        scores[-1] | {"method": method, "value": value}
        for method, value in (("word_majority", 0.6), ("majority", 0.8))
    ]
    source = {"corpus": "gutenberg"}
    probe = dict(
        name="pos", task="pos", models="bert-base", train=source, test=[{"name": "web", **source}]
    )
    own = evidence(
        probes=[probe],
        probe_scores={"probe_intervals": scores, "probe_data": sizes, "probes": baseline},
    )
    [answer] = (f"{each.answer} {each.detail}" for each in find(own) if each.anchor == "probe-pos")
    drawn = next(probe_blocks(own)).panels[0].rows.set_index(["series", "layer"])
    assert drawn.loc["dev"]["value"].idxmax() == 1 and set(drawn.loc["web"]["floor"]) == {0.8}
    assert answer.startswith("Layer 1 of the model “bert-base” does best on the dev set")
    assert "its micro F1 is 70.0% on “web”" in answer
    assert "In hindsight, layer 3 of the model “bert-base”" in answer and "too small" in answer
    assert "not clearly above a baseline (80.0%)" in answer
    assert "50% of “web” is in the training set" in answer


def with_probe(layers, has_domains=True):
    """A study that keeps these layers, with a probe that is best at the last in both its tests."""
    scores = [
        dict(probe="pos", model="bert-base", dataset=dataset, layer=n, metric="micro_f1")
        | dict(value=0.9, low=0.9, high=0.9, best=n == 4, tied=n == 4)
        for dataset in ("dev", "news", "web")
        for n in layers or range(5)
    ]
    source = {"corpus": "gutenberg"}
    tests = [{"name": name, **source} for name in ("news", "web")]
    probe = dict(name="pos", task="pos", models="bert-base", train=source, test=tests)
    own = evidence(
        probes=[probe], probe_scores={"probe_intervals": scores}, embed={"layers": layers}
    )
    tables = {
        name: rows[rows["layer"].isin(layers)] if layers and "layer" in rows else rows
        for name, rows in own.tables.items()
    }
    if has_domains:
        tables["shift_by_layer"] = tables["shift"].assign(layer=4)
        return dataclasses.replace(own, tables=tables)
    study = own.study.model_copy(update={"domains": []})
    return dataclasses.replace(own, study=study, tables=made_up.tables({"probe_intervals": scores}))


@pytest.mark.parametrize("has_domains", [True, False])
@pytest.mark.parametrize(("layers", "verdict"), [([4], "not run"), (None, "holds")])
def test_a_probes_peak_is_judged_only_from_all_layers(layers, verdict, has_domains):
    claims = judge_claims(with_probe(layers, has_domains))
    assert list(claims.query("claim == 'probes_peak_together'")["verdict"]) == [verdict]


@pytest.mark.parametrize("layers", [[2, 4], None])
def test_whatever_ranks_layers_says_if_only_some_were_kept(layers):
    own = with_probe(layers)
    anchors = ("measure-a_distance", "measure-variance_share", "measure-nmi", "probe-pos")
    said = {finding.anchor: finding.answer for finding in find(own)}
    for text in (overview(own).listings[0].caption, *map(said.get, anchors)):
        assert (
            text.endswith("The study keeps only layers 2 and 4.") if layers else "keeps" not in text
        )


def test_every_claim_gets_a_row_and_those_without_models_are_not_run():
    claims = judge_claims(evidence())
    verdicts = claims.query("measure in ('coral', 'nmi', '')").groupby("claim")["verdict"].agg(set)
    assert set(verdicts.index) == set(CLAIMS)
    assert verdicts["distilled_is_higher"] == {"holds"}
    assert verdicts["last_layer_drops"] == {"holds", "not run"}
    assert verdicts["adapted_is_higher"] == verdicts["larger_is_lower"] == {"not run"}
    assert set(claims.query("claim == 'roberta_is_flat'")["baseline_model"]) == {"bert-base"}
    assert claims.query("verdict != 'not run'")["evidence"].str.contains("stand-in").all()


@pytest.mark.parametrize("settings", [{"splits": 2}, {"shifts": (0, 0)}])
def test_a_small_sample_or_pure_noise_gets_no_firm_verdict(settings):
    claims = judge_claims(evidence(**settings)).query("measure == 'coral'")
    assert set(claims["verdict"]) == {"mixed", "not run"}


def test_a_clear_difference_stands_against_a_floor_of_two_values():
    assert exceeds(pd.Series([1.9, 1.91, 1.92]), pd.Series([-0.2, 0.2]))


def test_one_split_far_above_the_others_does_not_make_them_all_noise():
    own, case = evidence(splits=4), ("bert-base", "cls", "twitter", "variance_share")
    rows = own.tables["divergence"]
    shares = rows["split"].map(dict(enumerate([0.018, 0.019, 0.017, 0.047])))
    floors = rows["split"].map(dict(enumerate([0.0043, 0.004, 0.0085])))
    rows["value"] = shares.where(rows["reference"] != rows["domain"], floors)
    assert not exceeds(own.curves(*case).mean(axis=1), own.floor(*case).mean(axis=1))
    assert not is_noise(own, *case)
    drawn = list(layer_blocks(own))[-1].panels[0].rows
    assert list(drawn["floor"]) == pytest.approx([0.0056] * 8)


def test_the_layer_for_clustering_is_that_of_a_domain_that_clusters():
    own = evidence()
    own.tables["shift"]["value"] = 1 - own.tables["shift"]["value"]  # so that twitter leads
    said = {finding.anchor: finding.answer for finding in find(own)}
    assert "“twitter”" in said["measure-a_distance"]
    assert said["measure-nmi"].startswith(
        "K-means separates “biomedical” from “standard” at layers"
    )


def test_each_of_the_papers_figures_is_drawn_or_says_what_it_lacks():
    own = evidence()
    figures = {figure.number: figure for figure in paper.figures(own)}
    assert list(figures) == list(range(1, 16))
    assert figures[2].missing == ["dapt-biomed"]
    assert [set(panel.rows["series"]) for panel in figures[3].panels] == [
        {"bert-base", "distilbert"}
    ] * 2
    assert list(paper.tables(own)[1].rows["From"]) == ["paper", "here"] * 2
