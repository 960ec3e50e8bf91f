import dataclasses
import functools
import shutil
from pathlib import Path

import torch

from layershift.adaptation.loop import Validation, train
from layershift.adaptation.processes import launch
from layershift.adaptation.self_training import self_train
from layershift.disk import read_json, write_json
from layershift.encoding.devices import must_fit, pick_device
from layershift.errors import InputError
from layershift.hashing import digest
from layershift.stages.adapt import Adapt
from layershift.stages.adapt.record import Inputs, new_record, why_stale
from layershift.stages.adapt.untrained import untrained_model
from layershift.stages.job import Job
from layershift.stages.model_folders import put_in_place, scratch

# Snakemake deletes the declared copy of this before a job starts. This one stays with its model.
_RECORD = "adaptation.json"


def run(settings: Adapt, job: Job) -> None:
    folder = job.output("trained").parent
    record = folder / _RECORD
    reason = _why_stale(record, settings, job) if record.is_file() else None
    if reason == "":
        job.say("keeping the trained model")
    else:
        if not (model := _under_an_earlier_name(settings, job)):
            if reason:
                job.say(f"training again, because {reason}")
            model = _train_in_scratch(settings, job)
        put_in_place(model, folder, job)
    shutil.copyfile(record, job.output("trained"))


def _why_stale(record: Path, settings: Adapt, job: Job) -> str:
    parts = ("config.json", "heads.pt", "*.safetensors")
    if missing := [name for name in parts if not any(record.parent.glob(name))]:
        return f"its {missing[0]} is missing"
    return why_stale(read_json(record), settings, job)


def _under_an_earlier_name(settings: Adapt, job: Job) -> Path | None:
    for record in sorted(job.output("trained").parents[1].glob(f"*/{_RECORD}")):
        name = record.parent.name
        if name not in settings.runs_in_use and not _why_stale(record, settings, job):
            job.say(f"keeping the model that was trained as {name}")
            return record.parent
    return None


def _train_in_scratch(settings: Adapt, job: Job) -> Path:
    adaptation, device = settings.adaptation, pick_device(settings.device)
    if device.type != "cpu" and adaptation.processes > torch.accelerator.device_count():
        raise InputError(f"{adaptation.name} has more `processes` than there are GPUs. Lower it.")
    if adaptation.processes > 1:  # which do not inherit the terminal
        job = dataclasses.replace(job, terminal=None)
    _scratch(job).mkdir(parents=True, exist_ok=True)
    launch(adaptation.processes, functools.partial(_train, settings, job))
    return _scratch(job) / "model"


def _train(settings: Adapt, job: Job, is_main: bool) -> None:
    def tell(validation: Validation) -> None:
        losses = ", ".join(f"{name} {loss:.3f}" for name, loss in validation["losses"].items())
        job.say(f"step {validation['step']}, dev loss {losses}")
        job.progress(validation["step"], adaptation.steps)

    adaptation, device, inputs = (
        settings.adaptation,
        pick_device(settings.device),
        Inputs.of(settings, job),
    )
    # Snakemake does not track the checkpoint, so its name says what it is good for.
    checkpoint = _scratch(job) / f"{digest([settings.tracked(), inputs])}.pt"
    untrained = functools.partial(untrained_model, settings, job)
    with must_fit(f"The training of {adaptation.name}", device):
        if adaptation.self_training:
            model, log = self_train(adaptation, untrained, settings.seed, device, checkpoint, tell)
        else:
            log = train(model := untrained(settings.seed), device, checkpoint, tell)
    if is_main:
        model.save(_scratch(job) / "model")
        write_json(_scratch(job) / "model" / _RECORD, new_record(settings, inputs, log))


def _scratch(job: Job) -> Path:
    return scratch(job.output("trained").parent)
