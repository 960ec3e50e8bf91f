import os
import time

import grimp
import pytest

from layershift.locations import PACKAGE
from layershift.staleness import STAGE_CODE, stage_files

pytestmark = pytest.mark.xdist_group("project")

LAST = {"tables", "report", "all"}
BELOW_CHAT = {
    *("sample chat", "embed tiny chat", "divergence tiny chat", "clustering tiny chat"),
    *("geometry tiny", "baseline chat", *LAST),
}


def costly(jobs):
    return {job for job in jobs if job.split()[0] in ("sample", "embed", "words", "states")}


def test_a_second_run_does_nothing_and_still_tells_the_findings(project):
    again = project.run()
    assert (again.stdout, again.stderr) == (project.first_run.stdout, "")


def test_touching_every_file_as_a_checkout_does_changes_nothing(project):
    now = time.time()
    for folder in (
        project.checkout,
        project.folder / "data",
        project.folder / "my model",
        project.results / "samples",
    ):
        for path in folder.rglob("*"):
            os.utime(path, (now, now))
    assert project.stale() == set()


def test_new_models_domains_and_measures_spare_what_was_there(project):
    jobs = project.stale(
        models=[*project.config["models"], {"name": "new", "id": "my model"}],
        domains=[*project.config["domains"], {"name": "more", "files": ["data/topics.csv"]}],
        measures=["cmd"],
        probes=[],
    )
    embeds = {f"embed new {domain}" for domain in ("garden", "chat", "more")} | {"embed tiny more"}
    assert costly(jobs) == {"sample more", *embeds}
    assert "divergence tiny chat" in jobs and "clustering tiny chat" not in jobs


def test_a_probes_settings_and_labels_do_not_run_the_model_again(project):
    pos, *others = project.config["probes"]
    changed = pos | {"seeds": [5], "train": pos["train"] | {"labels": {"DET": None}}}
    assert project.stale(probes=[changed, *others]) == {"probe tiny pos", *LAST}


def test_editing_a_chart_or_a_comment_embeds_nothing(project):
    code = project.checkout / "workflow/layershift"
    with (
        project.edited(code / "report/charts.py", lambda b: b.replace(b"#0072b2", b"#0072b3")),
        project.edited(
            code / "encoding/fast.py", lambda b: b.replace(b"The fast", b"A fast") + b"# hm\n"
        ),
    ):
        assert project.stale() == {"report", "all"}


def test_editing_a_corpus_reruns_just_what_rests_on_it(project):
    with project.edited(project.folder / "data/chat.jsonl", lambda b: b.replace(b"bro", b"sis")):
        assert project.stale() == BELOW_CHAT


def test_editing_the_tweet_normaliser_reruns_what_rests_on_it(project):
    path = project.checkout / "workflow/layershift/corpora/tweets.py"
    with project.edited(path, lambda b: b.replace(b'"@USER"', b'"@SOMEONE"')):
        assert project.stale() >= BELOW_CHAT


def test_editing_a_models_weights_reruns_it_and_samples_nothing(project):
    with project.edited(project.folder / "my model/model.safetensors", lambda b: b[:-4] + bytes(4)):
        jobs = project.stale()
    assert {"pin tiny", "embed tiny garden", "embed tiny chat", "probe tiny pos", *LAST} <= jobs
    assert not any(job.startswith(("sample", "words")) for job in jobs)


def test_a_sample_that_comes_out_the_same_keeps_its_embeddings(project):
    with project.edited(project.folder / "data/chat.jsonl", lambda b: b + b"\n\n"):
        assert "sample chat" in project.run("--", "prepare").stderr
        assert project.stale() == {"report", "all"}
    assert project.run("--", "prepare").returncode == 0


@pytest.mark.parametrize("stage", STAGE_CODE)
def test_the_table_of_each_stages_code_matches_its_imports(stage):
    graph, module = grimp.build_graph("layershift", cache_dir=None), f"layershift.stages.{stage}"
    imported = {module, *graph.find_upstream_modules(module)}
    paths = {PACKAGE.parent / f"{name.replace('.', '/')}.py" for name in imported}
    # Settings are tracked by value, and the others shape no result.
    names = ("errors", "locations", "outcome", "staleness", "stages/job", "version")
    exempt = {*PACKAGE.glob("study/*.py"), *(PACKAGE / f"{name}.py" for name in names)}
    listed = {path for path in stage_files(stage) if path.suffix == ".py"}
    assert listed == {path for path in paths - exempt if path.is_file()}
