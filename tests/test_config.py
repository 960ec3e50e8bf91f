import doctest
import importlib
import json
import pkgutil
import re
import subprocess
import sys

import jsonschema
import pytest
import yaml

import layershift
from layershift import InputError
from layershift.config import Source
from layershift.config.files import load_study, read_config, read_options
from layershift.config.schema import schema_text
from layershift.locations import workflow_root
from layershift.registry.formats import ANNOTATED_FORMATS, TEXT_FORMATS
from layershift.registry.measures import MEASURES
from layershift.registry.objectives import OBJECTIVES
from layershift.runtime.disk_estimate import disk_estimate
from layershift.stages.clustering import Clustering
from layershift.stages.differences import Differences
from layershift.stages.divergence import Divergence
from layershift.stages.embed import Embed
from layershift.stages.fetch import Fetch
from layershift.stages.plan import Plan
from layershift.stages.probe_dataset import ProbeDataset
from layershift.stages.probe_dataset.naming import dataset_of

MODELS = [{"name": "bert", "id": "some/bert"}]
DOMAINS = [{"name": "a", "corpus": "gutenberg"}, {"name": "b", "corpus": "medline"}]
PROBE = {"name": "p", "task": "pos", "train": {"corpus": "ewt-dev"}}
CHECK = {"name": "check", "model": "bert", "labelled": {"domain": "a"}, "new": DOMAINS}
PICK = {"name": "pick", "pool": {"corpus": "custrev"}, "like": {"domain": "b"}}


def trained(**source):
    return [{"name": "new", "base": "bert", "objectives": [{"kind": "mlm", "train": source}]}]


def study(**changes):
    return load_study({"study": "s", "models": MODELS, "domains": DOMAINS, **changes})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"assessments": [CHECK | {"model": "brt"}]}, "Did you mean 'bert'?"),
        ({"assessments": [CHECK | {"new": DOMAINS * 2}]}, "in the new domains 2 times"),
        ({"assessments": [CHECK | {"labelled": {"assessment": "check"}}]}, "cannot be results"),
        ({"assessments": [CHECK], "adaptations": trained(assessment="chek")}, "mean 'check'?"),
        (
            {"assessments": [CHECK | {"model": "new"}], "adaptations": trained(assessment="check")},
            "List that model before it",
        ),
        ({"sampel": {}}, "unknown key 'sampel'. Did you mean 'sample'?"),
        ({"sample": {"sise": 3}}, "sample: unknown key 'sise'. Did you mean 'size'?"),
        ({"measures": ["corall"]}, "Did you mean 'coral'?"),
        ({"study": "../up"}, "cannot be a name"),
        ({"study": "a" * 101}, "cannot be a name"),
        ({"sample": {"size": 25_001}}, "less than or equal to 25000"),
        ({"study": "nan"}, "cannot be a name"),
        ({"models": MODELS * 2}, "'bert' is in the models 2 times"),
        ({"models": [{"name": "bert"}]}, "models[0].id: this key is required"),
        ({"models": ["bert"]}, "expected keys and values"),
        ({"skip_models": ["bart"]}, "Did you mean 'bert'?"),
        ({"skip_models": ["bert"]}, "leaves no model"),
        ({"domains": DOMAINS[:1]}, "Add a domain"),
        ({"results_dir": __file__}, "is a file"),
        ({"domains": []}, "nothing to do"),
        ({"domains": [DOMAINS[0], {"name": "b"}]}, "either `corpus`"),
        ({"domains": [DOMAINS[0], {"name": "b", "corpus": "medlin"}]}, "Did you mean 'medline'?"),
        (
            {"domains": [DOMAINS[0], {"name": "b", "files": "gone.csv"}]},
            "No file matches 'gone.csv'",
        ),
        ({"domains": [DOMAINS[0], {**DOMAINS[1], "language": False}]}, "Put it in quotes"),
        ({"probes": [{**PROBE, "test": [{"name": "dev", "corpus": "ewt-test"}]}]}, "Rename"),
        ({"selections": [PICK | {"scorer": "random", "layer": 3}]}, "reads words"),
        ({"selections": [PICK | {"like": {"domain": "c"}}]}, "pick has the domain 'c'"),
        ({"selections": [PICK], "adaptations": trained(selection="pik")}, "Did you mean 'pick'?"),
        (
            {"selections": [PICK | {"model": "new"}], "adaptations": trained(selection="pick")},
            "List that model before",
        ),
        (
            {
                "selections": [PICK | {"scorer": "random"}],
                "adaptations": trained(selection="pick", weighted=True),
            },
            "domain classifier's odds",
        ),
        (
            {"selections": [PICK], "adaptations": trained(selection="pick", tweets=True)},
            "Move `tweets`",
        ),
        ({"compare_scorers": True, "sample": {"splits": 1}}, "two splits"),
    ],
)
def test_a_bad_config_is_told_its_cause_and_fix(changes, message):
    with pytest.raises(InputError) as error:
        Plan(study(**changes))
    assert message in str(error.value)


