"""Train one seed of an adaptation."""

import functools
import hashlib
import itertools
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from layershift.adaptation.learner import Learner
from layershift.adaptation.loop import Validation, train
from layershift.adaptation.processes import run_together
from layershift.encoding.loading import pick_device
from layershift.fingerprints import file_hash
from layershift.stages.job import Job, write_json
from layershift.stages.learner import untrained_learner
from layershift.staleness import code_hash
from layershift.study import Adaptation


def run(job: Job) -> None:
    adaptation, folder = Adaptation(**job.settings["adaptation"]), job.output("trained").parent
    pin, data = job.input("pin"), job.input("data")
    # Snakemake does not know of the checkpoint, so its name says all that it is good for.
    identity = repr([job.settings, file_hash(pin), file_hash(data), code_hash("adapt")])
    scratch = folder.parent / "_unfinished" / folder.name
    scratch.mkdir(parents=True, exist_ok=True)
    checkpoint = scratch / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.pt"

    def tell(validation: Validation) -> None:
        losses = ", ".join(f"{name} {loss:.3f}" for name, loss in validation["losses"].items())
        job.say(f"step {validation['step']}, dev loss {losses}")
        job.progress(validation["step"], adaptation.steps)

    work = functools.partial(_train, job.settings, pin, data, checkpoint)
    learner, log = run_together(adaptation.processes, functools.partial(work, tell), work)
    learner.save(scratch / "model")
    write_json(scratch / "model" / job.output("trained").name, {**job.settings, "log": log})
    _set_aside(folder, job)
    (scratch / "model").rename(folder)
    shutil.rmtree(scratch)


def _train(
    settings: Mapping[str, Any],
    pin: Path,
    data: Path,
    checkpoint: Path,
    tell: Callable[[Validation], None] = print,
) -> tuple[Learner, list[Validation]]:
    learner = untrained_learner(settings, pin, data)
    return learner, train(learner, pick_device(settings["device"]), checkpoint, tell)


def _set_aside(folder: Path, job: Job) -> None:
    if not any(folder.iterdir()):
        folder.rmdir()
        return
    places = (folder.parent / "_stale" / f"{folder.name}.{n}" for n in itertools.count(1))
    place = next(place for place in places if not place.exists())
    place.parent.mkdir(exist_ok=True)
    folder.rename(place)
    job.say(f"the earlier model is now {place}")
