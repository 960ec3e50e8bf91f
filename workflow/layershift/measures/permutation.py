"""Permutation tests, corrected for looking at every layer."""

import numpy as np


def memberships(n: int, m: int, groups: np.ndarray | None, count: int, seed: int) -> np.ndarray:
    """[n + m, 1 + count]: which rows are x, in truth and then in each permutation.

    Documents move whole, since the texts of one are not exchangeable with others.
    """
    documents = np.arange(n + m) if groups is None else np.unique(groups, return_inverse=True)[1]
    truth = np.zeros(documents.max() + 1, dtype=bool)
    truth[documents[:n]] = True
    shuffled = np.random.default_rng(seed).permuted(np.tile(truth, (count, 1)), axis=1)
    return np.vstack([truth, shuffled]).T[documents]


def p_values(statistics: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each layer's p-value, and one that bounds the chance of a false positive at any layer.

    `statistics` is [layers, 1 + permutations], the observed value first, with the same
    permutations at every layer. The correction is Westfall and Young's: a layer is compared with
    the largest standardised statistic that each permutation reaches at any layer.
    """
    spread = statistics.std(axis=1, keepdims=True)
    varies = spread > 1e-9 * np.abs(statistics).max(axis=1, keepdims=True)
    centred = statistics - statistics.mean(axis=1, keepdims=True)
    scores = np.divide(centred, spread, out=np.full_like(centred, -np.inf), where=varies)
    observed = scores[:, :1] - 1e-9  # a tie counts against the finding, whatever its rounding
    return (scores >= observed).mean(axis=1), (scores.max(axis=0) >= observed).mean(axis=1)
