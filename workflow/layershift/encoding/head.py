"""A model's own classification head, applied to vectors that the encoder has already made.

A head reads one vector of the last layer. So it needs no second pass over the texts: the model's
backbone is replaced by a function that returns those vectors, as texts of one token.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutputWithPoolingAndCrossAttentions

from layershift.encoding.encoder import Encoder
from layershift.encoding.loading import load_classifier
from layershift.encoding.pooling import POOLINGS
from layershift.encoding.precision import DTYPES
from layershift.errors import InputError

_TRIAL = "Which of these tokens does the head read?"


class Head:
    """`labels` names the classes, and `pooling` the vector that the head reads."""

    def __init__(self, model: Any, encoder: Encoder) -> None:
        config, self._model = model.config, model
        if config.num_labels < 2 or config.problem_type not in (
            None,
            "single_label_classification",
        ):
            raise InputError(
                f"The head of {encoder.model} gives a score, or several labels at once. "
                "An assessment needs a classifier that chooses one of two or more classes."
            )
        self.labels = [str(config.id2label[index]) for index in range(config.num_labels)]
        pooling = None if config.is_encoder_decoder else self._find_pooling(encoder)
        if pooling is None:
            raise InputError(
                f"The head of {encoder.model} reads more than one vector of its last layer, so it "
                "cannot be assessed. Name its base model, and a probe will stand in for the head."
            )
        self.pooling: str = pooling

    @classmethod
    def of(cls, encoder: Encoder) -> "Head | None":
        model = load_classifier(encoder.pretrained.checkpoint, DTYPES[encoder.precision])
        return None if model is None else cls(model, encoder)

    def logits(self, last_layer: np.ndarray) -> np.ndarray:
        """From [texts, hidden] to [texts, classes]."""
        return self._apply(torch.from_numpy(last_layer)).numpy()

    @torch.no_grad()
    def _find_pooling(self, encoder: Encoder) -> str | None:
        """The one under which the head gives what the whole model gives."""
        ids = torch.tensor(encoder.tokenise([_TRIAL]).ids)
        whole = self._model(ids, attention_mask=torch.ones_like(ids), output_hidden_states=True)
        states, lengths = whole.hidden_states[-1][0].float(), torch.tensor([ids.shape[1]])
        self._keep_only_the_head()
        errors = {
            name: float((self._apply(POOLINGS[name](states, lengths)) - whole.logits).norm())
            for name in ("cls", "mean", "last")
        }
        best = min(errors, key=errors.__getitem__)
        tolerance = 1e-4 if whole.logits.dtype == torch.float32 else 0.1
        return best if errors[best] <= tolerance * float(whole.logits.norm()) else None

    def _keep_only_the_head(self) -> None:
        for name, part in self._model.base_model.named_children():
            if name != "pooler":
                part.to("meta")
        self._model.float()

    @torch.inference_mode()
    def _apply(self, vectors: Tensor) -> Tensor:
        backbone, states = self._model.base_model, vectors[:, None]
        output: Any = {"last_hidden_state": states}
        if hasattr(backbone, "pooler_activation"):  # ALBERT
            output["pooler_output"] = backbone.pooler_activation(backbone.pooler(vectors))
        elif getattr(backbone, "pooler", None):
            output["pooler_output"] = backbone.pooler(states)
        backbone.forward = lambda *_, **__: BaseModelOutputWithPoolingAndCrossAttentions(**output)
        self._model.config.pad_token_id = 0  # a decoder's head looks for the last other token
        ids = torch.ones(len(vectors), 1, dtype=torch.long)
        return self._model(ids, attention_mask=ids).logits
