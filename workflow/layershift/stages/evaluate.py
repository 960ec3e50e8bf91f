"""Score one trained model, and its base before training."""

import hashlib
import uuid
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import numpy as np

from layershift.adaptation.evaluation import generalisation, outcomes
from layershift.adaptation.learner import Learner
from layershift.adaptation.metrics import Scores, scoring
from layershift.encoding.loading import pick_device
from layershift.stages.job import Job, read_json, write_json
from layershift.stages.learner import untrained_learner
from layershift.staleness import code_hash
from layershift.tables import write_table


def run(job: Job) -> None:
    learner = untrained_learner(job.settings, job.input("pin"), job.input("data"))
    for objective, tests in read_json(job.input("tests")).items():
        learner.data["objectives"][objective] |= tests
    learner.to(pick_device(job.settings["device"]))
    found = {"before": {key: _before(job, learner, *key) for key in _datasets(learner)}}
    job.progress(1, 2)
    learner.load(job.input("trained").parent)
    found["after"] = {key: outcomes(learner, *key) for key in _datasets(learner)}

    own = learner.settings
    keys = {"adaptation": own.name, "base": own.base, "seed": learner.seed}
    rows = [
        keys | dict(stage=stage, objective=objective, dataset=dataset, metric=metric, value=value)
        for stage in found
        for (objective, dataset), table in found[stage].items()
        for metric, value in _scores(learner, objective, table).items()
    ]
    measures = generalisation(learner).items()
    rows += [keys | dict(stage="after", metric=metric, value=value) for metric, value in measures]
    log = read_json(job.input("trained"))["log"]
    rows += [
        keys | dict(stage="after", dataset="unlabelled", metric=f"labelled:{label}", value=count)
        for label, count in log[-1].get("pseudo_labels", {}).items()
    ]
    write_table(job.output("adaptation"), rows)
    write_json(
        job.output("outcomes"),
        [
            {
                "objective": objective,
                "dataset": dataset,
                "family": learner.tasks[objective].scores,
                "labels": learner.tasks[objective].labels,
                "examples": _digest(learner.examples(objective, dataset)),
                "rows": table.tolist(),
            }
            for (objective, dataset), table in found["after"].items()
        ],
    )
    curves = (
        keys | dict(objective=name, step=entry["step"], batches=entry["batches"][name], loss=loss)
        for entry in log
        for name, loss in entry["losses"].items()
    )
    write_table(job.output("training"), curves)


def _scores(learner: Learner, objective: str, table: np.ndarray) -> Scores:
    task = learner.tasks[objective]
    return scoring(task.scores, task.labels, table)(table)


def _datasets(learner: Learner) -> Iterator[tuple[str, str]]:
    for objective, datasets in learner.data["objectives"].items():
        yield from ((objective, dataset) for dataset in datasets if dataset != "train")


def _before(job: Job, learner: Learner, objective: str, dataset: str) -> np.ndarray:
    """The recipes of a study mostly start from one model, which is then scored only once."""
    task = learner.tasks[objective]
    decisive = [
        read_json(job.input("pin")),
        task.settings.model_dump(include={"kind", "name", "task", "prefix", "generator"}),
        (task.labels, learner.seed, learner.body.max_length, job.settings["content"]),
        learner.examples(objective, dataset),
        (code_hash("evaluate"), task.model.device, version("torch"), version("transformers")),
    ]
    path = job.output("outcomes").parent.with_name("_before") / f"{_digest(decisive)}.npy"
    if not path.is_file():
        path.parent.mkdir(exist_ok=True)
        partial = Path(f"{path}.{uuid.uuid4()}.npy")  # another job may be at it too
        np.save(partial, outcomes(learner, objective, dataset))
        partial.replace(path)
    return np.load(path)


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
