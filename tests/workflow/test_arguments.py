"""Snakemake's own arguments, and limits that a cluster sets."""

import re
import shutil

import h5py
import pytest

from layershift.disk import read_rows

SAMPLE = "results/toy/samples/garden.jsonl"


def planned(project, *arguments, **changes):
    done = project.snakemake("--dry-run", *arguments, **changes)
    assert done.returncode == 0, done.stdout + done.stderr
    return dict(re.findall(r"(?m)^(?:local)?rule (\w+):\n((?: +.*\n)+)", done.stdout + done.stderr))


def test_rules_run_under_their_earlier_names_only_if_those_are_asked_for(unrun):
    project, matched = unrun(), {"sample": {"size": 10, "splits": 3, "match_length": True}}
    settings = ["words:mem_mb=1234", "sample:mem_mb=567"]
    jobs = planned(
        project, "--until", "baseline", "states", "--set-resources", *settings, **matched
    )
    assert "baseline" in jobs and "mem_mb=1234" in jobs["words"] and "mem_mb=567" in jobs["sample"]
    jobs = planned(project, "--until", "bag_of_words", "probe_dataset", **matched)
    assert set(jobs) == {"sample_together", "bag_of_words", "probe_dataset"}


def test_copied_results_follow_new_settings_with_records_in_a_database(unrun):
    project, arguments = unrun(), ("--", SAMPLE, "--persistence-backend", "db")
    project.finish(*arguments)
    assert not project.finish(*arguments)[0]
    shutil.rmtree(project.folder / ".snakemake")
    project.finish(*arguments, sample={"size": 10, "splits": 3})
    assert len(list(read_rows(project.folder / SAMPLE))) == 30


def test_a_domain_that_ends_before_its_last_shards_is_embedded_whole(unrun):
    project, vectors = unrun(), "results/toy/embeddings/tiny/garden.h5"
    project.finish("--", vectors, sample={"size": 70, "splits": 3}, embed={"shard_size": 100})
    with h5py.File(project.folder / vectors) as file:
        assert list(file["split"]) == [0] * 40 + [1] * 40 + [2] * 40


@pytest.mark.xdist_group("project")
def test_the_report_stands_where_the_figures_cannot_be_drawn(copy):
    shutil.rmtree(copy.results / "figures")
    assert copy.stale(report={"figures": False}) == {"report", "all"}
    copy.prefix = ["prlimit", f"--as={12 << 30}"]
    _, said = copy.finish()
    assert "12 GB on virtual memory" in said and (copy.results / "report.html").is_file()
    assert [path.name for path in copy.results.glob("figures/[!.]*")] == ["README.txt"]
