"""Heads that need a pass of their own through the whole model, and zero-shot classification."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from layershift import text_pairs
from layershift.encoding.devices import must_fit
from layershift.encoding.encoder import Encoder
from layershift.encoding.loading import load_classifier
from layershift.encoding.precision import DTYPES
from layershift.errors import InputError

_BATCH_TOKENS = 2048
_FEWEST_TOKENS = 4  # for a text and its separators, beside a hypothesis


class WholeModel:
    """It ignores the encoder's vectors, and loads the model when it is first needed."""

    pooling = "mean"

    def __init__(self, encoder: Encoder) -> None:
        self._encoder, config = encoder, encoder.pretrained.checkpoint.config
        self.labels = [str(name) for _, name in sorted(config.id2label.items())]
        if len(self.labels) == 1:
            [name] = self.labels
            self.labels = [name, "LABEL_1"] if name == "LABEL_0" else [f"not {name}", name]

    def logits(self, texts: Sequence[str], last_layer: np.ndarray | None = None) -> np.ndarray:
        prefix = self._encoder.prefix
        return of_two_classes(self.run([text_pairs.parts(prefix + text) for text in texts]))

    @torch.inference_mode()
    def run(self, inputs: Sequence[tuple[str, ...]], truncation: bool | str = True) -> np.ndarray:
        """Each distinct input is run once. No batch has padding, which some models would read."""
        model, encoder = self._model, self._encoder
        alike, logits = defaultdict(list), dict[tuple[str, ...], np.ndarray]()
        for parts in dict.fromkeys(inputs):
            row = self.tokenizer(*parts, truncation=truncation, max_length=encoder.max_length)
            ends = row["input_ids"].count(self.tokenizer.eos_token_id)  # BART's must be as many
            alike[len(row["input_ids"]), ends].append((parts, row))
        can_batch = getattr(model.config.get_text_config(), "pad_token_id", None) is not None
        for (length, _), rows in alike.items():
            size = max(1, _BATCH_TOKENS // length) if can_batch else 1
            for start in range(0, len(rows), size):
                keys, batch = zip(*rows[start : start + size], strict=True)
                tensors = {
                    name: torch.tensor([row[name] for row in batch], device=encoder.device)
                    for name in batch[0]
                }
                with must_fit(encoder.model, encoder.device):
                    output = model(**tensors).logits.float().cpu().numpy()
                logits.update(zip(keys, output, strict=True))
        return np.stack([logits[parts] for parts in inputs])

    @functools.cached_property
    def _model(self) -> Any:
        encoder = self._encoder
        model = load_classifier(encoder.pretrained.checkpoint, DTYPES[encoder.precision])
        with must_fit(encoder.model, encoder.device):
            return model.to(encoder.device)

    @functools.cached_property
    def tokenizer(self) -> Any:
        """Unlike the encoder's, it cuts texts on the side that it was saved with."""
        return self._encoder.pretrained.checkpoint.tokenizer(as_saved=True)


class ZeroShotHead:
    """An NLI model chooses the class whose `hypothesis` it finds most entailed by the text."""

    pooling = "mean"

    def __init__(
        self, model: WholeModel, encoder: Encoder, classes: Sequence[str], hypothesis: str
    ) -> None:
        self._model, self.labels = model, list(classes)
        self._hypotheses = [hypothesis.replace("{}", each) for each in classes]
        found = [n for n, label in enumerate(model.labels) if label.lower().startswith("entail")]
        if not found:
            raise InputError(
                f"Zero-shot classification needs an NLI model, and no class of {encoder.model} is "
                f"called entailment: it has {', '.join(model.labels[:10])}."
            )
        self._entailment = found[0]
        if (
            max(encoder.tokenise(self._hypotheses).full_lengths) + _FEWEST_TOKENS
            > encoder.max_length
        ):
            raise InputError(
                f"The hypothesis leaves no room for a text in {encoder.max_length} tokens. Shorten "
                "it, or raise `max_length`."
            )

    def logits(self, texts: Sequence[str], last_layer: np.ndarray | None = None) -> np.ndarray:
        pairs = [(text, hypothesis) for text in texts for hypothesis in self._hypotheses]
        return self._model.run(pairs, "only_first")[:, self._entailment].reshape(len(texts), -1)


def of_two_classes(logits: np.ndarray) -> np.ndarray:
    """The softmax of 0 and a single logit is that logit's sigmoid."""
    return np.pad(logits, [(0, 0), (1, 0)]) if logits.shape[1] == 1 else logits
