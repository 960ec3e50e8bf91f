"""Cosine distances to the nearest texts, in memory that is linear in the number of texts."""

from collections.abc import Iterator

import numpy as np

MOST_CANDIDATES = 10_000  # of more texts, an evenly spaced sample serves as the neighbours
_CHUNK = 1000
_NEIGHBOURS, _THEIR_WEIGHT = 10, 1 / 3


def candidates(count: int) -> np.ndarray:
    """The rows among which neighbours are looked for."""
    return np.linspace(0, count - 1, min(count, MOST_CANDIDATES)).astype(int)


def distances(vectors: np.ndarray, others: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Some rows of `vectors` at a time, with their distances to all `others`."""
    others = _unit(others)
    for start in range(0, len(vectors), _CHUNK):
        rows = slice(start, start + _CHUNK)
        yield rows, (1 - _unit(vectors[rows]) @ others.T).clip(min=0)


def smooth(logits: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Moves each text's logits towards the mean of its nearest neighbours' logits."""
    vectors, chosen = vectors - vectors.mean(axis=0), candidates(len(vectors))
    count, of_neighbours = min(_NEIGHBOURS, len(chosen) - 1), np.empty_like(logits)
    for rows, apart in distances(vectors, vectors[chosen]):
        apart[np.arange(len(vectors))[rows, None] == chosen] = np.inf
        nearest = np.argpartition(apart, count - 1, axis=1)[:, :count]
        of_neighbours[rows] = logits[chosen[nearest]].mean(axis=1)
    return logits + _THEIR_WEIGHT * (of_neighbours - logits)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)
