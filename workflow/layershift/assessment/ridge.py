"""Ridge regression on one layer's standardised vectors, with held-out scores in closed form."""

from typing import Any

import numpy as np
import scipy.linalg

from layershift.assessment.predictions import blocks


class Ridge:
    """The penalty equals the number of texts, which leaves nothing to tune.

    It keeps no vectors, so a caller needs only one layer in memory at a time.
    """

    def __init__(self, vectors: np.ndarray) -> None:
        count, hidden = vectors.shape
        self.mean, self._deviation = moments(vectors)
        features = self.standardise(vectors)
        gram = features.T @ features + count * np.eye(hidden, dtype=features.dtype)
        self._inverse = scipy.linalg.inv(gram, assume_a="pos", check_finite=False)
        self._leverage = np.einsum("nd,nd->n", features @ self._inverse, features) + 1 / count

    def standardise(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.mean) / self._deviation

    def fit(
        self, vectors: np.ndarray, targets: np.ndarray, groups: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The weights [hidden, classes], and each text's scores had it been left out.

        A text is left out together with all of its group.
        """
        features, targets = self.standardise(vectors), targets - targets.mean(axis=0)
        weights = self._inverse @ (features.T @ targets.astype(features.dtype))
        residuals = targets - features @ weights
        held_out = residuals / (1 - self._leverage[:, None])
        for rows in _shared(groups):
            held_out[rows] = self._without(features[rows], residuals[rows], len(features))
        return weights, targets - held_out

    def _without(self, group: np.ndarray, residuals: np.ndarray, count: int) -> np.ndarray:
        """A group's residuals had it been left out, in memory that is linear in its size."""
        left = np.c_[group @ self._inverse.astype(np.float64), np.full(len(group), 1 / count)]
        right = np.c_[group, np.ones(len(group))].T  # the hat matrix is left @ right
        if len(group) <= len(right):
            return np.linalg.solve(np.eye(len(group)) - left @ right, residuals)
        inner = np.linalg.solve(np.eye(len(right)) - right @ left, right @ residuals)
        return residuals + left @ inner  # Woodbury's identity


def moments(vectors: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each dimension's mean and standard deviation. One that does not vary is left unscaled."""
    shares, means, variances = [], [], []
    for block in blocks(vectors):
        shares.append(len(block) / len(vectors))
        means.append(block.mean(axis=0, dtype=np.float64).astype(block.dtype))
        variances.append(np.square(block - means[-1]).mean(axis=0))
    mean = np.dot(shares, means).astype(block.dtype)
    deviation = np.sqrt(np.dot(shares, variances + np.square(means - mean))).astype(block.dtype)
    return mean, np.where(deviation > 1e-6 * np.abs(mean), deviation, 1)


def _shared(groups: np.ndarray | None) -> list[np.ndarray]:
    """The rows of each group that has more than one."""
    if groups is None:
        return []
    parts = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups)))
    return [rows for rows in parts if len(rows) > 1]
