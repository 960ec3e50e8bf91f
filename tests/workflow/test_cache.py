"""What is embedded or trained again after a change, and what is left of things that are removed."""

import json
import re
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest

import tiny
from layershift import Encoder, read_annotated
from layershift.encoding.words import average
from layershift.stages.adapt import Adapt
from layershift.stages.embed import Embed
from marks import is_marked, mark_vectors, weights

pytestmark = pytest.mark.xdist_group("project")

OFFLINE_HUB = {"HF_HUB_CACHE": "hub", "HF_HUB_OFFLINE": "1"}
FIRST, SECOND = "a" * 40, "b" * 40
MODEL = {"name": "tiny", "id": "some/model"}
RTD = {"kind": "rtd", "generator": "some/generator", "train": {"selection": "picked"}}
TUNED = {"name": "tuned", "base": "tiny", "steps": 2, "objectives": [RTD]}
POS = {
    "name": "pos",
    "task": "pos",
    "models": ["tiny"],
    "seeds": [0],
    "training": {"max_epochs": 1},
    "train": {"files": ["data/train.conllu"]},
    "test": [{"name": "other", "files": ["data/test.conllu"]}],
}
CONFIG = {
    "study": "toy",
    "models": [MODEL],
    "domains": [{"name": name, "files": [f"{name}.txt"]} for name in ("garden", "chat")],
    "sample": {"size": 10, "splits": 2},
    "embed": {"pooling": ["auto", "mean"]},
    "measures": ["variance_share"],
    "probes": [POS],
    "selections": [{"name": "picked", "pool": {"domain": "garden"}, "like": {"domain": "chat"}}],
    "adaptations": [TUNED],
    "report": {"figures": False},
}


def publish(project, name, commit):
    """A hub model, as the cache of a machine without a network holds it."""
    folder = project.folder / f"hub/models--some--{name}"
    shutil.copytree(project.folder / "my model", folder / "snapshots" / commit)
    (folder / "refs").mkdir(exist_ok=True)
    (folder / "refs/main").write_text(commit)


@pytest.fixture(scope="module")
def finished(unrun, warm):
    project = unrun()
    project.config, project.environment = CONFIG, warm(**OFFLINE_HUB)
    for name in ("garden", "chat"):
        (project.folder / f"{name}.txt").write_text("\n".join(tiny.texts(name, 60)))
    for name in ("model", "generator"):
        publish(project, name, FIRST)
    project.finish()
    mark_vectors(project.results)
    return project


@pytest.fixture
def study(finished, tmp_path):
    return finished.copy(tmp_path)


def costly(jobs):
    return {job for job in jobs if job.split()[0] in ("embed", "states", "adapt")}


def stored(study):
    return sorted(str(path.relative_to(study.results)) for path in study.results.rglob("*.h5"))


def test_edits_and_settings_that_change_no_result_leave_the_costly_jobs_fresh(study):
    study.edit("encoding/hub.py", "Check the network", "Look at the network")
    study.edit("adaptation/gradients.py", "Lower `batch_size`", "Reduce `batch_size`")
    study.edit("stages/embed/vectors.py", "_BLOCK = 1000", "_BLOCK = 500")
    entry = 'Measure("layershift.measures.moments:cmd", "New", "A new measure.")'
    study.edit("registry/measures.py", "MEASURES = {", f'MEASURES = {{"new": {entry},')
    jobs = study.stale(
        measures=["variance_share", "new"],
        models=[MODEL | {"prefix": "", "random_weights": False}],
        domains=[domain | {"tweets": False} for domain in CONFIG["domains"]],
        embed={"pooling": ["auto", "mean"], "device": "cpu", "precision": "float32"},
        probes=[POS | {"train": POS["train"] | {"encoding": "utf-8"}}],
        adaptations=[TUNED | {"batch_size": 16, "objectives": [RTD | {"label_smoothing": 0}]}],
    )
    assert "divergence tiny chat" in jobs
    assert not costly(jobs) and "select picked" not in jobs


