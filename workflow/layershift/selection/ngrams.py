"""A bigram language model that scores a block of texts at once."""

import itertools
import zlib
from collections.abc import Sequence

import numpy as np
import regex

from layershift import segmentation
from layershift.corpora.bare import WORD

_TOKEN = regex.compile(rf"{WORD.pattern}|\S", regex.V1)
_BOUNDARY = 0
_DISCOUNT = 0.75
_UNSEEN_WORDS = 100_000  # that share the probability which the seen ones leave


def tokens(text: str) -> list[str]:
    """
    >>> tokens("Don't PANIC!")
    ['don', "'", 't', 'panic', '!']
    """
    return segmentation.tokens(text.casefold(), _TOKEN)


def word_ids(texts: Sequence[str]) -> np.ndarray:
    """A list of 32-bit numbers per text. Hashing needs no vocabulary, so a pool can be streamed."""
    rows = ([zlib.crc32(token.encode()) for token in tokens(text)] for text in texts)
    return np.fromiter(rows, dtype=object, count=len(texts))


class _Counts:
    def __init__(self, keys: np.ndarray) -> None:
        self.keys, self._counts = np.unique(keys, return_counts=True)

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self._counts[places], 0)


class BigramModel:
    """Absolute discounting: bigrams are interpolated with unigrams, and those with a uniform."""

    def __init__(self, texts: np.ndarray) -> None:
        before, words = _transitions(texts)
        self._total, self._words = len(words), _Counts(words)
        self._pairs = _Counts(before << 32 | words)
        self._followers = _Counts(self._pairs.keys >> 32)

    def probabilities(self, before: np.ndarray, words: np.ndarray) -> np.ndarray:
        spare = _DISCOUNT * len(self._words.keys) / (len(self._words.keys) + _UNSEEN_WORDS)
        unigram = (_discounted(self._words[words]) + spare) / self._total
        seen = self._words[before]  # each word, and each boundary, is followed exactly once
        pairs = _discounted(self._pairs[before << 32 | words])
        bigram = (pairs + _DISCOUNT * self._followers[before] * unigram) / seen.clip(min=1)
        return np.where(seen > 0, bigram, unigram)

    def cross_entropy(self, texts: np.ndarray) -> np.ndarray:
        """Nats per word of each text, whose end counts as a word."""
        lengths = np.array([len(ids) + 1 for ids in texts])
        surprise = -np.log(self.probabilities(*_transitions(texts)))
        return np.add.reduceat(surprise, lengths.cumsum() - lengths) / lengths


def _discounted(counts: np.ndarray) -> np.ndarray:
    return (counts - _DISCOUNT).clip(min=0)


def _transitions(texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each word of the texts laid end to end, after the word before it."""
    ended = itertools.chain.from_iterable((*ids, _BOUNDARY) for ids in texts)
    words = np.fromiter(ended, dtype=np.uint64)
    return np.roll(words, 1), words
