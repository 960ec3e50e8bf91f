"""Loading a Hugging Face model, and finding out what kind it is and how much it can read."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import torch
import transformers
from transformers.models.auto import modeling_auto

from layershift.encoding.checkpoint import Checkpoint, explained
from layershift.encoding.heads.task import is_encoder_decoder
from layershift.encoding.hub import resolve_revision
from layershift.encoding.pooling import POOLINGS
from layershift.encoding.sentence_models import SentenceModel
from layershift.errors import InputError, suggest

Kind = Literal["encoder", "decoder", "encoder-decoder"]

_LIMIT_WHEN_UNSTATED = 512
_UNSET_MAX_LENGTH = 10**9  # tokenizers write 1e30 for "no limit"


@dataclass(frozen=True)
class Pretrained:
    """All of a model but its weights. `limit` is the number of tokens that it was made to read.

    `unused_weights` name what the checkpoint holds beside the backbone.
    """

    checkpoint: Checkpoint
    tokenizer: Any
    kind: Kind
    limit: int
    sentence_model: SentenceModel | None
    unused_weights: Sequence[str] = ()

    @property
    def can_read_more(self) -> bool:
        """DeBERTa's positions are only relative, so that no table bounds them."""
        return not getattr(self.checkpoint.config, "position_biased_input", True)

    def resolve_poolings(self, asked: Iterable[str]) -> list[str]:
        """The distinct poolings asked for, with `auto` replaced by the one that suits the model."""
        auto = self._auto_pooling
        poolings = list(dict.fromkeys(auto if name == "auto" else str(name) for name in asked))
        for name in poolings:
            if name not in POOLINGS:
                valid = ["auto", *POOLINGS]
                raise InputError(f"There is no pooling {name!r}. {suggest(name, valid)}")
        if self.kind == "decoder" and "cls" in poolings:
            raise InputError(
                f"{self.checkpoint.id} is a decoder: its first token sees nothing of the text, so "
                "cls pooling would say nothing. Set its `pooling` to mean_without_first or last."
            )
        return poolings

    def prefix(self, prefix: str, prompt: str | None) -> str:
        """What goes before each text: a prefix, a named prompt, or the model's default prompt.

        A classifier keeps the prompts of its base, but is trained and used without the default.
        """
        model = self.sentence_model
        if prompt is None or prompt == "auto":
            is_classifier = is_saved_as(self.checkpoint.config, "Classification")
            return prefix or (
                model.default_prompt if model and prompt and not is_classifier else ""
            )
        if prefix:
            raise InputError(
                "A prompt is a model's own prefix. Set `prompt` or `prefix`, not both."
            )
        prompts = model.prompts if model else {}
        if prompt not in prompts:
            raise InputError(
                f"{self.checkpoint.id} has no prompt named {prompt!r}. {suggest(prompt, prompts)} "
                "For a text of your own, set `prefix`."
            )
        return prompts[prompt]

    @property
    def _auto_pooling(self) -> str:
        if self.sentence_model:
            return self.sentence_model.pooling
        if self.kind == "decoder":
            return "last"
        # A decoder that was made bidirectional has no token that was trained to sum up the text.
        is_cls_trained = self.kind == "encoder" and not _is_born_causal(self.checkpoint.config)
        return "cls" if is_cls_trained else "mean"


def load_tokenizer(model_id: str, revision: str) -> Any:
    return Checkpoint(model_id, revision).tokenizer()


def load(
    model_id: str,
    revision: str | None,
    random_seed: int | None = None,
    dtype_for: Callable[[Any], torch.dtype] = lambda config: torch.float32,
) -> tuple[Any, Pretrained]:
    """The model without a head; of an encoder-decoder, the encoder. A seed draws the weights."""
    checkpoint = Checkpoint(model_id, resolve_revision(model_id, revision))
    config, tokenizer = checkpoint.config, checkpoint.tokenizer()
    with explained(model_id):
        model, unused = _weights(checkpoint, dtype_for(config), random_seed)
        sentence_model = SentenceModel.of(checkpoint)
    # On BERT, get_encoder() would give the layers without the embeddings.
    module = model.get_encoder() if model.config.is_encoder_decoder else model
    limit = _limit(text_model(module), tokenizer)
    pretrained = Pretrained(checkpoint, tokenizer, _kind(config), limit, sentence_model, unused)
    return module.eval(), pretrained


def load_classifier(checkpoint: Checkpoint, dtype: torch.dtype, auto: Any = None) -> Any:
    """The whole model with the head of that `auto` class, by default for whole texts."""
    auto = auto or transformers.AutoModelForSequenceClassification
    with explained(checkpoint.id):
        return _whole(checkpoint, auto, dtype)[0].eval()


def text_model(module: Any) -> Any:
    """Of a model that reads images too, such as Gemma 3, the part that reads text."""
    return getattr(module, "language_model", module)


def _weights(
    checkpoint: Checkpoint, dtype: torch.dtype, random_seed: int | None
) -> tuple[Any, list[str]]:
    config = checkpoint.config
    only_encoder = is_saved_as(config, "T5EncoderModel") or (
        config.model_type in ("t5", "mt5", "umt5") and random_seed is None
    )
    auto = transformers.AutoModelForTextEncoding if only_encoder else transformers.AutoModel
    if random_seed is None:
        return _whole(checkpoint, auto, dtype, unused=("pooler", "decoder"))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(random_seed)  # in float32, so that every precision has the same draw
        return auto.from_config(config, dtype=torch.float32), []


def _whole(
    checkpoint: Checkpoint, auto: Any, dtype: torch.dtype, unused: tuple[str, ...] = ()
) -> tuple[Any, list[str]]:
    """With the names of the stored weights that it has no place for."""
    model, info = checkpoint.weights(auto, dtype)
    # Marian and Pegasus compute their table of positions, and do not store it.
    unused += tuple(n for n, part in model.named_modules() if "Sinusoidal" in type(part).__name__)
    # transformers fills in missing weights at random, and the numbers would look plausible.
    if missing := sorted(k for k in info["missing_keys"] if not k.startswith(unused)):
        raise InputError(
            f"The model {checkpoint.name!r} lacks {len(missing)} weights that its config calls "
            f"for, such as {missing[0]}. Save it again with `save_pretrained`."
        )
    return model, sorted(info["unexpected_keys"])


def is_saved_as(config: Any, ending: str) -> bool:
    return any(name.endswith(ending) for name in config.architectures or ())


def _kind(config: Any) -> Kind:
    if is_encoder_decoder(config.to_dict()):
        return "encoder-decoder"
    text = config.get_text_config()
    is_bidirectional = getattr(text, "use_bidirectional_attention", None) in (True, "all")
    if is_bidirectional or getattr(text, "is_causal", None) is False:
        return "encoder"
    return "decoder" if getattr(text, "is_decoder", False) or _is_born_causal(config) else "encoder"


def _is_born_causal(config: Any) -> bool:
    types = {config.model_type, config.get_text_config().model_type}
    generates = types & {
        *modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
        *modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
    }
    return bool(generates) and types.isdisjoint(modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES)


def _limit(module: Any, tokenizer: Any) -> int:
    positions = getattr(module.config.get_text_config(), "max_position_embeddings", None) or 0
    table = getattr(getattr(module, "embeddings", None), "position_embeddings", None)
    if (padding := getattr(table, "padding_idx", None)) is not None:
        positions -= padding + 1  # RoBERTa and its kin count positions from after the pad token
    stated = [n for n in (positions, tokenizer.model_max_length) if 0 < n < _UNSET_MAX_LENGTH]
    return int(min(stated, default=_LIMIT_WHEN_UNSTATED))
