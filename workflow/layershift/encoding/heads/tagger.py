"""A token classification head. A word's tag is that of its first subword."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
import transformers
from transformers.modeling_outputs import BaseModelOutputWithPoolingAndCrossAttentions

from layershift.encoding import words
from layershift.encoding.encoder import Encoder
from layershift.encoding.loading import load_classifier
from layershift.encoding.precision import DTYPES
from layershift.encoding.words import TaggedWords
from layershift.errors import InputError
from layershift.registry.tasks import PROBED_DEPTH
from layershift.segmentation import is_within_word

_TRIAL = "Does the head read each token by itself?"
_BLOCK = 500  # texts


class Tagger:
    """The head reads the encoder's states, so a long text is tagged whole, in windows."""

    pooling = "mean"

    def __init__(self, encoder: Encoder) -> None:
        checkpoint = encoder.pretrained.checkpoint
        auto = transformers.AutoModelForTokenClassification
        self._model = load_classifier(checkpoint, DTYPES[encoder.precision], auto)
        self._encoder = encoder
        self.labels = [str(name) for _, name in sorted(checkpoint.config.id2label.items())]
        self._last, self._middle = (
            encoder.outputs([n]) for n in (-1, round(PROBED_DEPTH * encoder.layers))
        )
        self._keep_only_the_head()

    def read(self, texts: Sequence[str], is_tokenised: bool) -> TaggedWords:
        """The words of a tokenised text stand between its spaces."""
        return TaggedWords(
            *map(np.concatenate, zip(*self.blocks(texts, is_tokenised), strict=True))
        )

    def blocks(self, texts: Iterable[str], is_tokenised: bool) -> Iterator[TaggedWords]:
        """As `read`, for some texts at a time."""
        remaining, done = iter(texts), 0
        while block := list(itertools.islice(remaining, _BLOCK)):
            bounds, subwords = (self._of_words if is_tokenised else self._of_raw)(block)
            places = [(row, *word) for row, own in enumerate(bounds, done) for word in own]
            # A cased tagger is blind to names in lower case, and a probe of these vectors is not.
            pairs = zip(block, bounds, strict=True)
            lower = [[text[start:end].lower() for start, end in own] for text, own in pairs]
            logits, vectors = self._run(subwords, words.split_words(self._encoder.tokenizer, lower))
            yield TaggedWords(np.array(places, np.int32).reshape(-1, 3), logits, vectors)
            done += len(block)

    def _run(
        self, written: list[words.Subwords], lower: list[words.Subwords]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The logits of the words as they are `written`, and their vectors in `lower` case."""
        outputs = [*self._middle, *self._last]
        states = self._encoder.subword_states([each.ids for each in written], outputs)
        firsts = [own[-1][each.offsets[:-1]] for own, each in zip(states, written, strict=True)]
        others = [n for n, each in enumerate(lower) if each != written[n]]
        again = self._encoder.subword_states([lower[n].ids for n in others], self._middle)
        for number, own in zip(others, again, strict=True):
            states[number] = own
        vectors = [
            words.average(own[:1], x.offsets)[0] for own, x in zip(states, lower, strict=True)
        ]
        return self._logits(np.concatenate(firsts)), np.concatenate(vectors)

    def _of_words(self, texts: Sequence[str]) -> tuple[list[Any], list[words.Subwords]]:
        bounds = [[word.span() for word in re.finditer(r"\S+", text)] for text in texts]
        return bounds, words.split_words(self._encoder.tokenizer, [text.split() for text in texts])

    def _of_raw(self, texts: Sequence[str]) -> tuple[list[Any], list[words.Subwords]]:
        """A subword starts a word unless it goes on with a run of letters or digits."""
        encoded = self._encoder.tokenizer(
            list(texts), add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        if "offset_mapping" not in encoded:
            raise InputError(
                f"The tokenizer of {self._encoder.model} cannot say where its tokens are in a "
                "text. Give the texts as lists of words."
            )
        bounds, subwords = [], []
        for text, ids, spans in zip(
            texts, encoded["input_ids"], encoded["offset_mapping"], strict=True
        ):
            own: list[list[int]] = []
            firsts, blank = [], None
            for number, (start, end) in enumerate(spans):
                if (start := end - len(text[start:end].lstrip())) == end:
                    blank = number  # SentencePiece may make a token of the space before a word
                    continue
                if own and (start < own[-1][1] or is_within_word(text, start)):
                    own[-1][1] = max(end, own[-1][1])
                else:
                    own.append([start, end])
                    firsts.append(number if blank is None else blank)
                blank = None
            bounds.append(own)
            subwords.append(words.Subwords(ids if own else [], [*firsts, len(ids) if own else 0]))
        return bounds, subwords

    @torch.no_grad()
    def _keep_only_the_head(self) -> None:
        ids = torch.tensor(self._encoder.tokenise([_TRIAL]).ids)
        whole = self._model(ids, attention_mask=torch.ones_like(ids), output_hidden_states=True)
        self._model.base_model.to("meta")
        self._model.float()
        expected = whole.logits[0].float().numpy()
        found = self._logits(whole.hidden_states[-1][0].float().numpy())
        if not np.allclose(found, expected, atol=0.05 * np.abs(expected).max()):
            raise InputError(f"{self._encoder.model} has a head that layershift cannot run.")

    @torch.inference_mode()
    def _logits(self, states: np.ndarray) -> np.ndarray:
        """The backbone gives way to these states, so that any architecture's own head runs."""
        output = BaseModelOutputWithPoolingAndCrossAttentions(torch.from_numpy(states)[None])
        self._model.base_model.forward = lambda *_, **__: output
        ids = torch.ones(1, len(states), dtype=torch.long)
        return self._model(ids, attention_mask=ids).logits[0].numpy()
