"""LoRA adapters, which peft merges into their base. It is slow to import, and so waits for one."""

import copy
from collections.abc import Mapping
from typing import Any

import transformers
from torch import Tensor
from transformers.models.auto import modeling_auto

from layershift.encoding import hub
from layershift.errors import InputError

_CLASSES_OF_TASKS = {
    "CAUSAL_LM": modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    "SEQ_2_SEQ_LM": modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES,
    "SEQ_CLS": modeling_auto.MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING_NAMES,
    "TOKEN_CLS": modeling_auto.MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING_NAMES,
    "QUESTION_ANS": modeling_auto.MODEL_FOR_QUESTION_ANSWERING_MAPPING_NAMES,
}
_OUTPUT_LAYERS = (".score.weight", ".classifier.weight", ".classifier.out_proj.weight")
_EMBEDDINGS = (".embed_tokens.weight", ".word_embeddings.weight", ".wte.weight", ".shared.weight")


def config_of(of_base: Any, name: str, commit: str | None) -> Any:
    """The base's config, with the class, labels and vocabulary that the adapter was trained with.

    peft stores no names of labels. They are read from a config.json beside the adapter, if any.
    """
    import peft

    config, settings = copy.deepcopy(of_base), hub.read_json(name, commit, hub.ADAPTER_CONFIG)
    if peft.PeftConfig.from_peft_type(**settings).is_prompt_learning:
        raise InputError(
            f"The adapter {name!r} is of the type {settings['peft_type']}, which cannot be merged "
            "into its base model. Use a LoRA adapter, or a whole model."
        )
    if settings.get("layer_replication"):
        raise InputError(
            f"The adapter {name!r} repeats layers of its base model. Merge it with peft, and save "
            "it as a whole model."
        )
    weights = peft.load_peft_weights(name, "cpu", revision=commit)
    of_task = _CLASSES_OF_TASKS.get(settings.get("task_type"), {}).get(config.model_type)
    stated = (settings.get("auto_mapping") or {}).get("base_model_class")
    # Without either, the weights' names tell whether the base was loaded with its own head.
    within_head = f"base_model.model.{getattr(model_class(config), 'base_model_prefix', '')}."
    if stated or of_task:
        config.architectures = [stated or of_task]
    elif not any(key.startswith(within_head) for key in weights):
        config.architectures = None
    for key, weight in weights.items():
        if key.endswith(_OUTPUT_LAYERS):
            config.num_labels = len(weight)
        elif key.replace(".base_layer", "").endswith(_EMBEDDINGS):
            config.get_text_config().vocab_size = len(weight)
    beside = hub.read_json(name, commit, "config.json") or {}
    labels, config.problem_type = (
        beside.get("id2label", {}),
        beside.get("problem_type", config.problem_type),
    )
    if len(labels) == config.num_labels:
        config.id2label = {int(number): label for number, label in labels.items()}
        config.label2id = {label: number for number, label in config.id2label.items()}
    return config


def model_class(config: Any) -> Any:
    """The names of an adapter's weights are those of the class that it was trained in."""
    return getattr(transformers, (config.architectures or ["AutoModel"])[0], transformers.AutoModel)


def merged_weights(
    base: Any, info: Mapping[str, Any], name: str, commit: str | None
) -> dict[str, Tensor]:
    """Less those that neither the base nor the adapter has, which transformers drew at random."""
    import peft

    settings = peft.PeftConfig.from_pretrained(name, revision=commit)
    stored = peft.load_peft_weights(name, "cpu", revision=commit)
    model = peft.PeftModel(base, settings)
    result = peft.set_peft_model_state_dict(model, stored)
    # peft would only warn, and the vectors would be those of the base.
    if misfits := result.unexpected_keys + [k for k in result.missing_keys if ".lora_" in k]:
        raise InputError(
            f"The adapter {name!r} does not fit its base model, at {misfits[0]}. Check "
            f"`base_model_name_or_path` and `task_type` in its {hub.ADAPTER_CONFIG}."
        )
    given = {key.removeprefix("base_model.model.").replace(".base_layer", "") for key in stored}
    drawn = {*info["missing_keys"], *(key for key, *_ in info["mismatched_keys"])} - given
    return {k: v for k, v in model.merge_and_unload().state_dict().items() if k not in drawn}
