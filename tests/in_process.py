"""Running a study's light stages here, without Snakemake."""

import importlib

from layershift.config import Study
from layershift.stages.job import Job
from layershift.stages.measured import Measuring
from layershift.stages.plan import Plan
from layershift.stages.sample import Sampling


def plan_of(folder, **config):
    config = {"models": [{"name": "m", "id": "x"}], **config}
    return Plan(Study(study="s", results_dir=str(folder), **config))


def run(plan, settings, inputs, **outputs):
    """Paths are names under the results. Gives the job's tables."""

    def paths(names):
        return {
            k: [plan.results / n for n in ([v] if isinstance(v, str) else v)]
            for k, v in names.items()
        }

    (plan.results / "samples").mkdir(parents=True, exist_ok=True)
    outputs |= {table.name: f"{table.name}.csv" for table in settings.tables}
    job = Job("", plan.results, paths(inputs), paths(outputs), plan.results / "job.log")
    importlib.import_module(f"{type(settings).__module__}.run").run(settings, job)
    return {table.name: table.read(job.output(table.name)) for table in settings.tables}


def sample(plan):
    """Gives the samples' names."""
    for job in plan.jobs(Sampling):
        names = [name for name, source in plan.sources.items() if source.name in job.domains]
        suffixes = {"texts": "jsonl", "counts": "json", "copies": "npy"}
        run(
            plan,
            job,
            {},
            **{key: [f"samples/{n}.{s}" for n in names] for key, s in suffixes.items()},
        )
    return [f"samples/{name}.jsonl" for name in plan.domains]


def training_inputs(plan):
    """Those of a selection or of training data, from the study's samples."""
    sample(plan)
    run(plan, plan.jobs(Measuring)[0], {}, exclusion="measured.json")
    return {"measured": "measured.json", "selections": [], "assessments": []}
