"""The shape of one layer's vectors: principal components, scale and typical members."""

import numpy as np
from sklearn.decomposition import PCA

from layershift.measures.rounding import is_one_point


def project(vectors: np.ndarray) -> tuple[np.ndarray, float]:
    """Coordinates [n, 2] on the first two principal components, and their share of the variance."""
    if is_one_point(vectors):
        return np.zeros((len(vectors), 2)), 0.0
    pca = PCA(2, svd_solver="randomized", random_state=0)
    return pca.fit_transform(vectors.astype(np.float64)), float(pca.explained_variance_ratio_.sum())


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


def typicality(vectors: np.ndarray, others: list[np.ndarray]) -> np.ndarray:
    """How much nearer each row is to its own domain's mean than to the nearest other mean.

    Runs from −1 (on another domain's mean) through 0 (midway) to 1 (on its own).
    """
    home = np.linalg.norm(vectors - vectors.mean(axis=0), axis=1)
    away = np.min(
        [np.linalg.norm(vectors - other.mean(axis=0), axis=1) for other in others], axis=0
    )
    return np.divide(away - home, away + home, out=np.zeros_like(home), where=away + home > 0)
