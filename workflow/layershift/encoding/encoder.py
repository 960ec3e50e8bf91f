"""A model as a function from texts or words to the vectors of all its layers."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from layershift import text_pairs
from layershift.encoding import fast, words
from layershift.encoding.batching import TokenIds
from layershift.encoding.devices import must_fit, pick_device
from layershift.encoding.general import GeneralPath
from layershift.encoding.loading import load, text_model
from layershift.encoding.pooling import poolings
from layershift.encoding.precision import DTYPES, keep_sums_in_float32
from layershift.encoding.strings import checked_strings
from layershift.errors import InputError, suggest

_TRIAL = "the rain had stopped when we left"


class Output(NamedTuple):
    """A layer's states, and whether the model's final norm is applied to them."""

    layer: int
    is_normed: bool


@dataclass(frozen=True)
class Tokenised:
    """What the model will read of each text, and how many tokens the whole text has."""

    ids: list[list[int]]
    full_lengths: list[int]


class Encoder:
    """Any Hugging Face encoder, decoder or encoder-decoder.

    Args:
        model: A hub id or a folder.
        precision: `float32`, or `bfloat16`, which is faster on processors that have it.
        device: `auto`, `cpu`, `mps`, `cuda` or `cuda:N`.
        revision: A branch, tag or commit on the hub.
        max_length: The number of tokens at which texts are cut, by default the model's limit.
        prefix: What is put before each text.
        prompt: In its place, the name of a prompt of a sentence-transformers model. `auto` is its
            default one, and None is none.
        random_weights: Whether to draw the weights at random, as a control.
        seed: Of those weights.

    Example:
        >>> encoder = Encoder("google-bert/bert-base-uncased")  # doctest: +SKIP
        >>> encoder.embed(["One text.", "Another."], pooling="cls").shape  # doctest: +SKIP
        (13, 2, 768)
    """

    def __init__(
        self,
        model: str | os.PathLike[str],
        *,
        precision: str = "float32",
        device: str = "auto",
        revision: str | None = None,
        max_length: int | None = None,
        prefix: str = "",
        prompt: str | None = "auto",
        random_weights: bool = False,
        seed: int = 0,
    ) -> None:
        if precision not in DTYPES:
            raise InputError(f"There is no precision {precision!r}. {suggest(precision, DTYPES)}")
        self.model, self.precision = os.fspath(model), precision
        self.device = pick_device(str(device))
        module, self.pretrained = load(
            self.model, revision, seed if random_weights else None, self._dtype_of_weights
        )
        self.tokenizer, limit = self.pretrained.tokenizer, self.pretrained.limit
        self.revision = self.pretrained.checkpoint.revision
        self.architecture: str = module.config.model_type
        self.prefix = self.pretrained.prefix(prefix, prompt)
        self.max_length = limit if max_length is None else max_length
        self._before, self._after = words.frame(self.tokenizer, self.prefix)
        self.frame_length = len(self._before) + len(self._after)
        is_too_long = self.max_length > limit and not self.pretrained.can_read_more
        if self.max_length <= self.frame_length or is_too_long:
            raise InputError(
                f"max_length is {self.max_length}, but {self.model} reads from "
                f"{self.frame_length + 1} to {limit} tokens. Set it within that range."
            )
        self._poolings = poolings(words.prompt_length(self.tokenizer, self.prefix))
        [trial], module = self.tokenise([_TRIAL]).ids, text_model(module)
        keep_sums_in_float32(module)
        self._path: fast.FastPath | GeneralPath
        with must_fit(self.model, self.device):
            if self._is_fast(module.config):
                self._path = fast.FastPath(module, DTYPES[precision], consume=True)
            else:
                self._path = GeneralPath(module, self.device, DTYPES[precision], trial)
            with torch.inference_mode():
                states = torch.stack([*self._path.layers([trial])]).cpu()
        self.backend = self._path.backend
        self.layers, self.hidden = len(states) - 1, states.shape[2]
        self.has_final_norm = self._path.final_norm is not None
        norms = states.norm(dim=2)  # [layers + 1, tokens]
        self.first_token_ratios = (norms[:, 0] / norms.median(dim=1).values).numpy()

    def embed(
        self,
        texts: Iterable[str],
        pooling: str = "auto",
        *,
        layers: Iterable[int] | None = None,
        final_norm: bool = True,
    ) -> np.ndarray:
        """One vector per layer and text.

        Args:
            texts: The texts.
            pooling: How a text's tokens become one vector, such as `cls`, `mean` or `last`.
            layers: Those to keep, where -1 is the last. The pass ends after the highest.
            final_norm: A pre-norm model normalises its last layer alone. To compare layers, turn
                this off.

        Returns:
            float32 [layers + 1, texts, hidden], or of those `layers`.
        """
        ids = self.tokenise(checked_strings(texts, "texts")).ids
        [vectors] = self.pool(ids, [pooling], self.outputs(layers, final_norm)).values()
        return vectors

    def embed_words(self, sentences: Iterable[Sequence[str]]) -> list[np.ndarray]:
        """One vector per layer and word, which is the mean of the word's subwords.

        Args:
            sentences: Each is a list of words.

        Returns:
            For each sentence, float32 [layers + 1, words, hidden].
        """
        checked = [checked_strings(s, f"sentences[{index}]") for index, s in enumerate(sentences)]
        subwords = words.split_words(self.tokenizer, checked)
        states = self.subword_states([sentence.ids for sentence in subwords])
        return [words.average(s, p.offsets) for s, p in zip(states, subwords, strict=True)]

    def resolve_poolings(self, poolings: Iterable[str]) -> list[str]:
        return self.pretrained.resolve_poolings(poolings)

    def tokenise(self, texts: Sequence[str]) -> Tokenised:
        texts = [self.prefix + text for text in texts]
        ids = self.tokenizer(texts, verbose=False)["input_ids"] if texts else []
        for index, text in enumerate(texts):
            if text_pairs.SEPARATOR in text:
                ids[index] = self.tokenizer(*text_pairs.parts(text), verbose=False)["input_ids"]
        full_lengths = [len(row) for row in ids]
        for index, length in enumerate(full_lengths):
            if length == 0:
                raise InputError(f"{self.model} finds no token in {texts[index]!r}. Remove it.")
            if length > self.max_length:
                parts = text_pairs.parts(texts[index])
                cut = self.tokenizer(*parts, truncation=True, max_length=self.max_length)
                ids[index] = cut["input_ids"]
        return Tokenised(ids, full_lengths)

    def outputs(self, layers: Iterable[int] | None = None, final_norm: bool = True) -> list[Output]:
        """Of those layers, or of all. Negative numbers count from the last."""
        numbers = range(self.layers + 1)
        if isinstance(layers, Integral):
            raise InputError(f"`layers` takes a list of layers. Write `layers=[{layers}]`.")
        asked = list(numbers if layers is None else layers)
        if not asked:
            raise InputError("`layers` is empty. Name a layer, or leave it out for all.")
        for layer in asked:
            if layer not in range(-len(numbers), len(numbers)):
                raise InputError(
                    f"{self.model} has layers 0 to {self.layers}, not {layer!r}. "
                    "Choose among those; -1 is the last."
                )
        normed = self.layers if final_norm and self.has_final_norm else None
        return [Output(number, number == normed) for number in (numbers[int(n)] for n in asked)]

    def pool(
        self,
        sequences: Sequence[TokenIds],
        poolings: Iterable[str],
        outputs: Sequence[Output] = (),
    ) -> dict[str, np.ndarray]:
        """[outputs, texts, hidden] under each pooling, from one pass, which may end early."""
        outputs, names = outputs or self.outputs(), self.resolve_poolings(poolings)
        vectors = {name: self._empty(outputs, len(sequences)) for name in names}

        def only_cls(indices: list[int]) -> None:
            batch = [sequences[index] for index in indices]
            for row, states in self._chosen(self._path.first_tokens(batch), outputs):
                vectors["cls"][row, indices] = states.cpu().numpy()

        def any_poolings(indices: list[int]) -> None:
            batch = [sequences[index] for index in indices]
            lengths = torch.tensor([len(ids) for ids in batch])
            for row, states in self._chosen(self._path.layers(batch), outputs):
                for name, pooled in vectors.items():
                    pooled[row, indices] = self._poolings[name](states, lengths).cpu().numpy()

        self._path.run(only_cls if names == ["cls"] else any_poolings, sequences)
        return vectors

    def subword_states(
        self, sentences: Sequence[TokenIds], outputs: Sequence[Output] = ()
    ) -> list[np.ndarray]:
        """Per sentence [outputs, subwords, hidden]. Long ones are read in windows, never cut."""
        outputs = outputs or self.outputs()
        results = [self._empty(outputs, len(ids)) for ids in sentences]
        parts, sequences = [], []
        for result, ids in zip(results, sentences, strict=True):
            for read, keep in words.windows(len(ids), self.max_length - self.frame_length):
                sequences.append([*self._before, *ids[read.start : read.stop], *self._after])
                skipped = len(self._before) + keep.start - read.start
                parts.append((result[:, keep.start : keep.stop], skipped))

        def fill(indices: list[int]) -> None:
            batch = [sequences[index] for index in indices]
            for row, states in self._chosen(self._path.layers(batch), outputs):
                windows = states.cpu().split([len(ids) for ids in batch])
                for index, window in zip(indices, windows, strict=True):
                    part, skipped = parts[index]
                    part[row] = window[skipped : skipped + part.shape[1]].numpy()

        self._path.run(fill, sequences)
        return results

    def _chosen(
        self, layers: Iterator[Tensor], outputs: Sequence[Output]
    ) -> Iterator[tuple[int, Tensor]]:
        """The states of each output, with its position among them."""
        norm = self._path.final_norm
        for layer, states in enumerate(islice(layers, max(outputs).layer + 1)):
            for row, output in enumerate(outputs):
                if output.layer == layer:
                    yield row, norm(states) if norm and output.is_normed else states

    def _empty(self, outputs: Sequence[Output], rows: int) -> np.ndarray:
        return np.empty((len(outputs), rows, self.hidden), dtype=np.float32)

    def _is_fast(self, config: Any) -> bool:
        return self.device.type == "cpu" and fast.supports(config)

    def _dtype_of_weights(self, config: Any) -> torch.dtype:
        needs_all_bits = self._is_fast(config) and fast.is_delicate(config)
        return torch.float32 if needs_all_bits else DTYPES[self.precision]