def test_a_file_with_models_inherits_nothing_from_the_quick_start():
    own = study()
    assert (own.sample.size, own.probes) == (1000, [])


def test_settings_without_models_change_the_quick_start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    changed = load_study({"sample": {"splits": 2}, "seed": 1})
    assert (changed.study, changed.seed) == ("quickstart", 1)
    assert (changed.sample.size, changed.sample.splits) == (100, 2)


def test_broken_yaml_names_the_line(write):
    with pytest.raises(InputError, match="line 2"):
        read_config(write("study.yaml", "study: a\n\tmodels: []\n"))


def test_a_repeated_key_is_refused_and_a_merged_one_is_not(write):
    with pytest.raises(InputError, match="line 3: 'sample' is given twice"):
        read_config(write("study.yaml", "sample: {splits: 2}\nseed: 1\nsample: {size: 5}\n"))
    assert read_config(write("study.yaml", "a: &a {x: 1}\nb: {<<: *a, x: 2}"))["b"] == {"x": 2}


def test_shipped_studies_are_valid():
    root = workflow_root()
    for path in (root / "config.yaml", *root.glob("resources/studies/*.yaml")):
        assert Plan(load_study(read_config(path))).jobs(Fetch)


def test_probes_on_the_same_words_share_a_dataset():
    test = [{"name": "web", "corpus": "ewt-test"}]
    penn = {**PROBE, "name": "q", "train": {"corpus": "ewt-dev", "tags": "penn"}, "test": test}
    jobs = Plan(study(probes=[{**PROBE, "test": test}, penn])).jobs(ProbeDataset)
    assert [job.dataset for job in jobs] == ["ewt-dev", "ewt-test"]


def test_only_options_that_decide_the_words_name_a_dataset():
    def name(pooled, **options):
        return dataset_of(Source(**{"files": "a.txt"} | options), pooled).name

    assert name(False) == name(False, files="./a.txt", label_column=3, labels={"X": None})
    assert (
        name(True) == name(True, label_column="y", labels={0: "no"}) != name(True, labels={0: None})
    )
    assert name(False) != name(False, max_texts=9)
    assert name(True) == name(True, tweets=False, encoding="utf-8", corpus=[])
    of_tweets = {"files": [], "corpus": "wnut17-tweets"}
    assert name(True, **of_tweets, tweets=True) == "wnut17-tweets-pooled"
    assert name(True, **of_tweets, tweets=False) != "wnut17-tweets-pooled"


def test_every_entry_of_the_registry_names_something_to_call():
    tables = (MEASURES, TEXT_FORMATS, ANNOTATED_FORMATS, OBJECTIVES)
    assert all(callable(pkgutil.resolve_name(entry[0])) for t in tables for entry in t.values())