def test_reordered_poolings_and_a_limit_written_out_embed_and_train_nothing(study):
    trained, embed = weights(study.results), {"pooling": ["mean", "auto"]}
    assert not any(job.startswith("embed tiny") for job in study.stale(embed=embed))
    table = "results/toy/parts/tiny/models.csv"
    study.finish("--", table, embed=embed, models=[MODEL | {"max_length": tiny.LIMIT}])
    assert set(pd.read_csv(study.folder / table)["default_pooling"]) == {"mean"}
    assert is_marked(study.results / "embeddings/tiny/chat.h5").all()
    assert weights(study.results) == trained


def test_a_reader_edit_that_leaves_the_samples_runs_no_costly_job(study):
    study.edit("corpora/files.py", "which is the limit", "the limit")
    jobs, _ = study.finish()
    assert {"sample chat", "select picked", "training_data tuned"} <= jobs and not costly(jobs)


def test_renamed_models_keep_their_commit_weights_and_vectors_and_leave_nothing(study):
    publish(study, "model", SECOND)
    trained, before = weights(study.results), stored(study)
    names = {"tiny": "small", "tuned": "adapted"}
    study.finish(
        models=[MODEL | {"name": "small"}],
        probes=[POS | {"models": ["small"]}],
        selections=[CONFIG["selections"][0] | {"layer": layer_read(study), "pooling": "mean"}],
        adaptations=[TUNED | {"name": "adapted", "base": "small"}],
    )
    assert weights(study.results) == trained
    assert stored(study) == sorted(
        "/".join(names.get(part, part) for part in path.split("/")) for path in before
    )
    assert all(is_marked(study.results / path).all() for path in stored(study))
    assert set(pd.read_csv(study.results / "tables/divergence.csv")["model"]) == {*names.values()}


def layer_read(study):
    return json.loads((study.results / "selections/picked.summary.json").read_text())["layer"]


@pytest.mark.parametrize(
    "changes",
    [
        {"sample": {"size": 14, "splits": 3}},
        {"embed": CONFIG["embed"] | {"shard_size": 8, "store_text": False}},
    ],
    ids=["a larger sample", "more rows, in shards and without texts"],
)
def test_only_new_texts_are_embedded(study, changes):
    def texts():
        return list(pd.read_json(study.results / "samples/chat.jsonl", lines=True)["text"])

    old, files = texts(), stored(study)
    if "embed" in changes:
        (study.folder / "chat.txt").write_text("\n".join(tiny.texts("chat", 120)))
    study.finish("--", path := "results/toy/embeddings/tiny/chat.h5", **changes)
    is_old = np.isin(texts(), old)
    assert 0 < is_old.sum() < len(is_old) and (is_marked(study.folder / path) == is_old).all()
    expected = Encoder(study.folder / "my model").embed(texts(), "mean")
    with h5py.File(study.folder / path) as file:
        np.testing.assert_allclose(file["mean"][:, :, 1:], expected[:, :, 1:], atol=1e-5)
    assert stored(study) == files


def test_only_new_sentences_of_a_probe_are_embedded(study):
    source = study.folder / "data/test.conllu"
    old = [sentence.words for sentence in read_annotated(source)]
    source.write_text(
        f"{tiny.conllu('chat', 3)}\n{source.read_text()}\n{tiny.conllu('chat', 2, 1)}"
    )
    [path] = study.results.glob("states/tiny/test-*.h5")
    study.finish("--", path.relative_to(study.folder))
    sentences = [sentence.words for sentence in read_annotated(source)]
    expected = np.concatenate(Encoder(study.folder / "my model").embed_words(sentences), axis=1)
    with h5py.File(path) as file:
        offsets, states = file["word_offsets"][:], file["states"][:]
    assert list(is_marked(path)[offsets[:-1]]) == [s in old for s in sentences for _ in s]
    np.testing.assert_allclose(average(states, offsets)[:, :, 1:], expected[:, :, 1:], atol=1e-5)


