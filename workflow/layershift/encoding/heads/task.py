"""The task that a model's config states. It loads neither the weights nor torch."""

import contextlib
from collections.abc import Mapping
from typing import Any

from huggingface_hub.errors import HfHubHTTPError

from layershift.encoding import hub
from layershift.errors import InputError
from layershift.registry.tasks import TASKS, TaskName


def task_of(config: Mapping[str, Any], is_tagger: bool = False) -> TaskName:
    labels = (config.get("id2label") or {}).values()
    if is_tagger or any(
        n.endswith("TokenClassification") for n in config.get("architectures") or ()
    ):
        marks_spans = any(name == "O" or str(name)[:2] in ("B-", "I-") for name in labels)
        return "entities" if marks_spans else "word_tags"
    is_multi_label = config.get("problem_type") == "multi_label_classification"
    return "multi_label" if is_multi_label and len(labels) != 1 else "single_label"


def stated_config(model_id: str, name: str = "config.json") -> Mapping[str, Any]:
    """Empty if the file cannot be read. Loading the model then says why."""
    with contextlib.suppress(InputError, OSError, ValueError, HfHubHTTPError):
        return hub.read_json(model_id, None, name) or {}
    return {}


def stated_task(model_id: str) -> TaskName | None:
    config, adapter = stated_config(model_id), stated_config(model_id, hub.ADAPTER_CONFIG)
    return task_of(config, adapter.get("task_type") == "TOKEN_CLS") if config or adapter else None


def is_encoder_decoder(config: Mapping[str, Any]) -> bool:
    """T5 is one even if only its encoder was saved."""
    return bool(config.get("is_encoder_decoder")) or config.get("model_type", "").endswith("t5")


def untrainable(model_id: str) -> InputError:
    return InputError(
        f"{model_id} is an encoder-decoder, which cannot be trained as a corrected model. "
        "Assess it without training, and train another model on the corrected labels."
    )


def common_task(stated: Mapping[str, TaskName | None]) -> TaskName:
    """Of the models by name. One that states a single label may be a multi-label head after all."""
    named = {task: name for name, task in stated.items() if task and task != "single_label"}
    if len(named) > 1:
        kinds = " and ".join(f"{name} {TASKS[task].does}" for task, name in named.items())
        raise InputError(f"Models of different tasks cannot be ranked: {kinds}.")
    return next(iter(named), "single_label")
