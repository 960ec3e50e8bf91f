"""Training a corrected classifier from an assessment's texts, and what it predicts.

The output layer is fitted first, with all else frozen, and then the whole model is fine-tuned
(Kumar et al. 2022). A new class, or a new head, thus needs no more steps than any other.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from layershift import text_pairs
from layershift.adaptation.loop import Validation, train
from layershift.adaptation.model import MultiTaskModel
from layershift.adaptation.objectives.base import Backbone, Examples
from layershift.adaptation.objectives.class_ids import output_layer, renumber
from layershift.config import Adaptation, Objective, TrainingSource
from layershift.encoding.heads.task import untrainable

VERSION = 1  # of the recipe. Stored models are trained again when it is raised

_TASK = "classify"
_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 2, 100, 1000
_BATCH_SIZE, _LONGEST = 16, 512
_CHECKPOINT_EVERY = 100  # steps
_LABELLED_SHARE, _MOST_COPIES = 0.2, 4  # of the examples that are the user's new labels
_DEV_TEXTS = 32  # the loop wants some, only to show its progress
_PENALTY = 1 / 64  # on the output layer's squared distance from where it started, per input


class Base(NamedTuple):
    """The assessed model, as the assessment read texts with it."""

    id: str
    revision: str | None
    max_length: int | None = None
    prefix: str = ""


class _WithItsHead(Backbone):
    """Keeps the checkpoint's head where the labels add classes to it."""

    def with_head(self, auto: Any, **config: Any) -> tuple[Any, bool]:
        labels = list(config["id2label"].values())
        if not set(self.classes) < set(labels):
            model, is_new = super().with_head(auto, **config)
            model.config.problem_type = None  # that of a single logit would now be wrong
            return model, is_new
        model, is_new = super().with_head(auto)
        renumber(model, self.classes, labels, new_bias=0)
        return model, is_new


def untrained(base: Base, examples: Examples, seed: int, **changes: Any) -> MultiTaskModel:
    """`examples` are those of a training set. `changes` are settings of an adaptation."""
    examples = [example | text_pairs.as_example(example["text"]) for example in examples]
    labelled = [example for example in examples if example["origin"] == "labelled"]
    copies = min(_MOST_COPIES, round(_LABELLED_SHARE * len(examples) / max(1, len(labelled))))
    repeated = [*examples, *labelled * max(0, copies - 1)]
    steps = min(_MOST_STEPS, max(_FEWEST_STEPS, math.ceil(_EPOCHS * len(repeated) / _BATCH_SIZE)))
    objective = Objective(
        kind=_TASK, train=TrainingSource(assessment="assessment"), prefix=base.prefix
    )
    length = min(_LONGEST, base.max_length or _LONGEST)
    recipe = dict(steps=steps, batch_size=_BATCH_SIZE, validate_every=_CHECKPOINT_EVERY) | changes
    settings = Adaptation(
        name="corrected", base="base", objectives=[objective], max_length=max(8, length), **recipe
    )
    datasets = {"train": repeated, "dev": examples[:: 1 + len(examples) // _DEV_TEXTS]}
    data = {"objectives": {_TASK: datasets}, "target": []}
    if (backbone := _WithItsHead(base.id, base.revision, length)).kind == "encoder-decoder":
        raise untrainable(base.id)
    return MultiTaskModel(backbone, settings, data, seed)


def fit(
    model: MultiTaskModel,
    device: torch.device,
    checkpoint: Path,
    tell: Callable[[Validation], None] = lambda validation: None,
) -> None:
    if not checkpoint.is_file():
        fit_output_layer(model.to(device))
    train(model, device, checkpoint, tell)


def fit_output_layer(model: MultiTaskModel) -> None:
    """Logistic regression on what the layer reads, drawn towards the weights that it has."""
    task, examples = model.tasks[_TASK], model.examples(_TASK, "train")
    layer = output_layer(task.model)
    with layer.register_forward_hook(lambda _, inputs, __: inputs[0]):
        texts = [text_pairs.joined(each["text"], each.get("pair")) for each in examples]
        vectors = torch.from_numpy(_outputs(model, texts))
    labels = torch.tensor([task.labels.index(example["label"]) for example in examples])
    centre = vectors.mean(0) if layer.bias is not None else torch.zeros(vectors.shape[1])
    scale = (vectors - centre).square().mean().sqrt().clamp(min=1e-6)
    with torch.no_grad():
        start = functional.linear(vectors.to(layer.weight.device), layer.weight, layer.bias).cpu()
    change = nn.Linear(layer.in_features, len(task.labels), bias=layer.bias is not None)
    for parameter in change.parameters():
        nn.init.zeros_(parameter)
    optimiser = torch.optim.LBFGS(change.parameters(), max_iter=60, line_search_fn="strong_wolfe")
    standardised = (vectors - centre) / scale

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = functional.cross_entropy(start + change(standardised), labels, reduction="sum")
        squares = change.weight.square().sum() * layer.in_features
        value = (value + _PENALTY * squares) / len(labels)
        value.backward()
        return value

    optimiser.step(loss)
    with torch.no_grad():
        layer.weight.add_((change.weight / scale).to(layer.weight))
        if layer.bias is not None:
            layer.bias.add_((change.bias - change.weight @ centre / scale).to(layer.bias))


def paired_tests(model: MultiTaskModel, data: Mapping[str, Examples]) -> Iterator[dict[str, Any]]:
    """Rows of `retrained`, for the held-back texts of a training set."""
    origins = [example["origin"] for example in data["train"]]
    for dataset in ("new", "old"):
        texts, labels, said = (
            [each[k] for each in data[dataset]] for k in ("text", "label", "predicted")
        )
        before, after = (
            np.array(labels, str) == np.array(own, str) for own in (said, predictions(model, texts))
        )
        yield {
            "dataset": dataset,
            "texts": len(texts),
            "before": before.sum() / (len(texts) or np.nan),
            "after": after.sum() / (len(texts) or np.nan),
            "fixed": (after & ~before).sum(),
            "broken": (before & ~after).sum(),
            "trained_on": len(origins),
            "labels": origins.count("labelled"),
        }


def predictions(model: MultiTaskModel, texts: Sequence[str]) -> list[str]:
    labels = model.tasks[_TASK].labels
    return [labels[n] for n in _outputs(model, texts).argmax(axis=1)] if texts else []


def _outputs(model: MultiTaskModel, texts: Sequence[str]) -> np.ndarray:
    """Each distinct text is read once, and in order of length, which saves padding."""
    task: Any = model.tasks[_TASK]
    row_of = {text: row for row, text in enumerate(sorted(dict.fromkeys(texts), key=len))}
    outputs = model.test(
        lambda batch: task.model(**task.encode(batch)).logits.float().cpu().numpy(),
        list(map(text_pairs.as_example, row_of)),
    )
    return outputs[[row_of[text] for text in texts]]
