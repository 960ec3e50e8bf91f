import os
from dataclasses import replace

import pytest

TOO_LARGE = {"size": 45, "splits": 70}  # even for splits of two texts


@pytest.fixture
def fresh(unrun):
    project = unrun()
    project.config["probes"] = []
    return project


def message(done):
    """All that `layershift run` printed besides progress."""
    assert done.returncode == 1 and done.stdout == ""
    return "\n".join(line for line in done.stderr.splitlines() if not line.startswith("done  "))


def test_a_misspelt_key_is_all_that_is_printed(fresh):
    expected = "sample: unknown key 'sise'. Did you mean 'size'?"
    assert (
        message(fresh.run(sample={"sise": 3}))
        == f"Please fix the study's settings (study.yaml):\n  {expected}"
    )
    bare = fresh.snakemake(sample={"sise": 3})
    assert bare.stderr.strip().endswith(expected) and "Traceback" not in bare.stderr


def test_a_missing_file_or_study_is_named(fresh):
    domains = [*fresh.config["domains"], {"name": "x", "files": ["gone.csv"]}]
    assert message(fresh.run(domains=domains)).startswith("No file matches 'gone.csv'. Check")
    assert "Did you mean 'paper'?" in message(fresh.call("layershift", "run", "papr"))


def test_too_few_texts_is_said_last_by_bare_snakemake_too(fresh):
    said = message(fresh.run(sample=TOO_LARGE))
    assert said.startswith("The domain 'garden' has 120 usable texts") and "\n" not in said
    bare = fresh.snakemake("--keep-going", "prepare", sample=TOO_LARGE)
    assert bare.stderr.strip().endswith(said) and "Traceback" not in bare.stderr
    assert (fresh.results / "samples/chat.jsonl").is_file()


def test_a_failure_is_told_under_another_working_directory(fresh, tmp_path):
    fresh.run("--", "--list-rules", sample=TOO_LARGE)  # writes the study's file
    files = ["-s", fresh.checkout / "Snakefile", "--configfile", fresh.folder / "study.yaml"]
    outside = replace(fresh, folder=tmp_path)
    done = outside.call("snakemake", *files, "-c1", "--directory", fresh.folder, "prepare")
    assert done.stderr.strip().splitlines()[-1].startswith("The domain 'garden' has 120 usable")


@pytest.mark.parametrize("place", ["results", "cache"])
def test_a_folder_that_cannot_be_written_gets_one_line(fresh, place):
    (folder := fresh.folder / place).mkdir(mode=0o555)
    # Root writes anywhere, unless it gives up that right.
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    fresh.prefix, fresh.environment = (
        as_a_user,
        fresh.environment | {"XDG_CACHE_HOME": str(fresh.folder / "cache")},
    )
    said = message(fresh.run("--", "prepare"))
    assert said.startswith(str(folder)) and "Permission denied. Check" in said and "\n" not in said


def test_no_network_is_named_as_the_cause(fresh):
    done = fresh.run(
        models=[{"name": "m", "id": "some/model"}], environment={"HF_HUB_OFFLINE": "1"}
    )
    assert message(done).startswith("The model 'some/model' is not in the cache, and the Hugging")


def test_arguments_after_the_dashes_go_to_snakemake(fresh):
    done = fresh.call(
        "layershift", "run", "--", "--configfile", "study.yaml", "-n", "--config", "study=other"
    )
    assert "results/other/report.html" in done.stdout + done.stderr
