"""Whether two samples fall into their own clusters."""

import functools
from collections.abc import Iterator

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score

from layershift.measures.domain import DomainData, Row
from layershift.measures.few_texts import FEW_TEXTS, two_means
from layershift.measures.rounding import is_one_point

_STARTS = 10


def clustering_nmi(x: np.ndarray, y: np.ndarray, seed: int = 0) -> float:
    """The normalised mutual information between the samples and two k-means clusters."""
    pooled = np.concatenate([x, y])
    if is_one_point(pooled):
        return 0.0
    if len(pooled) <= FEW_TEXTS:
        clusters = two_means(pooled, _STARTS, seed)
    else:
        clusters = KMeans(2, n_init=_STARTS, random_state=seed).fit_predict(pooled)
    return _nmi(*np.bincount(2 * (np.arange(len(pooled)) >= len(x)) + clusters, minlength=4))


@functools.cache
def _nmi(*counts: int) -> float:
    """From how many rows of x, and then of y, are in each cluster."""
    return float(normalized_mutual_info_score(*np.divmod(np.repeat(range(4), counts), 2)))


def clustering_rows(x: DomainData, y: DomainData, seed: int) -> Iterator[Row]:
    for layer in x.layers:
        a, b = x.vectors[layer], y.vectors[layer]
        for split, rows in enumerate(zip(x.split_rows, y.split_rows, strict=True)):
            nmi = clustering_nmi(a[rows[0]], b[rows[1]], seed)
            yield {"layer": layer, "split": split, "nmi": nmi}
