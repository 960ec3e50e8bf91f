"""What all objectives share: the backbone, tokenising, and cross-entropy over a batch."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from layershift.adaptation.batches import in_batches
from layershift.adaptation.objectives.class_ids import classes_of, renumber
from layershift.adaptation.objectives.languages import Languages
from layershift.adaptation.objectives.shortcuts import WithoutPadding, scored_pass
from layershift.config import Objective
from layershift.encoding import fast
from layershift.encoding.loading import load, text_model
from layershift.errors import InputError

Examples = Sequence[dict[str, Any]]
IGNORED = -100


class Backbone:
    """The pretrained model that every objective's head sits on.

    `helpers` has the revision, by id, of each other model that an objective reads.
    """

    def __init__(
        self, model_id: str, revision: str | None, max_length: int, helpers: Mapping[str, str] = {}
    ) -> None:
        self.helpers = helpers
        torch.manual_seed(0)  # a checkpoint may lack the pooler, which is then drawn at random
        self.module, pretrained = load(model_id, revision)
        self.id, self.kind, self.tokenizer = model_id, pretrained.kind, pretrained.tokenizer
        self.pretrained, self.folder = pretrained, pretrained.checkpoint.folder
        self.classes = classes_of(self.module.config)
        self.max_length = min(max_length, pretrained.limit)
        # GPT-2 has no pad token. Making an ordinary token one would change how texts are split.
        spare = self.tokenizer.eos_token or next(iter(self.tokenizer.added_tokens_encoder))
        self.tokenizer.pad_token = self.tokenizer.pad_token or spare
        self.tokenizer.padding_side = "right"
        self.languages = Languages(self.tokenizer, model_id)
        self.encoder = text_model(self.module)
        if self.kind == "encoder-decoder":
            self.module, _ = self._load(transformers.AutoModelForSeq2SeqLM)
            self.encoder = self.module.get_encoder()
        self._unpadding: WithoutPadding | None = None
        self.skip_padding()

    def skip_padding(self) -> None:
        if fast.supports(self.module.config):
            self._unpadding = WithoutPadding(self.module)

    def stop_skipping_padding(self) -> None:
        if self._unpadding:
            self._unpadding.remove()

    def with_head(self, auto: Any, **config: Any) -> tuple[Any, bool]:
        """A whole transformers model of that kind, and whether its head is new and so random.

        The checkpoint's own head is kept if it has these labels, in any order.
        """
        if self.kind == "encoder-decoder":
            return self.module, False
        model, info = self._load(auto, pad_token_id=self.tokenizer.pad_token_id, **config)
        is_new = bool(info["missing_keys"] or info["mismatched_keys"])
        if config:
            labels = list(config["id2label"].values())
            if sorted(self.classes) == labels:
                renumber(model, self.classes, labels)
            else:
                model, is_new = auto.from_config(model.config), True
        setattr(model, model.base_model_prefix, self.module)
        model.tie_weights()
        return model, is_new

    def encode(self, texts: Sequence[str], pairs: Sequence[str] | None = None) -> dict[str, Tensor]:
        return self._tokenised(text=list(texts), text_pair=pairs and list(pairs))

    def encode_targets(self, texts: Sequence[str]) -> dict[str, Tensor]:
        """A translation model has a vocabulary or a language token for that side."""
        return self._tokenised(text_target=list(texts))

    def is_word(self, ids: Tensor) -> Tensor:
        """Which tokens are text, and not padding or special tokens."""
        special = set(self.tokenizer.all_special_ids) - {self.tokenizer.unk_token_id}
        return ~torch.isin(ids, ids.new_tensor([self.tokenizer.pad_token_id, *special]))

    def _tokenised(self, **texts: Any) -> dict[str, Tensor]:
        options = {"padding": True, "truncation": True, "max_length": self.max_length}
        return dict(self.tokenizer(**texts, return_tensors="pt", **options).to(self.module.device))

    def _load(self, auto: Any, **changes: Any) -> Any:
        config = copy.deepcopy(self.pretrained.checkpoint.config)
        for level in (config, config.get_text_config()):
            level.update(changes)
        try:
            return self.pretrained.checkpoint.weights(
                auto, config=config, ignore_mismatched_sizes=True
            )
        except InputError:
            raise
        except ValueError:
            raise InputError(
                f"transformers has no {auto.__name__} for {self.id}. Choose another objective."
            ) from None


@dataclass(frozen=True)
class Batch:
    """`labels` is [texts, positions], with IGNORED where nothing is to be predicted.

    `weights` [texts] multiply the losses, and `offsets` [texts, classes] are added to the logits.
    """

    inputs: dict[str, Tensor]
    labels: Tensor
    weights: Tensor | float = 1.0
    offsets: Tensor | float = 0.0
    smoothing: float = 0.0

    @property
    def predictions(self) -> Tensor:
        """How many each text has."""
        return (self.labels != IGNORED).sum(1)

    def part(self, texts: slice) -> "Batch":
        """Those texts with the noise that they have here, for plain cross-entropy."""
        return Batch({key: rows[texts] for key, rows in self.inputs.items()}, self.labels[texts])


class Pass(NamedTuple):
    """A batch's loss, with the encoder's states [texts, tokens, hidden] at each layer."""

    loss: Tensor
    states: Sequence[Tensor]
    mask: Tensor


class Task(nn.Module):
    """An objective at work. A subclass says which models it suits, and makes the batches."""

    suits: tuple[str, ...]
    auto: Any
    peft_task: str | None = None  # peft's `task_type`; without one it records the model's class
    scores = "loss"  # the family of metrics that its outcomes are for

    def __init__(self, backbone: Backbone, settings: Objective, train: Examples) -> None:
        super().__init__()
        if backbone.kind not in self.suits:
            raise InputError(
                f"The objective {settings.kind} needs a model that is {' or '.join(self.suits)}, "
                f"and {backbone.id} is {backbone.kind}. Choose another objective or base."
            )
        self.backbone, self.settings = backbone, settings
        self.labels = self.labels_in(train)
        names = dict(enumerate(self.labels))
        config = {"id2label": names, "label2id": {v: k for k, v in names.items()}} if names else {}
        self.model, self.has_new_head = backbone.with_head(self.auto, **config)

    def labels_in(self, train: Examples) -> list[str]:
        return []

    def batch(self, examples: Examples) -> Batch:
        raise NotImplementedError

    def texts(self, examples: Examples) -> list[str]:
        return [self.settings.prefix + example["text"] for example in examples]

    def forward(self, examples: Examples) -> Pass:
        return self.cross_entropy(self.training_batch(examples))

    def training_batch(self, examples: Examples) -> Batch:
        """With all that only training sees. Validation and tests go by plain cross-entropy."""
        weights = torch.tensor([example.get("weight", 1.0) for example in examples])
        smoothing = self.settings.label_smoothing
        return replace(
            self.batch(examples), weights=weights.to(self.model.device), smoothing=smoothing
        )

    def cross_entropy(self, batch: Batch) -> Pass:
        output, losses = self._losses(batch)
        states = output.get("encoder_hidden_states") or output.hidden_states
        loss = (batch.weights * losses.T).sum() / batch.predictions.sum().clamp(min=1)
        return Pass(loss, states, batch.inputs["attention_mask"])

    def summed_losses(self, batch: Batch) -> np.ndarray:
        """[texts, 2]: each text's plain cross-entropy, and over how many predictions."""
        # Cut here, after the noise is drawn, so that a lack of memory changes no loss.
        losses = in_batches(
            lambda parts: torch.cat([self._losses(batch.part(part))[1].sum(1) for part in parts]),
            len(batch.labels),
        )
        return torch.stack([losses, batch.predictions], dim=1).cpu().numpy()

    def outcomes(self, examples: Examples) -> np.ndarray:
        """A row per example, from which `metrics` computes the scores of any resample."""
        return self.summed_losses(self.batch(examples))

    def _losses(self, batch: Batch) -> tuple[Any, Tensor]:
        """The model's output, and the loss at each of [texts, positions]."""
        scored = batch.labels != IGNORED
        output, logits = scored_pass(self.model, batch.inputs, scored)
        losses = functional.cross_entropy(
            logits.to(self.model.dtype) + batch.offsets,  # under autocast, they come in bfloat16
            batch.labels[scored],
            reduction="none",
            label_smoothing=batch.smoothing,
        )
        return output, losses.new_zeros(scored.shape).masked_scatter(scored, losses)
