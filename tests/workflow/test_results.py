import json
import re

import h5py
import numpy as np
import pandas as pd
import pytest

from layershift import Encoder, InputError, divergence, export_neurox, read_annotated

pytestmark = pytest.mark.xdist_group("project")


def table(project, name):
    return pd.read_csv(project.results / f"tables/{name}.csv", keep_default_na=False)


def test_a_run_shows_progress_and_ends_with_findings_and_the_path(project):
    assert "done  embed tiny chat" in project.first_run.stderr
    assert "MB for 60 sentences" in project.first_run.stderr
    assert "Yes, “chat” differs from “garden”" in project.first_run.stdout
    assert re.search(r"\nDomain +Shift .*\nchat +0\.\d{3} ", project.first_run.stdout)
    assert project.first_run.stdout.endswith("Report: results/toy/report.html\n")


def test_the_hdf5_file_needs_only_h5py_and_is_in_sample_order(project):
    sample = pd.read_json(project.results / "samples/garden.jsonl", lines=True)
    assert list(sample) == ["text", "split", "source"]
    with h5py.File(project.results / "embeddings/tiny/garden.h5") as file:
        assert set(file) == {"cls", "mean", "text", "split", "token_count", "truncated"}
        assert (file["cls"].shape, file["cls"].dtype) == ((4, 120, 32), np.float32)
        assert [dimension.label for dimension in file["cls"].dims] == ["layer", "text", "hidden"]
        assert list(file["text"].asstr()) == list(sample["text"])
        assert list(file["split"]) == [0] * 40 + [1] * 40 + [2] * 40
        expected = {
            "format_version": 1,
            "domain": "garden",
            "precision": "float32",
            "max_length": 48,
        }
        assert {key: file.attrs[key] for key in expected} == expected
        encoder = Encoder(project.folder / "my model", device="cpu")
        assert file.attrs["revision"] == encoder.revision
        np.testing.assert_allclose(file["mean"], encoder.embed(sample["text"], "mean"), atol=1e-5)


def test_the_tables_hold_what_the_library_gives_for_those_vectors(project):
    rows = table(project, "divergence")
    assert " ".join(rows) == "model pooling reference domain layer measure split value n"
    assert len(rows) == 2 * 4 * 4 * (3 + 2 + 2)
    assert (rows.query("layer == 0 and pooling == 'cls'")["value"] == 0).all()
    vectors = {
        d: h5py.File(project.results / f"embeddings/tiny/{d}.h5")["mean"][2]
        for d in ("garden", "chat")
    }
    values = rows.query("pooling == 'mean' and layer == 2 and measure == 'mk_mmd' and split == 1")
    assert dict(values.set_index(["reference", "domain"])["value"]) == {
        ("garden", "garden"): pytest.approx(
            divergence(vectors["garden"][40:80], vectors["garden"][80:], "mk_mmd")
        ),
        ("garden", "chat"): pytest.approx(
            divergence(vectors["garden"][40:80], vectors["chat"][40:80], "mk_mmd")
        ),
        ("chat", "chat"): pytest.approx(
            divergence(vectors["chat"][40:80], vectors["chat"][80:], "mk_mmd")
        ),
    }
    assert (
        " ".join(table(project, "clustering")) == "model pooling reference domain layer split nmi"
    )
    tests = table(project, "significance").query("reference != domain and pooling == 'mean'")
    assert (tests["p_adjusted"] == 0.005).all()


def test_probes_learn_and_have_the_documented_keys(project):
    rows = table(project, "probes")
    assert " ".join(rows) == "probe model dataset method layer seed label metric value"
    first = rows.query(
        "probe == 'pos' and method == 'probe' and layer == '0' and metric == 'micro_f1'"
    )
    scores = dict(first[["dataset", "value"]].to_numpy())
    assert scores["same"] > 0.95 > scores["other"]
    assert "positive_f1" in set(rows.query("probe == 'coref'")["metric"])
    assert set(rows.query("probe == 'topic'")["label"]) == {"", "'=plants", "NA"}


def test_states_export_to_neurox_as_word_vectors(project, tmp_path):
    [states] = project.results.glob("states/tiny/test-*.h5")
    export_neurox(states, tmp_path / "out.h5")
    sentences = [s.words for s in read_annotated(project.folder / "data/test.conllu")]
    expected = Encoder(project.folder / "my model", device="cpu").embed_words(sentences)
    with h5py.File(tmp_path / "out.h5") as file:
        index = json.loads(file["sentence_to_index"][0])
        for words, vectors in zip(sentences, expected, strict=True):
            np.testing.assert_allclose(file[index[" ".join(words)]], vectors, atol=1e-5)
    with pytest.raises(InputError, match="already there"):
        export_neurox(states, tmp_path / "out.h5")


def test_every_chart_is_also_an_svg_and_a_png(project):
    svg, png = (
        {p.stem for p in project.results.glob(f"figures/*.{kind}")} for kind in ("svg", "png")
    )
    assert svg == png >= {"coral-chat-cls", "nmi-chat-mean", "pca-tiny-cls-chat", "probe-pos-tiny"}


def test_snakemakes_own_report_builds(project):
    done = project.snakemake("--report", "all.html")
    assert done.returncode == 0, done.stderr
    assert "coral-chat-cls.png" in (project.folder / "all.html").read_text()
