"""Telling real spread from rounding noise."""

import numpy as np

_STEPS = 4


def is_one_point(vectors: np.ndarray) -> bool:
    """Whether the rows differ by no more than a few rounding steps of their type.

    The [CLS] vector of layer 0 is such a point. Anything scale-free would blow its noise up.
    """
    size = np.abs(vectors[0])
    rounding = (
        _STEPS * np.finfo(vectors.dtype).eps * np.maximum(size, np.sort(size)[(len(size) - 1) // 2])
    )
    return bool(((vectors - vectors[0]).std(axis=0) <= rounding).all())
