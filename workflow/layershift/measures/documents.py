"""Keeping the texts of one document together when two samples are pooled."""

import numpy as np


def pair_groups(x_groups: np.ndarray | None, y_groups: np.ndarray | None) -> np.ndarray | None:
    """Document numbers for the rows of both samples, which share no document."""
    if x_groups is None or y_groups is None:
        return None
    return np.concatenate([2 * x_groups, 2 * y_groups + 1])
