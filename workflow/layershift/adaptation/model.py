"""One backbone with its objectives' heads, as a single module whose forward pass is the loss."""

import contextlib
import hashlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from layershift.adaptation import regularisers
from layershift.adaptation.batches import in_batches
from layershift.adaptation.lora import LoraAdapter
from layershift.adaptation.objectives import labelling
from layershift.adaptation.objectives.base import Backbone, Examples, Task
from layershift.adaptation.objectives.class_ids import classes_of, in_order_of, renumber
from layershift.adaptation.weights import SpectralComplexity
from layershift.config import Adaptation
from layershift.encoding.checkpoint import LOADING_OPTIONS
from layershift.errors import InputError
from layershift.registry.objectives import OBJECTIVES

_HEADS = "heads.pt"


def seed_of(*keys: object) -> int:
    """Every draw is seeded by what it is for, so none depends on what was drawn before it."""
    return int.from_bytes(hashlib.blake2b(repr(keys).encode(), digest_size=7).digest())


class MultiTaskModel(nn.Module):
    """`data` has each objective's datasets by name, and the regulariser's `target` texts."""

    def __init__(
        self, backbone: Backbone, settings: Adaptation, data: Mapping[str, Any], seed: int
    ) -> None:
        super().__init__()
        self.backbone, self.settings, self.data, self.seed = backbone, settings, data, seed
        self.tasks: dict[str, Task] = {}
        for objective in settings.objectives:
            torch.manual_seed(seed_of(seed, "head", objective.title))
            train = data["objectives"][objective.title]["train"]
            self.tasks[objective.title] = resolve_name(OBJECTIVES[objective.kind].task)(
                backbone, objective, train
            )
        self.heads = nn.ModuleList(self.tasks.values())
        if backbone.folder and (backbone.folder / _HEADS).is_file():  # the base is an adapted model
            self._load_heads(backbone.folder)
        _freeze(backbone, settings.freeze_layers)
        # With α = 0 nothing of the measure runs, so the result is the baseline's to the last bit.
        regulariser = settings.regulariser
        self.regulariser = regulariser if regulariser and regulariser.alpha else None
        if self.regulariser and self.regulariser.measure == "spectral":
            self.spectral = SpectralComplexity(backbone.module)
        self._adapter: LoraAdapter | None = None

    def start_training(self) -> None:
        """Evaluation reads merged weights, and so only training adds LoRA's."""
        if self.settings.lora and not self._adapter:
            tasks, seed = list(self.tasks.values()), seed_of(self.seed, "lora")
            self._adapter = LoraAdapter(self.backbone, tasks, self.settings.lora, seed)

    def trained_state(self) -> dict[str, Tensor]:
        """All but the frozen weights, which under LoRA are nearly all."""
        state = self.state_dict(keep_vars=True)
        return {k: v.detach() for k, v in state.items() if v.requires_grad or type(v) is Tensor}

    def forward(self, batches: Mapping[str, Examples], target: Examples) -> Tensor:
        """The mean loss of the batches' objectives, mixed with the measure. The loop does SAM."""
        passes = {name: self.tasks[name](examples) for name, examples in batches.items()}
        loss, regulariser = (
            torch.stack([result.loss for result in passes.values()]).mean(),
            self.regulariser,
        )
        if regulariser is None or regulariser.measure == "sharpness":
            return loss
        if regulariser.measure == "spectral":
            measure = self.spectral()
        elif regulariser.measure == "consistency":
            classifiers = {
                n: t for n, t in self.tasks.items() if isinstance(t, labelling.Classification)
            }
            terms = [
                regularisers.consistency(task, target or batches[name])
                for name, task in classifiers.items()
                if name in batches
            ]
            measure = sum(terms, start=loss.new_zeros(())) / max(1, len(terms))
        else:
            # The source domain is that of the labels. Other objectives may well read the target's.
            names = [n for n in batches if self.tasks[n].settings.is_labelled] or list(batches)
            source, texts = [passes[n] for n in names], self.tasks[names[0]].texts(target)
            measure = regularisers.domain_divergence(self.backbone, regulariser, source, texts)
        return (1 - regulariser.alpha) * loss + regulariser.alpha * measure

    def examples(self, objective: str, dataset: str) -> Examples:
        return self.data["objectives"][objective][dataset]

    def dev_loss(self, objective: str) -> float:
        """Plain cross-entropy per prediction, under the same noise every time."""
        task, dev = self.tasks[objective], self.examples(objective, "dev")
        loss, count = self.test(lambda texts: task.summed_losses(task.batch(texts)), dev).sum(0)
        return float(loss / max(count, 1))

    @contextlib.contextmanager
    def testing(self) -> Iterator[None]:
        self.eval()
        torch.manual_seed(0)
        with torch.no_grad():
            yield

    def test(self, rows_of: Callable[[Examples], np.ndarray], examples: Examples) -> np.ndarray:
        """A row per example, computed in batches."""

        def rows(batches: list[slice]) -> np.ndarray:
            with self.testing():
                return np.vstack([rows_of(examples[batch]) for batch in batches])

        return in_batches(rows, len(examples))

    def save(self, folder: Path) -> None:
        """The last objective's model as a Hugging Face folder, with all the heads beside it."""
        main = list(self.tasks.values())[-1]
        ids = in_order_of(self.backbone.classes, main.labels)
        if main.labels:
            renumber(main.model, main.labels, ids)
        if self._adapter:
            self._adapter.save_and_merge(folder / "adapter")
        main.model.save_pretrained(folder)
        if main.labels:
            renumber(main.model, ids, main.labels)
        self.backbone.tokenizer.save_pretrained(folder)
        # The pooler goes with the heads, since a masked language model drops it when it loads.
        backbone = {
            id(p) for name, p in self.backbone.module.named_parameters() if "pooler" not in name
        }
        heads = {
            _head_key(task): {
                n: p.detach().cpu() for n, p in task.named_parameters() if id(p) not in backbone
            }
            for task in self.tasks.values()
        }
        torch.save(heads, folder / _HEADS)
        if sentence_model := self.backbone.pretrained.sentence_model:
            sentence_model.copy_to(folder)

    def load(self, folder: Path) -> None:
        main = list(self.tasks.values())[-1]
        saved = type(main.model).from_pretrained(folder, **LOADING_OPTIONS)
        if main.labels:
            renumber(saved, classes_of(saved.config), main.labels)
        main.model.load_state_dict(saved.state_dict(), strict=False)
        self._load_heads(folder)

    def _load_heads(self, folder: Path) -> None:
        heads = torch.load(folder / _HEADS, map_location="cpu")
        for task in self.tasks.values():
            if _head_key(task) in heads:
                task.load_state_dict(heads[_head_key(task)], strict=False)
                task.has_new_head = False


def _head_key(task: Task) -> tuple[str, ...]:
    return task.settings.kind, task.settings.title, *task.labels


def _freeze(backbone: Backbone, count: int) -> None:
    """The lowest layers of the encoder, and the embeddings below them."""
    if not count:
        return
    lists = [m for m in backbone.encoder.modules() if isinstance(m, nn.ModuleList)]
    depth = backbone.encoder.config.num_hidden_layers
    layers = next((found for found in lists if len(found) == depth), nn.ModuleList())
    if count > len(layers):
        raise InputError(
            f"{backbone.id} has {len(layers)} layers to freeze. Lower `freeze_layers`."
        )
    last = list(layers[count - 1].parameters())[-1]
    for parameter in backbone.encoder.parameters():
        parameter.requires_grad_(False)
        if parameter is last:
            return