def test_the_command_and_the_declarations_load_nothing_heavy():
    code = (
        "import sys, layershift.cli.main, layershift.cli.running, layershift.cli.comparing,"
        " layershift.runtime.hooks, layershift.runtime.rules; layershift.stages.all_stages();"
        "print(*{'torch', 'transformers', 'pandas', 'sklearn', 'pooch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_every_public_name_loads():
    assert all(callable(getattr(layershift, name)) for name in layershift.__all__)


def test_the_examples_in_docstrings_hold():
    modules = pkgutil.walk_packages(layershift.__path__, "layershift.")
    results = [doctest.testmod(importlib.import_module(module.name)) for module in modules]
    assert sum(r.attempted for r in results) > 0
    assert sum(r.failed for r in results) == 0


@pytest.mark.parametrize(
    "cells",
    ["labels: {yes: a}", "labels: {a: true}", "where: {id: 010}", "where: {a: no}", "sheet: 1.10"],
)
def test_a_cell_that_yaml_would_change_needs_quotes(write, cells):
    with pytest.raises(InputError, match=r"line 2: YAML reads .* Put it in quotes"):
        read_config(write("a.yaml", f"domains:\n- {{{cells}}}"))


def test_cells_that_yaml_keeps_need_no_quotes(write):
    kept = read_config(write("a.yaml", "{labels: {0: '007', 1.5: null}, where: {ok: true}}"))
    assert Source(files=["a"], **kept).labels == {"0": "007", "1.5": None}


def test_results_can_go_where_a_variable_points(monkeypatch, tmp_path):
    monkeypatch.setenv("SCRATCH", str(tmp_path))
    assert Plan(study(results_dir="${SCRATCH}/x")).results.parent == tmp_path / "x"


@pytest.mark.parametrize(
    ("seeds", "runs", "baseline"),
    [([1, 5], ["other"], ["new.seed-1"]), ([7], ["other"], ["new", "new.seed-1"])],
)
def test_two_recipes_are_compared_on_the_seeds_that_they_share(seeds, runs, baseline):
    [plain] = trained(domain="b")
    other = plain | {"name": "other", "baseline": "new", "seeds": seeds}
    [job] = Plan(study(adaptations=[plain | {"seeds": [0, 1]}, other])).jobs(Differences)
    assert (job.runs, job.baseline_runs) == (runs, baseline)


def test_the_schema_is_current_and_agrees_with_the_config():
    root = workflow_root()
    assert (root / "resources/study.schema.json").read_text() == schema_text()
    assert json.loads(schema_text())["properties"]["probes"]["description"] == "see probes"
    validator = jsonschema.Draft202012Validator(json.loads(schema_text()))
    for path in (
        root / "config.yaml",
        root / "resources/new-study.yaml",
        *root.glob("resources/studies/*.yaml"),
    ):
        validator.validate(read_config(path))
    valid = {
        "study": "s",
        "models": MODELS,
        "domains": [{"name": "a", "files": "x", "where": {"n": 1}}],
    }
    assert validator.is_valid(valid) and validator.is_valid({"seed": 1})
    size = validator.schema["$defs"]["Sample"]["properties"]["size"]
    assert size["description"].startswith("texts per split")
    for wrong in (
        {"sampel": {}},
        {"study": "Up"},
        {"measures": "corall"},
        {"sample": {"size": 10**6}},
    ):
        assert not validator.is_valid(valid | wrong)


def test_every_comment_of_a_new_study_can_be_switched_on():
    _, body = (workflow_root() / "resources/new-study.yaml").read_text().split("study: ", 1)
    whole = load_study(yaml.safe_load("study: " + re.sub(r"(?m)^( *)# ", r"\1", body)))
    assert whole.probes and whole.selections and whole.adaptations and len(whole.domains) == 5


def test_the_conda_environment_has_the_pins_of_the_requirements():
    folder = workflow_root() / "envs"
    pins = re.findall(r"(?m)^(?!snakemake)\S+==\S+", (folder / "requirements.txt").read_text())
    assert read_config(folder / "layershift.yaml")["dependencies"][-1] == {"pip": pins}


def test_costs_follow_the_model_and_the_sample(write):
    def plan(layers, size, **changes):
        config = write(
            f"{layers}/config.json", json.dumps({"n_layers": layers, "dim": 100, "vocab_size": 9})
        )
        models = [{"name": "m", "id": str(config.parent)}]
        return Plan(study(models=models, sample={"size": size}, **changes))

    def cost(stage, plan, input_bytes=0):
        return plan.jobs(stage)[0].cost(plan, input_bytes)

    small, deep, large = (cost(Embed, plan(*shape)) for shape in ((4, 500), (8, 500), (4, 1000)))
    assert deep.flops == large.flops == 2 * small.flops and deep.memory > small.memory
    assert (small.gpus, cost(Embed, plan(4, 500, embed={"device": "cuda"})).gpus) == (0, 1)
    assert cost(Divergence, plan(4, 10_000)).megabytes > 3000
    assert next(disk_estimate(plan(4, 10_000))).startswith("Disk: about 0.40 GB")  # half is shards
    assert cost(Clustering, plan(4, 1000)) == cost(Clustering, plan(4, 1000), 2 * 10**7)


@pytest.mark.parametrize(
    "text", ["sample: {size: 1,000}", "sample: {size: 1,080}", "sample:\n  size: 1,000"]
)
def test_a_comma_in_a_number_is_named(write, text):
    with pytest.raises(InputError, match="Write numbers without commas"):
        study(**read_config(write("a.yaml", text)))


def test_a_bare_null_on_the_command_line_drops_a_label():
    found = read_options(['labels={"MISC": null, null: a, b: "null"}', "where={a: null}"])
    assert found == {"labels": {"MISC": None, "null": "a", "b": "null"}, "where": {"a": "null"}}
