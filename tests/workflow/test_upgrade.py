"""Studies that earlier releases finished. tests/releases/make.py stores one."""

import re
import shutil
import tarfile
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import yaml

from layershift import Encoder, load
from layershift.disk import read_json
from marks import is_marked, mark_vectors, weights

RELEASES = sorted((Path(__file__).parents[1] / "releases").glob("*.tar.xz"))
# The docs' figures of these kinds are from earlier releases, and stand as long as these tables do.
UNCHANGED = ("divergence", "scale", "clustering", "probes", "probe_intervals", "probe_data")
UNCHANGED += ("models", "training", "adaptation", "data_checks", "bag_of_words", "first_token")
UNCHANGED += ("shift", "shift_by_layer", "terms", "topics", "surface", "text_differences")


@pytest.fixture(params=RELEASES, ids=lambda path: path.name.split(".")[0])
def old(request, unrun, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    config = yaml.safe_load((tmp_path / "config.yaml").read_text())
    return replace(unrun(), folder=tmp_path, config=config)


def costly_files(old):
    paths = [*old.results.glob("*/*/*.h5"), *old.results.glob("models/*/*")]
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in paths}


def test_it_opens_whole_and_is_neither_embedded_nor_trained_again(old):
    before = costly_files(old)
    tables = {path: pd.read_csv(path) for path in old.results.glob("tables/*.csv")}
    jobs, _ = old.finish("--", "--config", "report={figures: false}")  # the report has them too
    costly = ("embed", "states", "adapt", "pin", "assessed_vectors")
    assert [job for job in jobs if job.startswith(costly)] == []
    assert len(before) > 10 and costly_files(old) == before
    for path, table in tables.items():
        now = pd.read_csv(path)
        assert list(now)[: table.shape[1]] == list(table), path.name
        if path.stem in UNCHANGED:
            if "metric" in table:  # a later release may add one
                now = now[now["metric"].isin(table["metric"])].reset_index(drop=True)
            pd.testing.assert_frame_equal(now[list(table)], table, rtol=1e-4, obj=path.name)
    assert "What did the adaptation “tuned” change?" in (old.results / "report.html").read_text()


def test_bare_snakemake_keeps_its_vectors_and_weights_too(old):
    """There the samples run again in the same pass, and so do all jobs below them."""
    mark_vectors(old.results)
    trained, paths = weights(old.results), sorted(old.results.glob("*/*/*.h5"))
    done = old.snakemake(*(path.relative_to(old.folder) for path in paths))
    assert done.returncode == 0, done.stderr
    assert all(is_marked(path).all() for path in paths) and weights(old.results) == trained


def test_its_model_is_kept_without_snakemakes_records_and_only_for_the_same_data(old):
    shutil.rmtree(old.folder / ".snakemake")
    trained, target = weights(old.results), "results/old/models/tuned/training.json"
    old.finish("--", target)
    assert weights(old.results) == trained
    old.edit("topics.csv", "rose", "pond")
    assert "training again, because its training data" in old.finish("--", target)[1]


def test_its_vectors_are_those_of_today(old):
    texts = pd.read_json(old.results / "samples/chat.jsonl", lines=True)["text"]
    for name, folder in (("tiny", old.folder / "model"), ("tuned", old.results / "models/tuned")):
        with h5py.File(old.results / f"embeddings/{name}/chat.h5") as file:
            np.testing.assert_allclose(
                file["mean"], Encoder(folder).embed(texts, "mean"), atol=1e-5
            )


def test_python_opens_it_as_it_is_with_labels_as_typed(old):
    table = old.results / "tables/probe_data.csv"  # as that release wrote such labels
    table.write_text(table.read_text().replace(",ADJ,", ",'-1,").replace(",DET,", ",NA,"))
    before, results = sorted(old.folder.rglob("*")), load(old.results)
    assert set(results.tables) == {path.stem for path in old.results.glob("tables/*.csv")}
    assert {"-1", "NA"} < set(results.tables["probe_data"]["label"])
    if (stored := old.results / "findings.json").is_file():
        assert [each._asdict() for each in results.findings] == read_json(stored)["findings"]
    else:
        assert repr(results).split() == (old.results / "findings.txt").read_text().split()
    assert {"coral-chat-mean", "probe-pos-tiny"} < set(results.charts)
    assert all(results.chart(name).to_dict(validate=False) for name in results.charts)
    assert sorted(old.folder.rglob("*")) == before
    assert re.search("What did .*tuned.* change", results.save(old.folder / "a.html").read_text())


@pytest.mark.parametrize("old", RELEASES[1:], indirect=True)
def test_labels_that_were_handed_back_still_measure_the_same(old):
    def measured(tables):
        return tables["estimates"].query("estimator == 'measured' and metric == 'accuracy'")

    sheet, before = old.results / "assessments/topics/to_label.csv", load(old.results).tables
    filled, keys = sheet.read_bytes(), set(read_json(old.results / "findings.json"))
    old.finish("--", "--config", "report={figures: false}")
    now = load(old.results).tables
    assert sheet.read_bytes() == filled and keys <= set(read_json(old.results / "findings.json"))
    for tables in (before, now):
        assert tables["assessed"][["labels", "basis"]].to_numpy().tolist() == [[25, "measured"]]
    columns = ["row", "predicted", "label", "source"]
    pd.testing.assert_frame_equal(now["predictions"][columns], before["predictions"][columns])
    assert measured(now)["low"].item() < measured(before)["value"].item()
    assert measured(now)["high"].item() > measured(before)["value"].item()
