"""What is in view when a study of domains also assesses a classifier."""

import dataclasses
import functools

import numpy as np
import pytest

import layershift
from layershift.assessment.new_labels import Label
from layershift.config import Study
from layershift.report.contents import sections
from layershift.report.findings import find
from layershift.report.layers import findings as layer_findings
from layershift.report.paper.claims import judge_claims
from layershift.report.render.layout import blocks_of
from layershift.report.render.terminal import summary
from simulated import assessed as assessment
from simulated import domain


@functools.cache
def analysed():
    rng, offsets = np.random.default_rng(0), {"old": 0, "same": 0, "near": 1, "far": 3}
    vectors = {name: rng.normal(offset, size=(3, 150, 4)) for name, offset in offsets.items()}
    return layershift.analyse(vectors, measures=["variance_share"], size=30)._evidence


def report(assessed, has_head=False, offset=0):
    """The assessment has its own name for the domain, and labels that confirm every prediction."""
    new, _ = domain(200, offset=offset, seed=1, has_head=has_head)
    results = assessment(domain(400, has_head=has_head), {"new": new})
    labels = [Label(name, "") for name in results.tables({})["predictions"]["predicted"]]
    settings = dict(name="it", model="m", labelled={"domain": "old"})
    other = Study(
        study="s",
        models=[{"name": "m", "id": "x"}],
        domains=[{"name": name, "files": ["a.csv"]} for name in analysed().domains],
        assessments=[settings | {"new": [{"name": "new", "domain": assessed}]}],
    )
    models = [*analysed().study.models]
    own = [each.model_copy(update={"model": models[0].name}) for each in other.assessments]
    evidence = dataclasses.replace(
        analysed(),
        study=analysed().study.model_copy(update={"assessments": own}),
        tables={**analysed().tables, **results.tables({"new": labels})},
    )
    return find(evidence), sections(evidence, judge_claims(evidence), [])


def terminal(*arguments, **settings):
    return " ".join(summary(*report(*arguments, **settings)).split())


@pytest.mark.parametrize(("assessed", "described"), [("near", "near"), ("same", "far")])
def test_an_assessed_domain_that_differs_is_described_before_a_larger_shift(assessed, described):
    assert f"How does “{described}” differ from “old”?" in terminal(assessed)
    said = {finding.anchor: finding.answer for finding in report(assessed)[0]}
    assert said["measure-variance_share"].startswith(f"For “{described}”")
    assert "“far” is furthest" in said["shift"]


@pytest.mark.parametrize("has_head", [False, True])
def test_a_probe_that_stands_in_for_a_head_is_named_in_view(has_head):
    text = terminal("near", has_head=has_head)
    assert ("so the accuracy is that of a probe on layer 1." in text) != has_head
    assert ("(a probe on layer 1) still work" in text) != has_head


def test_the_likeliest_errors_keep_the_texts_whose_label_confirms_the_prediction():
    [block] = (b for b in blocks_of(report("near")[1]) if b.anchor == "predictions-it.new")
    rows = block.listings[0].rows
    assert len(rows) == 10 and list(rows["Your label"]) == list(rows["Predicted"])


@pytest.mark.parametrize("offset", [0, -4])
def test_remote_texts_are_listed_where_there_are_some(offset):
    blocks = blocks_of(report("near", offset=offset)[1])
    [block] = (each for each in blocks if each.anchor == "predictions-it.new")
    assert ["Out of scope" in each.rows for each in block.listings] == [False] + [True] * (
        offset < 0
    )


def test_the_peak_layer_is_that_of_a_domain_that_has_one(monkeypatch):
    monkeypatch.setattr(layer_findings._Lead, "is_noise", lambda _, own, __: own == "near")
    said = {finding.anchor: finding.answer for finding in report("near")[0]}
    assert said["measure-variance_share"].startswith("For “far”")