def test_a_new_version_redoes_only_what_it_affects_and_says_why(study):
    for stage, reason, affects in (
        (Embed, "chat was misread", "job.domain == 'chat'"),
        (Adapt, "the warm-up was too short", "True"),
    ):
        path, version = f"stages/{stage.__name__.lower()}/__init__.py", stage.version + 1
        change = f"{version}: Change({reason!r}, lambda job: {affects})"
        changes = f"{stage.__base__.__name__}.changes | {{{change}}}"
        raised = f"    version = {version}\n    changes = {changes}\n\n    def cost("
        study.edit(path, "    def cost(", raised)
        study.edit(
            path, "import Plan\n", "import Plan\nfrom layershift.stages.stage import Change\n"
        )
    study.environment = OFFLINE_HUB  # with a server of its own, for the edited code
    trained = weights(study.results)
    targets = [f"results/toy/embeddings/tiny/{name}.h5" for name in ("garden", "chat")]
    jobs, said = study.finish("--", *targets, "results/toy/models/tuned/training.json")
    assert costly(jobs) == {"embed tiny chat", "adapt tuned"}
    assert (
        "embedding again: chat was misread" in said and "because the warm-up was too short" in said
    )
    assert [is_marked(study.folder / path).any() for path in targets] == [True, False]
    assert weights(study.results).isdisjoint(trained)


def test_a_generator_stays_at_its_commit_until_it_is_pinned_anew(study):
    publish(study, "generator", SECOND)
    assert study.stale() == set()
    _, said = study.finish("--", "results/toy/models/tuned/training.json", "--forcerun", "pin")
    assert "training again, because a model that it reads in training changed" in said
    record = json.loads((study.results / "models/tuned/adaptation.json").read_text())
    assert (record["inputs"]["base"], record["inputs"]["helpers"]) == (FIRST, [SECOND])


def test_what_is_removed_leaves_no_rows_or_figures_and_what_is_deleted_comes_back(study):
    domains = [CONFIG["domains"][0], {"name": "clinic", "files": ["data/topics.csv"]}]
    changes = {"adaptations": [], "selections": [], "probes": [], "domains": domains}
    (study.results / "figures").mkdir()
    (study.results / "figures/shift-chat.svg").write_text("as an earlier run drew it")
    study.finish(**changes, report={"figures": True})
    left = [*study.results.glob("tables/*"), *study.results.glob("figures/*.svg")]
    gone = re.compile(r"\b(tuned|picked|pos|chat|adaptation|training|probe)")
    assert [
        p.name for p in left if gone.search(p.name) or re.search("tuned|chat", p.read_text())
    ] == []
    assert len(left) > 9
    (path := study.results / "embeddings/tiny/garden.h5").unlink()
    assert costly(study.finish(**changes)[0]) == {"embed tiny garden"}
    assert not is_marked(path).any()


def test_results_without_snakemakes_records_follow_changed_settings(study):
    shutil.rmtree(study.folder / ".snakemake")
    publish(study, "model", SECOND)
    target = "results/toy/embeddings/tiny/chat.h5"
    study.finish("--", target)
    assert is_marked(study.folder / target).all()
    (study.results / ".token").write_text("of a run from another folder")
    assert "embed tiny garden" in study.stale()
    study.finish("--", target, models=[MODEL | {"prefix": "ok "}])
    with h5py.File(study.folder / target) as file:
        assert (file.attrs["prefix"], file.attrs["revision"]) == ("ok ", FIRST)
    assert not is_marked(study.folder / target).any()


def test_a_run_that_overlooks_a_change_does_not_vouch_for_the_results(study):
    before = (study.results / ".finished").read_text()
    assert study.finish("--", "--rerun-triggers", "mtime", seed=1)[0] == set()
    assert (study.results / ".finished").read_text() == before


def test_a_partial_run_prints_no_findings(study):
    arguments, changes = ("--until", "sample"), {"seed": 1}
    for done in (study.run("--", *arguments, **changes), study.snakemake(*arguments, seed=2)):
        assert done.returncode == 0 and "sample" in done.stderr
        assert "Report:" not in done.stdout + done.stderr
