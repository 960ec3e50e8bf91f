"""Which subwords belong to which word, and windows over sentences that are too long."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

_ANCHOR = "a"


class Subwords(NamedTuple):
    """A sentence's token ids. Word i has ids[offsets[i]:offsets[i + 1]], never none."""

    ids: list[int]
    offsets: list[int]


class Window(NamedTuple):
    """The subwords that the model reads together, and those whose states are taken from there."""

    read: range
    keep: range


class TaggedWords(NamedTuple):
    """The words of some texts, one after the other.

    `places` has each word's text, its first character and the one after its last. `logits` are
    [words, tags], and `vectors` [words, hidden] may be read by slices only.
    """

    places: np.ndarray
    logits: np.ndarray
    vectors: Any

    def take(self, texts: np.ndarray) -> "TaggedWords":
        """Those of these texts, which are numbered anew."""
        starts, ends = np.searchsorted(self.places[:, 0], [texts, np.add(texts, 1)])
        numbers = np.repeat(np.arange(len(texts)), ends - starts)
        rows = starts[numbers] + np.arange(len(numbers)) - np.searchsorted(numbers, numbers)
        places = np.c_[numbers, self.places[rows, 1:]]
        return TaggedWords(places, self.logits[rows], self.vectors[rows])


def split_words(tokenizer: Any, sentences: Sequence[Sequence[str]]) -> list[Subwords]:
    """Tokenise every word as it would be after a space in running text.

    Putting a word before it does that for WordPiece, byte-level BPE and SentencePiece alike, and
    needs no character offsets. A word that comes out as nothing is given the unknown token.
    """
    words = list(dict.fromkeys(itertools.chain.from_iterable(sentences)))
    texts = [_ANCHOR, *(f"{_ANCHOR} {word}" for word in words)]
    anchor, *encoded = tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
    unknown = [tokenizer.unk_token_id or 0]
    ids = {word: row[len(anchor) :] or unknown for word, row in zip(words, encoded, strict=True)}
    return [
        Subwords(
            [subword for word in sentence for subword in ids[word]],
            [0, *itertools.accumulate(len(ids[word]) for word in sentence)],
        )
        for sentence in sentences
    ]


def frame(tokenizer: Any, prefix: str) -> tuple[list[int], list[int]]:
    """The ids before and after a sentence: special tokens, and the model's prefix."""
    encoded = tokenizer(_ANCHOR, return_special_tokens_mask=True)
    ids, special = encoded["input_ids"], encoded["special_tokens_mask"]
    start, stop = special.index(0), len(special) - special[::-1].index(0)
    prefix_ids = tokenizer(prefix.strip(), add_special_tokens=False)["input_ids"]
    return ids[:start] + prefix_ids, ids[stop:]


def prompt_length(tokenizer: Any, prefix: str) -> int:
    """The tokens up to the end of the prefix, counted as sentence-transformers counts them."""
    ids = tokenizer(prefix)["input_ids"] if prefix else []
    return len(ids) - any(token in tokenizer.all_special_ids for token in ids[-1:])


def windows(length: int, capacity: int) -> Iterator[Window]:
    """Windows that overlap by half. Each subword is kept from the one it is most central in.

    >>> [(window.read, window.keep) for window in windows(6, capacity=4)]
    [(range(0, 4), range(0, 3)), (range(2, 6), range(3, 6))]
    """
    last = max(0, length - capacity)
    starts = [*range(0, last, max(1, capacity // 2)), last] if length else []
    cuts = [0, *((a + b + capacity) // 2 for a, b in itertools.pairwise(starts)), length]
    for start, keep in zip(starts, itertools.pairwise(cuts), strict=False):
        yield Window(range(start, min(start + capacity, length)), range(*keep))


def average(states: np.ndarray, offsets: Sequence[int] | np.ndarray) -> np.ndarray:
    """From [layers, subwords, hidden] to [layers, words, hidden], by each word's mean."""
    bounds = np.asarray(offsets)
    if len(bounds) == 1:
        return states
    sums = np.add.reduceat(states, bounds[:-1], axis=1)
    return sums / np.diff(bounds).astype(np.float32)[:, None]
