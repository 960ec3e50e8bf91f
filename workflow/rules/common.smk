import atexit
import json
import re
import shlex
import sys
from pathlib import Path

from layershift.errors import InputError
from layershift.locations import PACKAGE, workflow_root
from layershift.outcome import forget_failures, print_failures, print_findings
from layershift.plan import Plan
from layershift.staleness import code_hash
from layershift.study_file import load_study

try:
    study = load_study(config, [Path(path) for path in workflow.overwrite_configfiles])
    plan = Plan(study)
except InputError as error:
    sys.exit(str(error))

training = plan.training
OUT = plan.results
ENVIRONMENT = str(workflow_root() / "envs" / "layershift.yaml")
MODELS = [model.name for model in study.active_models]
DOMAINS = [domain.name for domain in study.domains]
GIVEN_PINS = [OUT / f"pins/{name}.json" for name in MODELS if name not in training.adaptations]
SAMPLES = [OUT / f"samples/{domain}.jsonl" for domain in DOMAINS]
# The texts that nothing may be trained on.
MEASURED = [*SAMPLES, *(OUT / f"datasets/{dataset}.jsonl" for dataset in plan.probe_tests())]

uses_conda = any(m.name == "CONDA" for m in workflow.deployment_settings.deployment_method)
PYTHON = Path("python" if uses_conda else sys.executable)
# A conda environment holds the dependencies alone, so that an edit here needs no new one.
ENTRY = (
    f"-P {shlex.quote(str(PACKAGE / 'stages/launch.py'))}" if uses_conda else "-m layershift.stages"
)


def run_stage(stage):
    """The command of every rule. Its params `settings` and `code` decide when a job is stale.

    Snakemake tracks neither a Path nor a function of the input, so `python` and `context` do not.
    """
    arguments = "{params.settings:q} {params.context:q} {log:q}"
    return "{params.python:q} %s %s %s" % (ENTRY, stage, arguments)


def context(wildcards, input, output):
    """What a job needs and what has no bearing on its results."""

    def by_name(files):
        return {k: [str(v)] if isinstance(v, str) else list(map(str, v)) for k, v in files.items()}

    return json.dumps(
        {
            "names": list(wildcards),
            "inputs": by_name(input),
            "outputs": by_name(output),
            "environment": {"LAYERSHIFT_MIRROR": study.mirror} if study.mirror else {},
        }
    )


def settings(describe):
    """One job's own settings as sorted JSON, from the method of `plan` that gives them."""
    return lambda wildcards: json.dumps(describe(**dict(wildcards.items())), sort_keys=True)


def corpus_pins(names):
    return [OUT / "pins" / "corpora" / f"{name}.json" for name in names]


def trained(run):
    """The file that stands for a trained model. Snakemake never deletes the folder around it."""
    return OUT / "models" / run / "training.json"


def clustering_for_layer(wildcards):
    """What `layer: auto` goes by: the target's domain against the reference, or else all."""
    chosen = training.selections[wildcards.selection]
    if not chosen.reads_vectors or chosen.layer != "auto":
        return []
    domains = [chosen.like.domain] if chosen.like.domain in DOMAINS[1:] else DOMAINS[1:]
    return [OUT / f"parts/{study.model_of(chosen)}/{name}/clustering.csv" for name in domains]


def pin_of_selection(wildcards):
    model = study.model_of(training.selections[wildcards.selection])
    return [OUT / f"pins/{model}.json"] if model else []


def outcomes_of(side):
    return lambda wildcards: [
        OUT / f"parts/_runs/{run}/outcomes.json"
        for run in training.compared_runs(wildcards.adaptation)[side]
    ]


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    model=one_of(MODELS),
    domain=one_of(DOMAINS),
    corpus=one_of(plan.corpora),
    probe=one_of(probe.name for probe in study.probes),
    dataset=one_of(plan.datasets),
    adaptation=one_of(training.adaptations),
    selection=one_of(training.selections),
    shard=r"\d+",
    run=one_of(training.runs),
