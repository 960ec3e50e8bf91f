"""A study of a decoder that keeps some layers, of a sentence encoder, and of a LoRA adaptation."""

import os
from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import pytest

import sentence
import tiny
from layershift import Encoder, InputError, divergence, export_neurox
from layershift.stages.embed.model import stored_outputs
from marks import is_marked, mark_vectors

pytestmark = pytest.mark.xdist_group("models")

TOPICS = {"files": ["data/topics.csv"], "label_column": "topic"}
CONFIG = {
    "study": "toy",
    "models": [{"name": "decoder", "id": "decoder"}, {"name": "sentence", "id": "sentence"}],
    "domains": [{"name": name, "files": [f"{name}.txt"]} for name in ("garden", "chat")],
    "sample": {"size": 10, "splits": 2},
    "embed": {"layers": [1, -1], "shard_size": 12},
    "measures": ["coral"],
    "report": {"figures": False},
    "probes": [
        {
            "name": "pos",
            "task": "pos",
            "models": ["decoder"],
            "seeds": [0],
            "controls": ["layer_mix"],
            "training": {"max_epochs": 1},
            "train": {"files": ["data/train.conllu"]},
            "test": [{"name": "other", "files": ["data/test.conllu"]}],
        }
    ],
    "adaptations": [
        {
            "name": "tuned",
            "base": "decoder",
            "steps": 2,
            "lora": {"rank": 2},
            "objectives": [{"kind": "classify", "train": TOPICS}],
        }
    ],
}


@pytest.fixture(scope="module")
def finished(unrun, model_folder):
    project = unrun()
    project.config = CONFIG
    for name in ("garden", "chat"):
        (project.folder / f"{name}.txt").write_text("\n".join(tiny.texts(name, 30, seed=3)))
    tiny.build_model("llama", project.folder / "decoder")
    sentence.build(model_folder("bert"), project.folder / "sentence", default_prompt="query")
    project.finish()
    return project


def vectors(project, model, domain, **options):
    texts = pd.read_json(project.results / f"samples/{domain}.jsonl", lines=True)["text"]
    return Encoder(project.folder / model).embed(texts, **options)


def test_the_file_holds_the_kept_layers_under_their_numbers(finished):
    normed, raw = (vectors(finished, "decoder", "chat", final_norm=own) for own in (True, False))
    with h5py.File(finished.results / "embeddings/decoder/chat.h5") as file:
        assert list(file.attrs["layers"]) == [1, 3]
        np.testing.assert_allclose(file["last"][[1, 3]], normed[[1, 3]], atol=1e-5)
        np.testing.assert_allclose(file["last_before_norm"], raw[3], atol=1e-5)
        assert np.isnan(file["last"][[0, 2]]).all()
        assert file["last"].id.get_storage_size() < 0.51 * normed.nbytes


def test_measures_read_the_last_layer_before_its_norm(finished):
    table = pd.read_csv(finished.results / "tables/divergence.csv")
    found = table.query("model == 'decoder' and reference != domain and split == 0")
    x, y = (vectors(finished, "decoder", name, final_norm=False) for name in ("garden", "chat"))
    expected = {layer: divergence(x[layer, :10], y[layer, :10]) for layer in (1, 3)}
    assert dict(found[["layer", "value"]].to_numpy()) == pytest.approx(expected, rel=1e-3)


def test_every_table_numbers_the_kept_layers_and_no_claim_is_judged_across_a_gap(finished):
    tables = {path.stem: pd.read_csv(path) for path in finished.results.glob("tables/*.csv")}
    for name in (
        "divergence",
        "clustering",
        "scale",
        "shift_by_layer",
        "probe_intervals",
        "probes",
    ):
        assert set(tables[name]["layer"].dropna()) == {1, 3}, name
    claims = tables["claims"].query("claim == 'last_layer_drops'")
    assert set(claims["verdict"]) == {"not run"} and claims["evidence"].str.contains("all").all()


def test_states_with_a_gap_are_not_exported_to_neurox(finished, tmp_path):
    states = next(finished.results.glob("states/decoder/*.h5"))
    with pytest.raises(InputError, match="holds only some layers"):
        export_neurox(states, tmp_path / "out.h5")


def test_an_adaptation_leaves_its_adapter_beside_the_merged_model(finished):
    with h5py.File(finished.results / "embeddings/tuned/chat.h5") as file:
        expected = vectors(finished, "results/toy/models/tuned/adapter", "chat")[3]
        np.testing.assert_allclose(file["last"][3], expected, atol=1e-4)


def test_fewer_layers_are_copied_and_more_are_embedded(finished, tmp_path):
    study, target = finished.copy(tmp_path), "results/toy/embeddings/decoder/chat.h5"
    mark_vectors(study.results)
    study.finish("--", target, embed=CONFIG["embed"] | {"layers": [-1]})
    assert is_marked(study.folder / target).all()
    study.finish("--", target, embed=CONFIG["embed"] | {"layers": [2, -1]})
    assert not is_marked(study.folder / target).any()


def test_layer_0_alone_is_refused_under_its_negative_number_too(finished):
    encoder = Encoder(finished.folder / "decoder")
    assert [output.layer for output in stored_outputs(SimpleNamespace(layers=[-3]), encoder)] == [1]
    with pytest.raises(InputError, match="keeps only layer 0"):
        stored_outputs(SimpleNamespace(layers=[-4]), encoder)


def test_files_from_before_final_norms_and_prompts_were_read_are_completed(finished, tmp_path):
    study = finished.copy(tmp_path)
    paths = [study.results / f"embeddings/{name}/chat.h5" for name in ("decoder", "sentence")]
    for path in paths:
        stat = path.stat()
        with h5py.File(path, "r+") as file:
            del file.attrs["final_norm"]
            file.pop("last_before_norm", None)
            file.attrs.update(prefix="", auto_pooling="mean")
        os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    for token in [*study.folder.glob(".snakemake/layershift/*"), study.results / ".token"]:
        token.write_text("f" * 32)
    study.finish("--", *(path.relative_to(study.folder) for path in paths))
    with h5py.File(paths[0]) as decoder, h5py.File(paths[1]) as encoder:
        assert "last_before_norm" in decoder
        assert encoder.attrs["prefix"] == sentence.PROMPTS["query"]
