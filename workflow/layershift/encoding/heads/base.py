"""What every kind of head offers, and how one that cannot be run is refused."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from layershift.errors import InputError
from layershift.registry.tasks import TASKS


class Head(Protocol):
    """`labels` names the classes, and `pooling` the vector of the last layer that it is given."""

    labels: list[str]
    pooling: str

    def logits(self, texts: Sequence[str], last_layer: np.ndarray) -> np.ndarray:
        """[texts, classes]"""


def not_assessable(model: str, reason: str) -> InputError:
    return InputError(
        f"{model} {reason}. If you can get one label for each text from it, log those in a column, "
        "and assess them with --prediction-column, or in Python as `predictions`."
    )


def other_task(model: str, task: str) -> InputError:
    return InputError(
        f"{model} {TASKS[task].does}. Give its assessment `task: {task}`, or in the command "
        f"--task {task}."
    )
