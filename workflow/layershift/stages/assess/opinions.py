"""The file in which an assessment leaves what a ranking needs of it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from layershift.assessment.ranking import Opinion


def save(path: Path, opinions: Sequence[Opinion]) -> None:
    np.savez(path, *(array for opinion in opinions for array in opinion))


def load(path: Path) -> list[Opinion]:
    with np.load(path) as stored:
        arrays, size = list(stored.values()), len(Opinion._fields)
    return [Opinion(*arrays[start : start + size]) for start in range(0, len(arrays), size)]
