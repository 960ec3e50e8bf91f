"""Ranking a pool in two passes: one draws a sample to fit the scorer, and one scores."""

import heapq
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from layershift.corpora.records import Text
from layershift.errors import InputError
from layershift.selection.pool_stats import PoolStats
from layershift.selection.scorers import CrossFitted, Reader, Scorer, hashes

Scored = tuple[float, Text]

_BLOCK = 2000
_FEWEST_TARGETS = 5
_WORST_KEPT = 5


def sample_size(scorer: Scorer) -> int:
    """The most texts of the target, and of the pool, that a scorer is fitted on."""
    return 50_000 if scorer.read else 5000


@dataclass(frozen=True)
class Ranking:
    """`best` is in order, and `worst` ends with the last of the pool."""

    best: list[Scored]
    worst: list[Scored]
    pool_stats: PoolStats
    also_in_target: int  # of `best`. The scorer has seen those, so their scores flatter them.


def random_texts(texts: Iterable[Text], count: int, seed: int) -> list[Text]:
    """The distinct texts of smallest hash, in that order."""
    best = _Best(count)
    for block in _blocks(texts):
        best.add(zip(itertools.repeat(0.0), hashes(_strings(block), seed).tolist(), block))
    return [text for _, text in best.items()]


def rank(
    pool: Callable[[], Iterable[Text]],
    target: Iterable[Text],
    scorer: Scorer,
    read: Reader,
    top: int | None,
    seed: int,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Ranking:
    """Memory holds the `top` texts and 20 bytes for each other one. A repeated row counts once."""
    like = _strings(random_texts(target, sample_size(scorer), seed))
    if len(like) < _FEWEST_TARGETS:
        raise InputError(
            f"The target has {len(like)} usable texts, and a scorer needs {_FEWEST_TARGETS} or "
            "more; hundreds are better. Texts that are measured or tested on do not count."
        )
    counter = itertools.count()
    counted = (text for text, _ in zip(pool(), counter, strict=False))
    if not (sample := _strings(random_texts(counted, sample_size(scorer), seed))):
        raise InputError("The pool has no texts. Check its files, and `where` and `labels`.")
    size, features, keys = next(counter), read(sample), hashes(sample, seed)
    score = CrossFitted(scorer, read(like), features, keys)
    known = dict(zip(sample, score(features, keys).tolist(), strict=True))

    pool_stats, best, worst = PoolStats(), _Best(top), _Best(_WORST_KEPT)
    for number, block in enumerate(_blocks(pool())):
        progress(number * _BLOCK, size)
        texts, found = _strings(block), {}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            found = dict(zip(new, score(read(new), hashes(new, seed)).tolist(), strict=True))
        scores = np.array([known.get(text, found.get(text)) for text in texts])
        ties = hashes(texts, seed).tolist()
        best.add(zip((-scorer.sign * scores).tolist(), ties, block, strict=True))
        worst.add(zip((scorer.sign * scores).tolist(), ties, block, strict=True))
        pool_stats.add(block, scores)
    chosen, seen = [(-scorer.sign * value, text) for value, text in best.items()], set(like)
    return Ranking(
        chosen,
        [(scorer.sign * value, text) for value, text in reversed(worst.items())],
        pool_stats,
        sum(text in seen for text in _strings([text for _, text in chosen])),
    )


class _Best:
    """The distinct rows of smallest (value, hash). Of a row's copies the first is kept."""

    def __init__(self, count: int | None) -> None:
        self._count, self._bar = count, (float("inf"), 0)
        self._rows: dict[tuple[str, str | None, str | None], tuple[float, int, Text]] = {}

    def add(self, rows: Iterable[tuple[float, int, Text]]) -> None:
        for value, key, text in rows:
            if (value, key) <= self._bar:
                self._rows.setdefault((text.text, text.pair, text.label), (value, key, text))
        if self._count and len(self._rows) > 2 * self._count:
            kept = heapq.nsmallest(self._count, self._rows.items(), key=lambda item: item[1][:2])
            self._rows, self._bar = dict(kept), kept[-1][1][:2]

    def items(self) -> list[Scored]:
        ordered = sorted(self._rows.values(), key=lambda row: row[:2])
        return [(value, text) for value, _, text in ordered[: self._count]]


def _blocks(texts: Iterable[Text]) -> Iterator[list[Text]]:
    remaining = iter(texts)
    while block := list(itertools.islice(remaining, _BLOCK)):
        yield block


def _strings(texts: Sequence[Text]) -> list[str]:
    """What a scorer reads: a text, with its pair if it has one."""
    return [f"{text.text} {text.pair}" if text.pair else text.text for text in texts]
