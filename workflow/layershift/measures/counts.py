"""Exact tests of counts, and their correction for how many were made."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats

LEVEL = 0.05
_FEWEST_OVER_TIME = 10


def fisher_p_values(x: Any, y: Any, n: Any, m: Any) -> np.ndarray:
    """Two-sided, for each thing that x of n texts of one sample have and y of the other's m."""
    leans_to_x = x * m > y * n
    count, size = np.where(leans_to_x, x, y), np.where(leans_to_x, n, m)
    return np.minimum(1, 2 * stats.hypergeom.sf(count - 1, n + m, x + y, size))


def tests_counted(pairs: Sequence[tuple[str, str]], is_over_time: bool) -> list[int]:
    """For each comparison, the number of tests that its p-value is corrected for.

    Over time those are the tests up to its own period, so that later ones never revise it.

    >>> pairs = [("first", str(week)) for week in range(12)]
    >>> tests_counted(pairs, True)[-4:], tests_counted(pairs, False)[-4:]
    ([10, 10, 11, 12], [12, 12, 12, 12])
    """
    so_far = {domain: count for count, (_, domain) in enumerate(pairs, 1)}
    return [max(_FEWEST_OVER_TIME, so_far[d]) if is_over_time else len(pairs) for _, d in pairs]


def holm(p_values: np.ndarray) -> np.ndarray:
    """Adjusted, so that they bound the chance of any false positive among them.

    >>> holm(np.array([0.04, 0.01, 0.5])).tolist()
    [0.08, 0.03, 0.5]
    """
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(1, adjusted)
