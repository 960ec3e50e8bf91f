"""Training low-rank updates (Hu et al. 2022) in place of the backbone's weights, through peft."""

from pathlib import Path
from typing import Any

import torch
from torch import nn
from transformers.pytorch_utils import Conv1D

from layershift.adaptation.objectives.base import Backbone, Task
from layershift.config import Lora
from layershift.encoding.loading import text_model
from layershift.errors import InputError, suggest


class LoraAdapter:
    """Changes the tasks in place: only its updates and the heads of labels are then trained."""

    def __init__(self, backbone: Backbone, tasks: list[Task], settings: Lora, seed: int) -> None:
        import peft  # which takes seconds

        for task in (task for task in tasks if task.has_new_head and not task.labels):
            raise InputError(
                f"{backbone.id} has no trained head for {task.settings.kind}, and LoRA leaves a "
                "language model's head as it is. Remove `lora`, or choose another base."
            )
        self._backbone, main = backbone, tasks[-1]
        config = peft.LoraConfig(
            task_type=main.peft_task,
            r=settings.rank,
            lora_alpha=settings.alpha or 2 * settings.rank,
            lora_dropout=settings.dropout,
            target_modules=_targets(main.model, backbone, settings.modules),
            fan_in_fan_out=any(isinstance(part, Conv1D) for part in backbone.module.modules()),
            modules_to_save=_head(main),
            revision=backbone.pretrained.checkpoint.commit,
        )
        torch.manual_seed(seed)
        backbone.stop_skipping_padding()
        self._model = peft.get_peft_model(main.model, config)
        backbone.skip_padding()
        for task in tasks[:-1]:
            for parameter in set(task.parameters()) - set(backbone.module.parameters()):
                parameter.requires_grad_(bool(task.labels))

    def save_and_merge(self, folder: Path) -> None:
        """Write a peft folder, and leave the tasks as plain models with the updates added."""
        checkpoint = self._backbone.pretrained.checkpoint
        base = str(checkpoint.folder.resolve()) if checkpoint.folder else checkpoint.id
        self._model.peft_config["default"].base_model_name_or_path = base
        self._model.save_pretrained(folder, save_embedding_layers=False)
        self._model.merge_and_unload().config.save_pretrained(folder)  # for the labels' names
        self._backbone.tokenizer.save_pretrained(folder)


def _head(task: Task) -> list[str]:
    """The parts that are trained whole. BERT's pooler is one, since a checkpoint may lack it."""
    if not task.labels:
        return []
    with torch.device("meta"):  # the shared backbone has a pooler even where this class has none
        model = type(task.model)(task.model.config)
    backbone = model.base_model
    parts = {"pooler": getattr(backbone, "pooler", None)} | dict(model.named_children())
    return [n for n, p in parts.items() if p and p is not backbone and [*p.parameters()]]


def _targets(model: Any, backbone: Backbone, endings: list[str] | None) -> list[str]:
    """The linear layers within the numbered layers that `freeze_layers` has left to train."""
    within = set(text_model(backbone.module).modules())
    names = [
        name
        for name, part in model.named_modules()
        if isinstance(part, nn.Linear | Conv1D)
        and part in within
        and part.weight.requires_grad
        and any(map(str.isdigit, name.split(".")))
    ]
    if not names:
        raise InputError("`freeze_layers` leaves LoRA no layer to adapt. Lower it.")
    for ending in endings or ():
        if not any(name.endswith(f".{ending}") for name in names):
            known = dict.fromkeys(name.rpartition(".")[2] for name in names)
            raise InputError(
                f"{backbone.id} has no linear layer named {ending!r} for `lora.modules`. "
                f"{suggest(ending, known)}"
            )
    return [n for n in names if not endings or n.endswith(tuple(f".{e}" for e in endings))]
