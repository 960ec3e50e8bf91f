"""One export with a date column, from the command to the gate, the page and `load`."""

import json

import pandas as pd
import pytest

import layershift
import tiny
from layershift.cli import gate
from marks import is_marked, mark_vectors

GARDEN, CLINIC = tiny.texts("garden", 400), tiny.texts("clinic", 60)
MONTHS = {1: GARDEN[:150], 2: GARDEN[150:195], 3: GARDEN[195:204], 4: GARDEN[204:300]}
COMMAND = ("layershift", "compare", "tickets.csv", "--by", "created", "--period", "month")
OPTIONS = ("--pairs", "previous", "--model", "my model", "--size", "20", "--fail-above")


def export(project, months):
    """The newest first, so that a new month moves every line."""
    rows = [(f"{n % 28 + 1}/{m}/2024", t) for m in months for n, t in enumerate(months[m])]
    pd.DataFrame(rows[::-1], columns=["Created", "Body"]).to_csv(project.folder / "tickets.csv")


def test_a_new_month_is_the_only_one_embedded_and_fails_the_gate(unrun):
    project = unrun()
    results = project.folder / "results/tickets-by-month"
    export(project, MONTHS)
    done = project.call(*COMMAND, *OPTIONS, "0", "--no-figures")
    assert done.returncode == 0 and "skipped: 2024-03 (9)" in " ".join(done.stdout.split()), (
        done.stderr
    )

    mark_vectors(results)
    export(project, MONTHS | {5: GARDEN[300:340] + CLINIC})
    done = project.call(*COMMAND, *OPTIONS, "0.001", "--figures")
    assert done.returncode == 3 and "tickets-2024-05 from tickets-2024-04" in done.stderr
    kept = {path.stem[-1]: is_marked(path).mean() for path in results.glob("embeddings/*/*.h5")}
    assert kept == {"1": 1, "2": 1, "4": 1, "5": 0}
    assert project.call(*COMMAND, *OPTIONS, "0.9").returncode == 0

    written = json.loads((results / "findings.json").read_text())
    assert {d["value"]: (d["verdict"], d["texts"]) for d in written["domains"].values()} == {
        "2024-01": ("reference", 100),
        "2024-02": ("not shifted", 45),
        "2024-03": ("skipped", 9),
        "2024-04": ("not shifted", 95),
        "2024-05": ("shifted", 100),
    }
    assert set(written["comparisons"][-1]["terms"]) & set(" ".join(CLINIC).split())

    loaded = layershift.load(results)
    assert [finding._asdict() for finding in loaded.findings] == written["findings"]
    assert loaded.tables["shift"]["value"].tolist() == pytest.approx(
        [c["value"] for c in written["comparisons"]]
    )
    assert {path.stem for path in results.glob("figures/*.png")} == set(loaded.charts)
    assert (
        loaded.save(project.folder / "copy.html").read_bytes()
        == (results / "report.html").read_bytes()
    )


@pytest.mark.parametrize(
    ("significant", "value", "threshold", "code"),
    [(True, 0, 0, 3), (True, 0.1, 0.1, 0), (True, 0.2, 0.1, 3), (False, 0.2, 0, 0)],
)
def test_the_gate(tmp_path, significant, value, threshold, code):
    compared = dict(reference="a", domain="b", p_adjusted=0.01 if significant else 0.2, value=value)
    (tmp_path / "findings.json").write_text(json.dumps({"comparisons": [compared]}))
    assert gate.exit_code(tmp_path, threshold) == code


def test_years_of_days_fit_into_a_jobs_command(unrun):
    project, days = unrun(), pd.date_range("2021-01-01", periods=700).repeat(2)
    table = pd.DataFrame({"day": days, "text": tiny.texts("garden", len(days))})
    table.to_csv(project.folder / "tickets.csv")
    source = {
        "name": "t" * 40,
        "files": ["tickets.csv"],
        "split_by": {"column": "day", "period": "day"},
    }
    project.finish("--", "prepare", domains=[source], sample={"size": 2, "splits": 1}, probes=[])
    assert len(list(project.results.glob("samples/*.jsonl"))) == 700


def test_shards_of_unequal_domains_and_private_texts(unrun):
    project = unrun()
    export(project, {1: GARDEN[:99], 2: CLINIC[:33]})
    split_by = {"column": "created", "period": "month"}
    project.finish(
        domains=[{"name": "t", "files": ["tickets.csv"], "split_by": split_by}],
        embed={"shard_size": 40, "store_text": False},
        report={"show_texts": False},
        sample={"size": 25, "splits": 2},
        measures=["coral"],
        pairs="all",
        probes=[],
    )
    assert layershift.load(project.results).tables["shift"].loc[
        0, ["n_reference", "n"]
    ].tolist() == [50, 32]
    for path in project.results.rglob("*"):
        if path.is_file() and path.parent.name != "samples":
            assert not any(word in path.read_bytes() for word in (b"tumour", b"sparrow")), path


@pytest.mark.xdist_group("project")
def test_a_study_and_a_notebook_agree_and_labels_stay_as_typed(project):
    loaded = layershift.load(project.results)
    assert {"=plants", "NA"} <= set(loaded.tables["probe_data"]["label"])
    data, config = project.folder / "data", project.config
    chat = {"tweets": True, "language": "en", "language_model": config["language_model"]}
    texts = {
        "garden": layershift.read_texts(data / "garden {1}.txt"),
        "chat": layershift.read_texts(data / "chat.jsonl", **chat),
    }
    same = {key: config[key] for key in ("sample", "measures")}
    results = layershift.analyse(texts, project.folder / "my model", **same)
    for name in ("shift", "terms", "surface", "divergence", "clustering", "bag_of_words"):
        stored, ours = (
            r.tables[name].drop(columns="model", errors="ignore") for r in (loaded, results)
        )
        stored = stored.query("pooling == 'cls'") if "pooling" in stored else stored
        pd.testing.assert_frame_equal(stored.reset_index(drop=True), ours, atol=1e-4)
    with pytest.raises(layershift.InputError, match=r"no finished study. Did you mean .*toy"):
        layershift.load(project.results.parent)
