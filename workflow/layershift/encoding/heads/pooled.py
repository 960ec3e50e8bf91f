"""A model's own classification head, applied to vectors that the encoder has already made.

Most heads read one vector of the last layer. So they need no second pass over the texts: the
model's backbone is replaced by a function that returns those vectors, as texts of one token.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutputWithPoolingAndCrossAttentions

from layershift import text_pairs
from layershift.encoding.encoder import Encoder
from layershift.encoding.heads.whole import WholeModel, of_two_classes
from layershift.encoding.pooling import POOLINGS

_TRIAL = "Which of these tokens does the head read?"


class PooledHead:
    """Texts that the encoder reads otherwise than the classifier does go to the `whole` model.

    Those are pairs, whose segments it does not mark, and texts that are to be cut on the left.
    """

    def __init__(self, model: Any, encoder: Encoder, whole: WholeModel) -> None:
        self._model, self._encoder, self._whole = model, encoder, whole
        self.labels, self.pooling = whole.labels, "mean"
        self._cuts_left = whole.tokenizer.truncation_side == "left"

    @classmethod
    def of(cls, model: Any, encoder: Encoder, whole: WholeModel) -> Self | None:
        """None if the head reads more than one of the encoder's vectors. It uses up the `model`."""
        # Longformer's classifier lets the first token attend to all, and its backbone does not.
        if model.config.is_encoder_decoder or hasattr(model.config, "attention_window"):
            return None
        head = cls(model, encoder, whole)
        try:
            pooling = head._find_pooling()
        except (AttributeError, IndexError, RuntimeError, TypeError, ValueError):
            return None  # its class wants more of the backbone than those vectors
        head.pooling = pooling or head.pooling
        return head if pooling else None

    def logits(self, texts: Sequence[str], last_layer: np.ndarray) -> np.ndarray:
        logits = of_two_classes(self._apply(torch.from_numpy(last_layer)).numpy())
        is_other = np.array([text_pairs.SEPARATOR in text for text in texts])
        if self._cuts_left:
            lengths = self._encoder.tokenise(texts).full_lengths
            is_other |= np.array(lengths) > self._encoder.max_length
        if rows := np.flatnonzero(is_other).tolist():
            logits[rows] = self._whole.logits([texts[row] for row in rows])
        return logits

    @torch.no_grad()
    def _find_pooling(self) -> str | None:
        """The one under which the head gives what the whole model gives."""
        ids = torch.tensor(self._encoder.tokenise([_TRIAL]).ids)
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
        # A decoder's head looks for the last token that is no padding.
        self._model.config.get_text_config().pad_token_id = 0
        ids = torch.ones(len(vectors), 1, dtype=torch.long)
        return self._model(ids, attention_mask=ids).logits
