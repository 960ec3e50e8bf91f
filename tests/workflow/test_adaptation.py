"""A real run that trains two models, one of them in two processes, and measures it again."""

import json

import h5py
import pandas as pd
import pytest

import tiny
from layershift.stages.model_folders import put_in_place

pytestmark = pytest.mark.xdist_group("adaptation")

TOPICS = {"files": ["data/topics.csv"], "label_column": "topic"}
CLASSIFY = {
    "kind": "classify",
    "train": TOPICS,
    "test": [{"name": "few", **TOPICS, "max_texts": 9}],
}
PLAIN = {
    "name": "plain",
    "base": "tiny",
    "steps": 20,
    "learning_rate": 0.003,
    "objectives": [CLASSIFY | {"debias": {"method": "product_of_experts"}}],
}
SELF_TRAINING = {"threshold": 0.5, "unlabelled": {"domain": "chat"}}
PICKED = {
    "name": "picked",
    "pool": [{"files": ["data/*.jsonl"], "tweets": True}, {"files": ["data/garden {1}.txt"]}],
    "like": {"domain": "chat"},
    "top": 120,
}
MIXED = PLAIN | {
    "name": "mixed",
    "baseline": "plain",
    "processes": 2,
    "objectives": [
        {"kind": "mlm", "train": {"selection": "picked", "weighted": True}},
        CLASSIFY | {"self_training": SELF_TRAINING},
    ],
    "regulariser": {"measure": "coral_relative", "alpha": 0.1, "target": {"domain": "chat"}},
}


def dedup_key(text):
    """These made-up texts differ in their words, and chat's all end in a mention."""
    return text.split(" @")[0]


@pytest.fixture(scope="module")
def adapted(unrun):
    project = unrun()
    project.config |= {
        "sample": {"size": 20, "splits": 1},
        "embed": {"device": "cpu"},
        "probes": [],
        "adaptations": [PLAIN, MIXED],
        "selections": [PICKED],
    }
    # Measuring all three models would show nothing more, and take three times as long.
    tables = [f"parts/{name}.csv" for name in ("mixed/differences", "_runs/mixed/adaptation")]
    targets = [f"results/toy/{name}" for name in ("embeddings/mixed/chat.h5", *tables)]
    project.first_run = project.run("--", *targets)
    assert project.first_run.returncode == 0, project.first_run.stderr
    return project


def test_two_processes_train_a_model_that_enters_embedding_by_its_name(adapted):
    assert "adapt mixed: step 20, dev loss mlm" in adapted.first_run.stderr
    scores = pd.read_csv(adapted.results / "parts/_runs/mixed/adaptation.csv")
    assert " ".join(scores) == "adaptation base seed stage objective dataset metric value"
    before, after = scores.query("metric == 'pseudo_perplexity'")["value"]
    assert after < before / 2
    assert {"sharpness", "spectral_complexity", "pac_bayes_flatness", "auroc"} <= set(
        scores["metric"]
    )
    with h5py.File(adapted.results / "embeddings/mixed/chat.h5") as file:
        assert file.attrs["model"] == "results/toy/models/mixed"
    assert "few" in set(pd.read_csv(adapted.results / "parts/mixed/differences.csv")["dataset"])


def test_nothing_that_is_measured_or_tested_on_is_trained_on(adapted):
    def texts(examples):
        return {dedup_key(example["text"]) for example in examples}

    data = json.loads((adapted.results / "training/mixed.json").read_text())
    own = data["objectives"]
    tests = json.loads((adapted.results / "training/mixed.tests.json").read_text())["classify"]
    trained = texts(
        own["mlm"]["train"] + own["classify"]["train"] + data["target"] + data["unlabelled"]
    )
    samples = [pd.read_json(p, lines=True) for p in adapted.results.glob("samples/*.jsonl")]
    held = texts(pd.concat(samples).to_dict("records") + tests["few"] + own["mlm"]["dev"])
    assert len(trained) > 100 and not trained & held
    assert dedup_key(tiny.texts("garden", 1)[0]) in held


def test_a_selection_reads_the_layer_that_clusters_best(adapted):
    nmi = pd.read_csv(adapted.results / "parts/tiny/chat/clustering.csv").set_index("layer")["nmi"]
    summary = json.loads((adapted.results / "selections/picked.summary.json").read_text())
    assert summary["layer"] == nmi[1:].idxmax()
    rows = pd.read_json(adapted.results / "selections/picked.jsonl", lines=True)
    assert len(rows) == 120 and rows["source"].str.startswith("data/chat.jsonl:").mean() > 0.9


def test_a_selection_holds_no_measured_text_and_outlasts_another_recipe(adapted):
    rows = pd.read_json(adapted.results / "selections/picked.jsonl", lines=True)
    sample = pd.read_json(adapted.results / "samples/chat.jsonl", lines=True)
    assert set(map(dedup_key, rows["text"])).isdisjoint(map(dedup_key, sample["text"]))
    assert "select picked" not in adapted.stale(adaptations=[PLAIN, MIXED, MIXED | {"name": "b"}])


def test_self_training_and_the_weak_model_give_an_account(adapted):
    scores = pd.read_csv(adapted.results / "parts/_runs/mixed/adaptation.csv")
    sizes = pd.read_csv(adapted.results / "parts/mixed/training_data.csv").set_index("dataset")
    assert scores.query("dataset == 'unlabelled'")["value"].sum() == sizes.at["unlabelled", "size"]
    assert set(pd.read_csv(adapted.results / "parts/plain/weak_models.csv")["dataset"]) == {
        "dev",
        "few",
    }


def test_another_seed_or_a_new_rate_retrains_only_what_it_must(adapted):
    jobs = adapted.stale(adaptations=[PLAIN | {"seeds": [0, 1]}, MIXED | {"learning_rate": 0.1}])
    assert {job for job in jobs if job.startswith("adapt")} == {"adapt plain.seed-1", "adapt mixed"}
    assert "embed mixed chat" in jobs and "training_data mixed" not in jobs


def test_a_stale_model_is_set_aside_and_never_over_an_earlier_one(write, tmp_path):
    class Quiet:
        say = print

    folder = write("models/m/weights", "first").parent
    for content in ("second", "third"):
        put_in_place(write("trained/weights", content).parent, folder, Quiet())
    found = [path.read_text() for path in sorted(tmp_path.rglob("weights"))]
    assert found == ["first", "second", "third"]
