"""Cosine distances to the nearest texts, in memory that is linear in the number of texts."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from layershift.assessment.predictions import Features
from layershift.assessment.ridge import moments

MOST_CANDIDATES = 10_000  # of more texts, an evenly spaced sample serves as the neighbours
_CHUNK = 1000
_NEIGHBOURS = 10


class Projection:
    """Joins some `layers` into unit vectors, whose product is the mean cosine over those layers.

    Each layer is centred at the mean of the `features` that are given here.
    """

    def __init__(self, features: Features, layers: Sequence[int]) -> None:
        self._centres = {layer: moments(features[layer])[0] for layer in layers}

    def __call__(self, features: Features, rows: np.ndarray | slice) -> np.ndarray:
        parts = [_unit(features[n][rows][:] - centre) for n, centre in self._centres.items()]
        return (np.hstack(parts) / len(parts) ** 0.5).astype(np.float32)

    def in_blocks(self, features: Features) -> Iterator[tuple[slice, np.ndarray]]:
        for start in range(0, len(features[0]), _CHUNK):
            yield (rows := slice(start, start + _CHUNK)), self(features, rows)


def evenly_spaced(count: int, most: int = MOST_CANDIDATES) -> np.ndarray:
    """All of `count` rows, or the `most` that are allowed."""
    return np.linspace(0, count - 1, min(count, most)).astype(int)


def distances(
    vectors: Any, others: np.ndarray, centre: Any = 0
) -> Iterator[tuple[slice, np.ndarray]]:
    """Some rows of `vectors` at a time, with their distances to all `others`."""
    others = _unit(others - centre)
    for start in range(0, len(vectors), _CHUNK):
        rows = slice(start, start + _CHUNK)
        apart = _unit(vectors[rows] - centre) @ others.T
        yield rows, np.subtract(1, apart, out=apart).clip(min=0, out=apart)


def nearest_texts(vectors: Any) -> np.ndarray:
    """[texts, 10]: the rows of each text's nearest neighbours, by the centred vectors."""
    chosen = evenly_spaced(len(vectors))
    count, found = min(_NEIGHBOURS, len(chosen) - 1), []
    for rows, apart in distances(vectors, vectors[chosen][:], moments(vectors)[0]):
        own = np.arange(*np.searchsorted(chosen, [rows.start, rows.stop]))
        apart[chosen[own] - rows.start, own] = np.inf
        found.append(chosen[np.argpartition(apart, count - 1, axis=1)[:, :count]])
    return np.concatenate(found)


def of_neighbours(values: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """The mean of each text's neighbours' rows of `values`."""
    return np.asarray(sum(values[column] for column in neighbours.T)) / neighbours.shape[1]


def agreement(probabilities: np.ndarray, neighbours: np.ndarray) -> float:
    """Cohen's kappa between the classes of texts and of their neighbours, which is 0 by chance."""
    agreed = (probabilities * of_neighbours(probabilities, neighbours)).sum(axis=1).mean()
    by_chance = np.square(probabilities.mean(axis=0)).sum()
    return float((agreed - by_chance) / (1 - by_chance + 1e-9))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)
