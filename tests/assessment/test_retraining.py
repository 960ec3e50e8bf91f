"""The corrected model: what it learns from, its class ids, and the verdict on it."""

import numpy as np
import pytest
import transformers

import layershift
import tiny
from layershift.assessment.domain_results import Options
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.training_set import training_set
from layershift.verdicts.deployment import Deployment, DeploymentVerdict, PairedTest
from simulated import assessed, domain, named, texts_of

OLD, LABELS = tiny.topics(90)


def test_a_new_class_is_appended_and_a_better_model_is_deployed(classifier, tmp_path):
    known, truth = tiny.topics(60, seed=1)
    new, truth = [*known, *tiny.texts("chat", 60)], [*truth, *["chatter"] * 60]
    labels = [label if row % 3 else None for row, label in enumerate(truth)]
    found = layershift.assess(classifier, OLD, LABELS, {"may": new}, new_labels={"may": labels})
    trained = found.train(tmp_path / "corrected")
    pipeline = transformers.pipeline("text-classification", tmp_path / "corrected")
    base = transformers.AutoConfig.from_pretrained(classifier).id2label
    assert pipeline.model.config.id2label == base | {len(base): "chatter"}
    right = [
        said["label"].lower() == label for said, label in zip(pipeline(new), truth, strict=True)
    ]
    assert np.mean(right) > 0.9 and trained.deployment.new.before < 0.7
    assert trained.deployment.decision == "deploy" and "Deploy the new model" in repr(trained)
    assert (
        found.deployment is None and "Errors fixed" in trained.save(tmp_path / "r.html").read_text()
    )
    with pytest.raises(layershift.InputError, match="already there"):
        found.train(tmp_path / "corrected")


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_a_probe_becomes_a_head_that_is_not_deployed_without_labels(model_folder, tmp_path, family):
    new, truth = tiny.topics(30, seed=1)
    trained = layershift.assess(model_folder(family), OLD, LABELS, {"may": new}).train(tmp_path)
    said = transformers.pipeline("text-classification", tmp_path)(new)
    assert {each["label"] for each in said} == set(truth)
    assert trained.deployment.decision == "untested" and "Keep the old model" in repr(trained)


def test_no_held_back_text_or_label_reaches_training():
    old, (new, truth) = domain(150, has_head=True), domain(300, offset=2, seed=1, has_head=True)
    texts = texts_of("new", 200) + texts_of("NEW", 100)
    labels = np.where(np.arange(300) % 3 == 0, truth, UNLABELLED)

    def data(old_labels, new_labels, **options):
        results = assessed((old[0], old_labels), {"new": new}, {"new": texts})
        domains = results.with_labels({"new": named(new_labels)}, Options(**options))
        return training_set(results, domains, 0)

    first = data(old[1], labels)
    tested, trained = (
        {e["text"].lower() for n in ns for e in first[n]} for ns in (["old", "new"], ["train"])
    )
    assert (len(first["old"]), len(first["new"])) == (50, 33) and tested.isdisjoint(trained)
    flipped = (
        np.where(np.isin(own, [e["text"] for e in first[name]]), 1 - given, given)
        for name, own, given in (("old", texts_of("old", 150), old[1]), ("new", texts, labels))
    )
    assert data(*flipped)["train"] == first["train"]
    assert len(data(old[1], labels, use_labels=False)["new"]) == 100


@pytest.mark.parametrize(
    ("new", "old", "decision"),
    [
        ((33, 8, 1), (300, 4, 5), Deployment.DEPLOY),
        ((33, 3, 2), (300, 4, 5), Deployment.NO_CLEAR_GAIN),
        ((33, 0, 7), (300, 4, 5), Deployment.WORSE),
        ((33, 8, 1), (300, 2, 30), Deployment.FORGETS),
        ((33, 8, 1), (1000, 0, 10), Deployment.DEPLOY),
        ((9, 9, 0), (300, 4, 5), Deployment.UNTESTED),
    ],
)
def test_the_verdict_follows_the_errors_that_are_fixed_and_added(new, old, decision):
    tests = (PairedTest(n, 0.5, 0.5 + (up - down) / n, up, down) for n, up, down in (new, old))
    assert DeploymentVerdict(*tests).decision == decision
