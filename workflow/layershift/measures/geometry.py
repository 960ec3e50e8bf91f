"""The shape of one layer's vectors: principal components, scale and typical members."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.decomposition import PCA

from layershift.measures.domain import DomainData, Row
from layershift.measures.few_texts import FEW_TEXTS, principal_components
from layershift.measures.rounding import is_one_point
from layershift.measures.variance_sources import variance_sources

_POINTS_SHOWN = 200  # per domain and layer, of the first split
_TEXTS_AT_EACH_END = 5


def project(vectors: np.ndarray) -> tuple[np.ndarray, float]:
    """Coordinates [n, 2] on the first two principal components, and their share of the variance."""
    if is_one_point(vectors):
        return np.zeros((len(vectors), 2)), 0.0
    if vectors.shape[1] == 1:
        vectors = np.hstack([vectors, 0 * vectors])
    if len(vectors) <= FEW_TEXTS:
        return principal_components(vectors)
    pca = PCA(2, svd_solver="randomized", random_state=0)
    return pca.fit_transform(vectors.astype(np.float64)), float(pca.explained_variance_ratio_.sum())


def directions(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1, unless it is 0."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))[:, None]
    return vectors / np.where(lengths > 0, lengths, 1)


def upper_layers(layers: Sequence[Any]) -> list[Any]:
    """The one two thirds up and the last, where texts lie near others of their style and topic."""
    last = len(layers) - 1
    return [layers[index] for index in sorted({round(2 * last / 3), last})]


def activation_scale(vectors: np.ndarray) -> float:
    """The root of the mean variance per dimension."""
    if is_one_point(vectors):
        return 0.0
    return float(np.sqrt(vectors.var(axis=0, ddof=1, dtype=np.float64).mean()))


def between_share(domains: list[np.ndarray]) -> float:
    """The share of the variance that lies between the domains' means. Each counts alike."""
    between = np.var([vectors.mean(axis=0, dtype=np.float64) for vectors in domains], axis=0).sum()
    within = np.mean([vectors.var(axis=0, dtype=np.float64).sum() for vectors in domains])
    return float(between / (between + within)) if between else 0.0


def typicality(vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    """How much nearer each row is to its own domain's mean than to the nearest of the `others`.

    Runs from −1 (on another domain's mean) through 0 (midway) to 1 (on its own).
    """
    home = np.linalg.norm(vectors - vectors.mean(axis=0), axis=1)
    centre = vectors.mean(axis=0, dtype=np.float64)
    rows, means = vectors - centre, others - centre
    nearest = (np.vecdot(means, means) - 2 * rows @ means.T).argmin(axis=1)
    away = np.linalg.norm(vectors - others[nearest], axis=1)
    return np.divide(away - home, away + home, out=np.zeros_like(home), where=away + home > 0)


def _points(domains: Mapping[str, DomainData]) -> Iterator[Row]:
    reference, *others = domains
    for domain in others:
        both = {name: domains[name].splits[0] for name in (reference, domain)}
        for layer in domains[domain].layers:
            points, explained = project(np.vstack([split.layer(layer) for split in both.values()]))
            keys = dict(reference=reference, domain=domain, layer=layer, explained=explained)
            for name, side in zip(both, np.split(points, [len(both[reference])]), strict=True):
                # Evenly spaced, since a sample by document lists each document's texts together.
                shown = np.unique(np.linspace(0, len(side) - 1, _POINTS_SHOWN).astype(int))
                for row, (x, y) in zip(both[name].positions[shown], side[shown], strict=True):
                    yield keys | {"of": name, "row": row, "x": x, "y": y}


def _scales(domains: Mapping[str, DomainData]) -> Iterator[Row]:
    for name, domain in domains.items():
        for layer in domain.layers:
            yield {"domain": name, "layer": layer, "scale": activation_scale(domain.vectors[layer])}


def _ends(domains: Mapping[str, DomainData]) -> Iterator[Row]:
    """At the layer that best separates the domains. A fine-tuned last layer shows its task."""
    stored = [domain.vectors for domain in domains.values()]
    layers = filter(None, next(iter(domains.values())).layers)
    layer = max(layers, key=lambda n: between_share([each[n] for each in stored]), default=0)
    at_layer = {name: domain.vectors[layer] for name, domain in domains.items()}
    means = np.array([vectors.mean(axis=0) for vectors in at_layer.values()])
    for number, (domain, vectors) in enumerate(at_layer.items()):
        scores = typicality(vectors, np.delete(means, number, axis=0))
        order = np.argsort(-scores)
        for row in dict.fromkeys([*order[:_TEXTS_AT_EACH_END], *order[-_TEXTS_AT_EACH_END:]]):
            yield {"domain": domain, "layer": layer, "row": row, "typicality": scores[row]}


# Each takes all domains, of which the first is the reference.
ROWS_OF_TABLES = {
    "projection": _points,
    "scale": _scales,
    "typicality": _ends,
    "variance_sources": variance_sources,
}
