"""Score one trained model, and its base before training."""

import hashlib

from layershift.adaptation.evaluation import generalisation, outcomes
from layershift.adaptation.metrics import FAMILIES
from layershift.encoding.loading import pick_device
from layershift.stages.job import Job, read_json, write_json
from layershift.stages.learner import untrained_learner
from layershift.tables import write_table


def run(job: Job) -> None:
    learner = untrained_learner(job.settings, job.input("pin"), job.input("data"))
    for objective, tests in read_json(job.input("tests")).items():
        learner.data["objectives"][objective] |= tests
    keys = {
        "adaptation": learner.settings.name,
        "base": learner.settings.base,
        "seed": learner.seed,
    }
    rows, kept = [], []
    for done, stage in enumerate(("before", "after")):
        job.progress(done, 2)
        if stage == "after":
            learner.load(job.input("trained").parent)
        learner.to(pick_device(job.settings["device"]))
        for objective, dataset, found in outcomes(learner):
            family, here = (
                learner.tasks[objective].scores,
                {"objective": objective, "dataset": dataset},
            )
            scores = FAMILIES[family](found).items()
            rows += [keys | here | dict(stage=stage, metric=m, value=v) for m, v in scores]
            if stage == "after":
                examples = hashlib.sha256(repr(learner.examples(objective, dataset)).encode())
                kept.append(
                    here | dict(family=family, examples=examples.hexdigest(), rows=found.tolist())
                )
    rows += [
        keys | dict(stage="after", metric=m, value=v) for m, v in generalisation(learner).items()
    ]
    write_table(job.output("adaptation"), rows)
    write_json(job.output("outcomes"), kept)
    write_table(
        job.output("training"),
        (
            keys
            | dict(objective=name, step=entry["step"], batches=entry["batches"][name], loss=loss)
            for entry in read_json(job.input("trained"))["log"]
            for name, loss in entry["losses"].items()
        ),
    )
