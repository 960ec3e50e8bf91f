"""The training loop. A run that is killed goes on from its checkpoint to the very same weights."""

import functools
import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from layershift.adaptation.gradients import Gradients
from layershift.adaptation.model import MultiTaskModel, seed_of
from layershift.adaptation.objectives.base import Examples
from layershift.adaptation.schedules import SCHEDULES
from layershift.config import Adaptation
from layershift.disk import atomic_write, remove_partial_files

# One per validation: the step, and by objective its dev loss and how many batches it has had.
Validation = dict[str, Any]

_WARM_UP = 0.06
_MAX_GRADIENT_NORM = 1.0
_VALIDATIONS = 10


def train(
    model: MultiTaskModel,
    device: torch.device,
    checkpoint: Path,
    tell: Callable[[Validation], None] = lambda validation: None,
    until: int | None = None,
) -> list[Validation]:
    """With `until`, training pauses after that step. The same call without it goes on."""
    settings, last = model.settings, until or model.settings.steps
    if device.index is not None and settings.processes == 1:
        os.environ["ACCELERATE_TORCH_DEVICE"] = str(device)
    unused_heads = DistributedDataParallelKwargs(find_unused_parameters=True)
    accelerator = Accelerator(cpu=device.type == "cpu", kwargs_handlers=[unused_heads])
    model.start_training()
    trainable = [parameter for parameter in model.parameters() if parameter.requires_grad]
    wrapped, optimiser = accelerator.prepare(model, torch.optim.AdamW(trainable, fused=True))
    if checkpoint.is_file():
        saved = torch.load(checkpoint, map_location="cpu")
        model.load_state_dict(saved["weights"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        log = saved["log"]
    else:
        log = [_validate(model, 0, dict.fromkeys(model.tasks, 0))]
    taken = dict(log[-1]["batches"])
    shard = slice(accelerator.process_index, None, accelerator.num_processes)
    compute_gradients = Gradients(model, wrapped, accelerator)
    for step in range(log[-1]["step"], last):
        history = {name: [entry["losses"][name] for entry in log] for name in model.tasks}
        rng = np.random.default_rng(seed_of(model.seed, "schedule", step))
        batches = {}
        for name in SCHEDULES[settings.schedule](history, (step + 0.5) / settings.steps, rng):
            batches[name] = _batch(model, name, model.examples(name, "train"), taken[name])[shard]
            taken[name] += 1
        target = _batch(model, "", model.data["target"], step)[shard]
        compute_gradients(step, batches, target)
        accelerator.clip_grad_norm_(trainable, _MAX_GRADIENT_NORM)
        optimiser.param_groups[0]["lr"] = learning_rate(settings, step)
        optimiser.step()
        every = settings.validate_every or math.ceil(settings.steps / _VALIDATIONS)
        if (step + 1) % every == 0 or step + 1 == last:
            log.append(_validate(model, step + 1, taken))
            if accelerator.is_main_process:
                state = {"weights": model.trained_state(), "optimiser": optimiser.state_dict()}
                remove_partial_files(checkpoint)
                with atomic_write(checkpoint) as partial:
                    torch.save(state | {"log": log}, partial)
                tell(log[-1])
    accelerator.wait_for_everyone()  # the checkpoint may be read next
    return log


def learning_rate(settings: Adaptation, step: int) -> float:
    """A linear warm-up and decay. In sequence each objective gets its own, as in separate runs."""
    phases = len(settings.objectives) if settings.schedule == "sequential" else 1
    progress = (step + 0.5) / settings.steps * phases % 1
    return settings.learning_rate * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))


def _validate(model: MultiTaskModel, step: int, taken: Mapping[str, int]) -> Validation:
    losses = {name: model.dev_loss(name) for name in model.tasks}
    return {"step": step, "batches": dict(taken), "losses": losses}


def _batch(model: MultiTaskModel, name: str, examples: Examples, number: int) -> Examples:
    """That batch of an endless stream in which each epoch is shuffled anew."""
    size = model.settings.batch_size if examples else 0
    places = (divmod(place, len(examples)) for place in range(number * size, (number + 1) * size))
    return [
        examples[_order(len(examples), seed_of(model.seed, name, epoch))[i]] for epoch, i in places
    ]


@functools.lru_cache(maxsize=32)
def _order(count: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(count)
