"""Which jobs a change makes stale."""

import os
import time

import grimp
import pytest

from layershift.runtime.fingerprints import stage_code
from layershift.stages import all_stages

pytestmark = pytest.mark.xdist_group("project")

LAST = {"tables", "report", "figures", "all"}
BELOW_CHAT = {
    *("sample chat", "embed tiny chat", "divergence tiny chat", "clustering tiny chat"),
    *(
        "geometry tiny",
        "explain tiny",
        "bag_of_words chat",
        "check_sample chat",
        "check_tokens tiny",
        *LAST,
    ),
}


def costly(jobs):
    return {job for job in jobs if job.split()[0] in ("sample", "embed", "probe_dataset", "states")}


@pytest.mark.parametrize("arguments", [(), ("--", "--config", "seed=0")])
def test_a_second_run_does_nothing_and_still_tells_the_findings(project, arguments):
    again = project.run(*arguments)
    assert (again.stdout, again.stderr) == (project.first_run.stdout, "")


def test_touching_every_file_as_a_checkout_does_changes_nothing(copy):
    now = time.time()
    for folder in (
        copy.checkout,
        copy.folder / "data",
        copy.folder / "my model",
        copy.results / "samples",
    ):
        for path in folder.rglob("*"):
            os.utime(path, (now, now))
    assert copy.stale() == set()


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


@pytest.mark.parametrize(
    "edit",
    [
        ("report/render/chart_names.py", "#0072b2", "#0072b3"),
        ("report/render/template/report.css", "}", " }"),
    ],
)
def test_editing_a_chart_or_a_comment_embeds_nothing(copy, edit):
    copy.edit(*edit)
    copy.edit("corpora/sampling.py", "Seeded samples", "Samples")
    copy.edit("corpora/sampling.py", "# Matching", "# So matching")
    assert copy.stale() == {"report", "figures", "all"}


def test_editing_a_corpus_reruns_just_what_rests_on_it(copy):
    copy.edit("data/chat.jsonl", "bro", "sis")
    assert copy.stale() == BELOW_CHAT


def test_editing_the_tweet_normaliser_reruns_what_rests_on_it(copy):
    copy.edit("corpora/tweets.py", '"@USER"', '"@SOMEONE"')
    assert copy.stale() >= BELOW_CHAT


def test_editing_a_models_weights_reruns_it_and_samples_nothing(copy):
    weights = copy.folder / "my model/model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    jobs = copy.stale()
    assert {"pin tiny", "embed tiny garden", "embed tiny chat", "probe tiny pos", *LAST} <= jobs
    assert not any(job.startswith(("sample", "probe_dataset")) for job in jobs)


def test_a_sample_that_comes_out_the_same_keeps_its_embeddings(copy):
    copy.edit("data/chat.jsonl", 'freunde"}\n', 'freunde"}\n\n\n')
    assert copy.finish("--", "prepare")[0] == {"sample chat"}
    assert copy.stale() == {"check_sample chat", *LAST}  # the count of blank lines has changed


def test_editing_a_constant_of_the_config_reruns_the_stages_that_use_it(copy):
    copy.edit("config/study.py", "MOST_EXPLAINED = 10_000", "MOST_EXPLAINED = 50")
    assert "explain tiny" in copy.stale()


def test_a_stages_code_hash_covers_all_that_it_imports():
    graph = grimp.build_graph("layershift", cache_dir=None)
    # The config's imports go into settings, encoding has a version, and the rest shape no result.
    exempt = ("config", "encoding", "errors", "locations", "version", "stages.job")
    declarations = [stage.__module__ for stage in all_stages()]
    for module in graph.modules:
        is_exempt = module.removeprefix("layershift.").startswith(exempt)
        if is_exempt or module in (
            *declarations,
            "layershift.stages",
            "layershift.stages.by_domain",
            "layershift.stages.encoding",
        ):
            for imported in graph.find_modules_directly_imported_by(module):
                graph.remove_import(importer=module, imported=imported)
    for stage in all_stages():
        imported = graph.find_upstream_modules(f"{stage.__module__}.run") - {"layershift"}
        wanted = {
            name for name in imported if not name.removeprefix("layershift.").startswith(exempt)
        }
        assert wanted and wanted <= set(stage_code(stage)), stage
