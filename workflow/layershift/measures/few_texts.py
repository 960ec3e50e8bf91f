"""Scikit-learn's ridge classifier, k-means and PCA, for far fewer texts than dimensions.

They work on the Gram matrix. On a few dozen texts, the library spends most of its time on checks,
and a study of hundreds of days calls it thousands of times. Tests hold the two to the same results.
"""

import functools

import numpy as np

FEW_TEXTS = 100  # in both samples together
_MOST_ROUNDS = 300


def ridge_predictions(
    train: np.ndarray, labels: np.ndarray, test: np.ndarray, penalty: float
) -> np.ndarray:
    """As `RidgeClassifier(penalty, class_weight="balanced")` gives them, for boolean `labels`."""
    weights = len(labels) / (2 * np.bincount(labels)[labels.astype(int)])
    shares, targets = weights / weights.sum(), np.where(labels, 1.0, -1.0)
    centre, offset = shares @ train, shares @ targets
    centred = train - centre
    duals = np.linalg.solve(centred @ centred.T + np.diag(penalty / weights), targets - offset)
    return (test - centre) @ (duals @ centred) + offset > 0


def two_means(vectors: np.ndarray, starts: int, seed: int) -> np.ndarray:
    """Whether each row is in the second cluster, after the best of these starts by k-means++."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    gram, draws = centred @ centred.T, _draws(starts, seed)
    norms = gram.diagonal()
    squared = (norms[:, None] + norms - 2 * gram).clip(min=0)
    first = squared[(draws[:, 0] * len(gram)).astype(int)]  # [starts, rows]
    sums = first.cumsum(axis=1)
    # Of two candidates, the second centre is the one that leaves the smaller sum of squares.
    trials = squared[(sums[:, None] < (draws[:, 1:] * sums[:, -1:])[..., None]).sum(axis=2)]
    better = np.minimum(trials, first[:, None]).sum(axis=2).argmin(axis=1)
    in_second = trials[np.arange(starts), better] < first
    for _ in range(_MOST_ROUNDS):
        members = np.stack([~in_second, in_second])
        weights = members / members.sum(axis=2, keepdims=True).clip(min=1)
        products = weights @ gram
        distances = (products * weights).sum(axis=2, keepdims=True) - 2 * products
        if np.array_equal(in_second, in_second := distances[1] < distances[0]):
            break
    return in_second[distances.min(axis=0).sum(axis=1).argmin()]


def principal_components(vectors: np.ndarray) -> tuple[np.ndarray, float]:
    """Coordinates [n, 2] on the first two, and their share of the variance."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    values, directions = np.linalg.eigh(centred @ centred.T)
    points = directions[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(min=0))
    axes = points.T @ centred
    signs = np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])
    return points * signs, float(values[-2:].sum() / values.sum())


@functools.cache
def _draws(starts: int, seed: int) -> np.ndarray:
    """The random numbers that scikit-learn would draw: one for a first centre, two for a second."""
    return np.random.RandomState(seed).random_sample((starts, 3))
