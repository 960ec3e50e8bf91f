"""The file in which an assessment leaves what a ranking needs of it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from layershift.assessment.ranking import AnyOpinion, Contributions, Opinion


def save(path: Path, opinions: Sequence[AnyOpinion]) -> None:
    np.savez(path, *(array for opinion in opinions for array in opinion))


def load(path: Path, task: str) -> list[AnyOpinion]:
    kind = Opinion if task == "single_label" else Contributions
    with np.load(path) as stored:
        arrays, size = list(stored.values()), len(kind._fields)
    return [kind(*arrays[start : start + size]) for start in range(0, len(arrays), size)]
