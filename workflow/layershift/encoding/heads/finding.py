"""Which kind of head a model has, by its weights. A head that cannot be run is never ignored."""

import re

import transformers

from layershift.config.assessments import ZeroShot
from layershift.encoding import hub
from layershift.encoding.encoder import Encoder
from layershift.encoding.heads.base import Head, not_assessable
from layershift.encoding.heads.pooled import PooledHead
from layershift.encoding.heads.setfit import HEAD_FILE, SetFitHead
from layershift.encoding.heads.whole import WholeModel, ZeroShotHead
from layershift.encoding.loading import is_saved_as, load_classifier
from layershift.encoding.precision import DTYPES
from layershift.errors import InputError

# The weights that pretraining and question answering leave beside a backbone.
_OF_NO_CLASSIFIER = re.compile(
    r"(^|\.)(cls|lm_\w+|vocab_\w+|\w*predictions|qa_outputs|decoder|pooler|sop_classifier)\."
    r"|position_ids$"
)
_CLASSIFIER = re.compile(r"classif|^score\.")
_OWN_LAYER = re.compile(r"^(\w*head|clf|fc|linear|dense|out|output|logits)\w*(\.\d+)?\.weight$")


def head_of(encoder: Encoder, zero_shot: ZeroShot | None = None) -> Head | None:
    """None if the model has no classifier, so that a probe may stand in."""
    name, checkpoint = encoder.model, encoder.pretrained.checkpoint
    if not zero_shot and hub.file_of(checkpoint.name, checkpoint.commit, HEAD_FILE):
        return SetFitHead(encoder)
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
        return None
    _check_task(name, config)
    model = _stock_model(encoder, of_head)
    whole = WholeModel(encoder)
    if zero_shot:
        return ZeroShotHead(whole, encoder, zero_shot.classes, zero_shot.hypothesis)
    return PooledHead.of(model, encoder, whole) or whole


def _check_task(name: str, config: transformers.PreTrainedConfig) -> None:
    if is_saved_as(config, "TokenClassification"):
        raise not_assessable(name, "tags words, and an assessment needs one label for each text")
    if is_saved_as(config, "MultipleChoice") or config.problem_type == "regression":
        raise not_assessable(name, "gives a score, and no class")
    if config.problem_type == "multi_label_classification" and config.num_labels > 1:
        raise not_assessable(name, "gives several labels at once")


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
