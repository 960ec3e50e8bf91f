from collections.abc import Iterator
from importlib.metadata import version

import numpy as np

from layershift.adaptation.evaluation import generalisation, outcomes
from layershift.adaptation.metrics import Scores, scoring
from layershift.adaptation.model import MultiTaskModel
from layershift.adaptation.objectives.base import Examples
from layershift.disk import atomic_write, read_json, write_json
from layershift.encoding.devices import must_fit, pick_device
from layershift.hashing import digest
from layershift.stages.adapt.untrained import untrained_model
from layershift.stages.evaluate import ADAPTATION, TRAINING, Evaluate
from layershift.stages.job import Job


def run(settings: Evaluate, job: Job) -> None:
    model = untrained_model(settings, job, settings.seed)
    for objective, tests in read_json(job.input("tests")).items():
        model.data["objectives"][objective] |= tests
    device = pick_device(settings.device)
    with must_fit(f"The evaluation of {settings.adaptation.name}", device):
        _evaluate(model.to(device), settings, job)


def _evaluate(model: MultiTaskModel, settings: Evaluate, job: Job) -> None:
    found = {"before": {key: _before(job, model, *key) for key in _datasets(model)}}
    new_heads = [name for name, task in model.tasks.items() if task.has_new_head]
    job.progress(1, 2)
    model.load(job.input("trained").parent)
    found["after"] = {key: outcomes(model, *key) for key in _datasets(model)}

    run = {"adaptation": settings.adaptation.name, "seed": settings.seed}
    keys = run | {"base": settings.adaptation.base}
    rows = [
        keys | dict(stage=stage, objective=objective, dataset=dataset, metric=metric, value=value)
        for stage in found
        for (objective, dataset), table in found[stage].items()
        for metric, value in _scores(model, objective, table).items()
    ]
    rows += [
        keys | dict(stage="before", objective=o, metric="new_head", value=1) for o in new_heads
    ]
    measures = generalisation(model).items()
    rows += [keys | dict(stage="after", metric=metric, value=value) for metric, value in measures]
    log = read_json(job.input("trained"))["log"]
    rows += [
        keys | dict(stage="after", dataset="unlabelled", metric=f"labelled:{label}", value=count)
        for label, count in log[-1].get("pseudo_labels", {}).items()
    ]
    job.write(ADAPTATION, rows)
    write_json(
        job.output("outcomes"),
        [
            {
                "objective": objective,
                "dataset": dataset,
                "family": model.tasks[objective].scores,
                "labels": model.tasks[objective].labels,
                "examples": digest(model.examples(objective, dataset)),
                "groups": _group_numbers(model.examples(objective, dataset)),
                "rows": table.tolist(),
            }
            for (objective, dataset), table in found["after"].items()
        ],
    )
    curves = (
        run | dict(objective=name, step=entry["step"], batches=entry["batches"][name], loss=loss)
        for entry in log
        for name, loss in entry["losses"].items()
    )
    job.write(TRAINING, curves)


def _group_numbers(examples: Examples) -> list[int]:
    numbers: dict[str, int] = {}
    return [numbers.setdefault(example["group"], len(numbers)) for example in examples]


def _scores(model: MultiTaskModel, objective: str, table: np.ndarray) -> Scores:
    task = model.tasks[objective]
    return scoring(task.scores, task.labels, table)(table)


def _datasets(model: MultiTaskModel) -> Iterator[tuple[str, str]]:
    for objective, datasets in model.data["objectives"].items():
        yield from ((objective, dataset) for dataset in datasets if dataset != "train")


def _before(job: Job, model: MultiTaskModel, objective: str, dataset: str) -> np.ndarray:
    """The recipes of a study mostly start from one model, which is then scored only once."""
    task = model.tasks[objective]
    decisive = [
        read_json(job.input("pin")),
        task.settings.model_dump(include={"kind", "name", "task", "prefix", "generator"}),
        (task.settings.source_language, task.settings.target_language),
        (task.labels, model.seed, model.backbone.max_length, model.backbone.helpers),
        model.examples(objective, dataset),
        (job.code, str(task.model.device), version("torch"), version("transformers")),
    ]
    path = job.output("outcomes").parent.with_name("_before") / f"{digest(decisive)}.npy"
    if not path.is_file():
        with atomic_write(path) as partial, partial.open("wb") as stream:
            np.save(stream, outcomes(model, objective, dataset))
    return np.load(path)
