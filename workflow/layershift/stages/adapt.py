"""Train one seed of an adaptation."""

import functools
import hashlib
import itertools
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch

from layershift.adaptation.learner import Learner
from layershift.adaptation.loop import Validation, train
from layershift.adaptation.processes import run_together
from layershift.adaptation.self_training import self_train
from layershift.encoding.loading import pick_device
from layershift.errors import InputError
from layershift.fingerprints import file_hash
from layershift.stages.job import Job, read_json, write_json
from layershift.stages.learner import untrained_learner
from layershift.staleness import code_hash
from layershift.study import Adaptation

# Snakemake deletes the declared copy of this before a job starts. This one stays with its model.
_RECORD = "adaptation.json"


def run(job: Job) -> None:
    pin, data, folder = job.input("pin"), job.input("data"), job.output("trained").parent
    # Snakemake tracks neither the checkpoint nor the record, so each says what it is good for.
    inputs = repr([job.settings, file_hash(pin), file_hash(data), code_hash("adapt")])
    identity, record = hashlib.sha256(inputs.encode()).hexdigest()[:16], folder / _RECORD
    if not record.is_file() or read_json(record)["identity"] != identity:
        _train_into(folder, identity, job)
    shutil.copyfile(record, job.output("trained"))


def _train_into(folder: Path, identity: str, job: Job) -> None:
    adaptation, device = (
        Adaptation(**job.settings["adaptation"]),
        pick_device(job.settings["device"]),
    )
    if device.type != "cpu" and adaptation.processes > torch.accelerator.device_count():
        raise InputError(f"{adaptation.name} has more `processes` than there are GPUs. Lower it.")
    scratch = folder.parent / "_unfinished" / folder.name
    scratch.mkdir(parents=True, exist_ok=True)
    pin, data, checkpoint = job.input("pin"), job.input("data"), scratch / f"{identity}.pt"

    def tell(validation: Validation) -> None:
        losses = ", ".join(f"{name} {loss:.3f}" for name, loss in validation["losses"].items())
        job.say(f"step {validation['step']}, dev loss {losses}")
        job.progress(validation["step"], adaptation.steps)

    work = functools.partial(_train, job.settings, pin, data, checkpoint)
    learner, log = run_together(adaptation.processes, functools.partial(work, tell), work)
    learner.save(scratch / "model")
    write_json(scratch / "model" / _RECORD, {**job.settings, "identity": identity, "log": log})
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
    def untrained(seed: int) -> Learner:
        return untrained_learner({**settings, "seed": seed}, pin, data)

    adaptation, device = Adaptation(**settings["adaptation"]), pick_device(settings["device"])
    if adaptation.self_training:
        return self_train(adaptation, untrained, settings["seed"], device, checkpoint, tell)
    learner = untrained(settings["seed"])
    return learner, train(learner, device, checkpoint, tell)


def _set_aside(folder: Path, job: Job) -> None:
    if not any(folder.iterdir()):
        folder.rmdir()
        return
    places = (folder.parent / "_stale" / f"{folder.name}.{n}" for n in itertools.count(1))
    place = next(place for place in places if not place.exists())
    place.parent.mkdir(exist_ok=True)
    folder.rename(place)
    job.say(f"the earlier model is now {place}")
