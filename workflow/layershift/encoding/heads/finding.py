"""Which kind of head a model has, by its weights. A head that cannot be run is never ignored."""

import re

import transformers

from layershift.config.assessments import ZeroShot
from layershift.encoding import hub
from layershift.encoding.encoder import Encoder
from layershift.encoding.heads.base import Head, not_assessable, other_task
from layershift.encoding.heads.pooled import PooledHead
from layershift.encoding.heads.setfit import HEAD_FILE, SetFitHead
from layershift.encoding.heads.tagger import Tagger
from layershift.encoding.heads.task import task_of
from layershift.encoding.heads.whole import WholeModel, ZeroShotHead
from layershift.encoding.loading import is_saved_as, load_classifier
from layershift.encoding.precision import DTYPES
from layershift.errors import InputError
from layershift.registry.tasks import TAGGING, TaskName

# The weights that pretraining and question answering leave beside a backbone.
_OF_NO_CLASSIFIER = re.compile(
    r"(^|\.)(cls|lm_\w+|vocab_\w+|\w*predictions|qa_outputs|decoder|pooler|sop_classifier)\."
    r"|position_ids$"
)
_CLASSIFIER = re.compile(r"classif|^score\.")
_OWN_LAYER = re.compile(r"^(\w*head|clf|fc|linear|dense|out|output|logits)\w*(\.\d+)?\.weight$")


def head_of(
    encoder: Encoder, zero_shot: ZeroShot | None = None, task: TaskName = "single_label"
) -> Head | None:
    """None if the model has no classifier, so that a probe may stand in for a single label."""
    name, checkpoint = encoder.model, encoder.pretrained.checkpoint
    if not zero_shot and hub.file_of(checkpoint.name, checkpoint.commit, HEAD_FILE):
        return SetFitHead(encoder, task)
    config, unused = checkpoint.config, encoder.pretrained.unused_weights
    of_head = [key for key in unused if not _OF_NO_CLASSIFIER.search(key)]
    has_head = any(map(_CLASSIFIER.search, of_head))
    # Under a stock class with another task, such a layer is that task's.
    stock = [each for each in config.architectures or () if hasattr(transformers, each)]
    if not any("For" in each or "LM" in each for each in stock):
        has_head |= any(map(_OWN_LAYER.search, of_head))
    if not (has_head or is_saved_as(config, "Classification")):
        if zero_shot:
            raise InputError(f"Zero-shot classification needs an NLI model. {name} has no head.")
        if task != "single_label":
            raise InputError(f"The task {task} needs a model with a head. {name} has none.")
        return None
    _check_task(name, config, task)
    model = _stock_model(encoder, of_head)
    whole = WholeModel(encoder)
    if zero_shot:
        return ZeroShotHead(whole, encoder, zero_shot.classes, zero_shot.hypothesis)
    return PooledHead.of(model, encoder, whole) or whole


def head_or_tagger(
    encoder: Encoder, task: TaskName, zero_shot: ZeroShot | None
) -> Head | Tagger | None:
    """As `head_of`, for any task."""
    if task not in TAGGING:
        return head_of(encoder, zero_shot, task)
    config = encoder.pretrained.checkpoint.config
    if config.architectures and not is_saved_as(config, "TokenClassification"):
        raise InputError(
            f"{encoder.model} has no token classification head. Name a tagger, or another `task`. "
            "To learn what its layers encode of words, use a probe."
        )
    if task == "entities" and task_of(config.to_dict(), is_tagger=True) != task:
        raise InputError(
            f"No tag of {encoder.model} is O or starts with B- or I-. Name its tags under "
            "`id2label` in its config.json, or give the task word_tags."
        )
    return Tagger(encoder)


def _check_task(name: str, config: transformers.PreTrainedConfig, task: TaskName) -> None:
    """Many multi-label heads do not say so, and the user's word then decides."""
    if is_saved_as(config, "MultipleChoice") or config.problem_type == "regression":
        raise not_assessable(name, "gives a score, and no class")
    if (stated := task_of(config.to_dict())) not in (task, "single_label"):
        raise other_task(name, stated)


def _stock_model(encoder: Encoder, of_head: list[str]) -> object:
    """transformers' own class for sequence classification, if it has just these weights."""
    checkpoint = encoder.pretrained.checkpoint
    [saved_as, *_] = checkpoint.config.architectures or [""]
    is_stock = hasattr(transformers, saved_as) and saved_as.endswith("SequenceClassification")
    try:
        model = load_classifier(checkpoint, DTYPES[encoder.precision])
    except InputError:
        if is_stock:
            raise
        model = None
    names = [] if model is None else [f".{key}" for key in model.state_dict()]
    foreign = [key for key in of_head if not any(name.endswith(f".{key}") for name in names)]
    if model is None or (foreign and not is_stock):
        example = f" (such as {foreign[0]})" if foreign else ""
        raise not_assessable(encoder.model, f"has a head{example} that transformers cannot run")
    return model
