"""`compare`, `init` and `inspect`, use as a module, and shards."""

import contextlib
import sys

import h5py
import numpy as np
import pytest
import yaml

import tiny
from layershift.cli.main import main
from layershift.config.files import read_config


@pytest.fixture
def layershift(monkeypatch, capsys):
    def layershift(*arguments):
        """What the command prints, or else its message."""
        monkeypatch.setattr(sys, "argv", ["layershift", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or capsys.readouterr().out

    return layershift


def test_compare_fits_the_sample_to_the_smaller_file(write, tmp_path, layershift, monkeypatch):
    started = []
    monkeypatch.setattr(
        "layershift.cli.running.run_workflow", lambda *given: started.append(given[0])
    )
    a = write(
        "2020 Mail's.csv", "\n".join(["q,a", *(f"{t},{t}" for t in tiny.texts("garden", 400))])
    )
    unmet = ["--a-option", "text_column=q", "--a-option", "where={a: none}"]
    b = write("b/NA.txt", "\n".join([*tiny.texts("chat", 130) * 2, "too short"]))
    with contextlib.chdir(tmp_path):
        assert "`text_column` to one of" in layershift("compare", a, b)
        assert "4 × 32 texts" in layershift("compare", a, b, "--a-option", "text_column=q")
        assert "has 0 distinct texts" in layershift("compare", b, write("empty.txt", ""))
        assert "dropped: 400 where" in layershift("compare", a, b, *unmet)
        with (study := tmp_path / started[0]).open("a") as stream:
            stream.write("report: {show_texts: false}")
        for model in ("distilbert/distilbert-base-uncased", "other"):
            layershift("compare", a, b, "--a-option", "text_column=q", "--model", model)
    assert "show_texts: false" in study.read_text()
    assert started == [
        f"results/texts-2020-mail-s-vs-texts-na{n}/study.yaml" for n in ("", "", "-2")
    ]


def test_compare_takes_any_number_of_files(write, tmp_path, layershift, monkeypatch):
    monkeypatch.setattr("layershift.cli.running.run_workflow", lambda *given: 0)
    names = {"old/export.txt": "garden", "chat.txt": "chat", "new/export.txt": "clinic"}
    paths = [write(name, "\n".join(tiny.texts(domain, 100))) for name, domain in names.items()]
    with contextlib.chdir(tmp_path):
        layershift("compare", *paths)
    study = read_config(tmp_path / "results/export-a-vs-chat-vs-export-c/study.yaml")
    assert [domain["files"] for domain in study["domains"]] == [[str(path)] for path in paths]


def test_compare_by_a_column_keeps_its_study_and_says_what_it_lacks(
    write, tmp_path, layershift, monkeypatch
):
    started = []
    monkeypatch.setattr(
        "layershift.cli.running.run_workflow", lambda *given: started.append(given[0])
    )
    rows = (f"{'abc'[n // 40]},{text}" for n, text in enumerate(tiny.texts("garden", 100)))
    export = write("export.csv", "\n".join(["kind,text", *rows]))
    with contextlib.chdir(tmp_path):
        assert "Comparing 2 domains" in layershift(
            "compare", export, "--by", "kind", "--pairs", "all"
        )
        assert "Comparing 3 domains" in layershift(
            "compare", export, "--by", "kind", "--min-texts", 9
        )
        for wrong in ([], ["--period", "month"], [export, "--by", "kind"]):
            assert "one file and --by COLUMN" in layershift("compare", export, *wrong)
    assert started == ["results/export-by-kind/study.yaml"] * 2
    assert read_config(tmp_path / started[0])["pairs"] == "reference"


def test_init_writes_a_study_and_a_profile_and_overwrites_neither(tmp_path, layershift):
    with contextlib.chdir(tmp_path):
        assert "Wrote config.yaml" in layershift("init")
        (tmp_path / "config.yaml").write_text("mine")
        assert "Nothing to write" in layershift("init")
        assert "Wrote profiles/slurm/config.yaml" in layershift("init", "--profile", "slurm")
    assert (tmp_path / "config.yaml").read_text() == "mine"
    assert (tmp_path / "study.schema.json").is_file()


def test_precision_figures_and_dates_stay_until_they_are_named_again(
    write, tmp_path, layershift, monkeypatch
):
    monkeypatch.setattr("layershift.cli.running.run_workflow", lambda *given: 0)
    rows = (f"25/{11 + n % 2}/02,{n % 2},{t}" for n, t in enumerate(tiny.texts("garden", 80)))
    export = write("export.csv", "\n".join(["day,label,text", *rows]))
    by_month = ("--by", "day", "--period", "month", "--date-format", "%y/%m/%d")
    commands = {
        "export-by-month": ("compare", export, *by_month),
        "export-to-export": ("assess", export, export, "--model", "any"),
    }
    with contextlib.chdir(tmp_path):
        for name, command in commands.items():
            layershift(*command, "--precision", "bfloat16", "--no-figures")
            layershift(*command)
            study = read_config(tmp_path / "results" / name / "study.yaml")
            assert (study["embed"], study["report"]) == (
                {"precision": "bfloat16"},
                {"figures": False},
            )


def test_compare_passes_on_its_cores_length_and_pooling(write, tmp_path, layershift, monkeypatch):
    started = []
    monkeypatch.setattr("layershift.cli.running.run_workflow", lambda *given: started.extend(given))
    files = [write(f"{name}.txt", "\n".join(tiny.texts(name, 9))) for name in ("garden", "chat")]
    with contextlib.chdir(tmp_path):
        layershift("compare", *files, "--cores", 3, "--max-length", 16, "--pooling", "mean")
    [model] = yaml.safe_load((tmp_path / started[0]).read_text())["models"]
    assert (model["max_length"], model["pooling"], started[3]) == (16, "mean", 3)


@pytest.mark.xdist_group("project")
def test_inspect_says_what_a_file_holds(project, layershift, write):
    said = " ".join(layershift("inspect", project.results / "embeddings/tiny/chat.h5").split())
    assert "/cls float32 4 layer × 120 text × 32 hidden" in said
    assert "texts per split 40, 40, 40" in said and "model my model" in said
    assert "not a readable HDF5 file" in layershift("inspect", write("a.h5", "junk"))


@pytest.mark.xdist_group("project")
def test_shards_give_the_same_file_inside_another_workflow(project, unrun):
    other = unrun()
    other.config["embed"] = other.config["embed"] | {"shard_size": 70}
    (other.folder / "Snakefile").write_text(
        "import layershift, yaml\n"
        "module shift:\n"
        "    snakefile: layershift.snakefile()\n"
        "    config: yaml.safe_load(open('study.yaml'))\n"
        "use rule * from shift as shift_*\n"
        "onstart:\n"
        "    shift.onstart()\n"
        "rule mine:\n"
        "    input: 'results/toy/embeddings/tiny/chat.h5'\n"
    )
    done = other.call("snakemake", "--cores", "all", "mine")
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("localrule shift_embed_shard:") == 2
    assert not list(other.results.glob("parts/_shards/*/*")) and (other.results / ".lock").exists()
    paths = [own.results / "embeddings/tiny/chat.h5" for own in (project, other)]
    with h5py.File(paths[0]) as whole, h5py.File(paths[1]) as joined:
        assert list(whole) == list(joined) and list(whole["text"]) == list(joined["text"])
        for name in set(whole) - {"text"}:
            np.testing.assert_allclose(joined[name], whole[name], atol=1e-5)
        assert joined.attrs["pieces_per_word"] == pytest.approx(whole.attrs["pieces_per_word"])
    assert "Nothing to be done" in other.call("snakemake", "-n", "mine").stdout
    other.config["embed"]["pooling"] = ["mean"]
    assert "shift_embed_shard" in other.call("snakemake", "-n", "mine").stdout
