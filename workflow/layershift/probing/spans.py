"""Examples with their spans as rows of a layer's states, in batches."""

from collections.abc import Sequence
from dataclasses import dataclass

import h5py
import numpy as np
import torch
from torch import Tensor

from layershift import store
from layershift.probing.examples import Examples


@dataclass(frozen=True)
class Side:
    """A batch's first spans, or its second ones. A span shared by examples is pooled once."""

    rows: Tensor  # [subwords of all spans]: the row in the batch's states
    span_of_row: Tensor  # [subwords of all spans]
    span_of_example: Tensor  # [examples]

    @property
    def spans(self) -> int:
        return int(self.span_of_row[-1]) + 1


@dataclass(frozen=True)
class Batch:
    states: Tensor  # [subwords, hidden], or [subwords, layers, hidden] for a mix
    sides: list[Side]
    gold: Tensor  # [examples, labels]


class LayerStates:
    """One layer of a states file, or all of them, with the way from words to rows."""

    def __init__(self, file: h5py.File, layer: int | None) -> None:
        self._sentence_offsets, self._word_offsets = (
            file[name][:] for name in ("sentence_offsets", "word_offsets")
        )
        stored = store.Layers(file, "states")
        numbers = stored.numbers if layer is None else [layer]
        self.states = torch.empty(stored.shape[1], len(numbers), stored.shape[2])
        for position, number in enumerate(numbers):
            states = torch.from_numpy(stored[number])
            # A pre-norm model reads its layers through a norm too. Their raw scale grows a
            # hundredfold with depth, and would decide which layer a probe learns best on.
            if stored.is_pre_norm:
                states = torch.layer_norm(states, stored.shape[2:])
            self.states[:, position] = states
        if layer is not None:
            self.states = self.states[:, 0]

    def rows_of(self, examples: Examples) -> np.ndarray:
        """[examples, spans, 2]: each span's first row and the one after its last."""
        first_words = self._sentence_offsets[[item.sentence for item in examples.items]]
        spans = np.array([item.spans for item in examples.items])
        return self._word_offsets[spans + first_words[:, None, None]]


class SpanData:
    def __init__(self, examples: Examples, layer: LayerStates, labels: Sequence[str]) -> None:
        self.examples, self.states = examples, layer.states
        self.sentences = examples.by_sentence()
        self.spans = layer.rows_of(examples)
        self.gold = torch.from_numpy(examples.indicator(labels)).float()

    def batch(self, sentences: Sequence[int] | np.ndarray) -> Batch:
        """Only the subwords inside spans are gathered: no others reach the classifier."""
        chosen = np.concatenate([self.sentences[number] for number in sentences])
        parts = [_expand(self.spans[chosen, side]) for side in range(self.spans.shape[1])]
        needed = np.unique(np.concatenate([rows for rows, _, _ in parts]))
        sides = [
            Side(*map(torch.from_numpy, (needed.searchsorted(rows), owner, of)))
            for rows, owner, of in parts
        ]
        return Batch(self.states[needed], sides, self.gold[chosen])


def _expand(spans: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows of the distinct spans, the span of each row, and the span of each example."""
    _, first, of_example = np.unique(
        spans[:, 0] << 32 | spans[:, 1], return_index=True, return_inverse=True
    )
    starts, stops = spans[first].T
    lengths = stops - starts
    owner = np.repeat(np.arange(len(first)), lengths)
    return (stops - lengths.cumsum())[owner] + np.arange(len(owner)), owner, of_example
