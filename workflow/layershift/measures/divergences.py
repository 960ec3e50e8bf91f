"""The table of divergences. A new one is a function of a `Pair`, and a line here."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from layershift.errors import InputError, suggest
from layershift.measures import moments, separability
from layershift.measures.mmd import KERNELS, mmd
from layershift.measures.pair import Pair
from layershift.measures.wasserstein import sliced_wasserstein


def _a_distance(pair: Pair) -> Tensor:
    vectors = pair.pooled.detach().cpu().numpy()
    return pair.pooled.new_tensor(separability.a_distance(vectors, pair.n, pair.groups, pair.seed))


# All but a_distance are differentiable.
MEASURES: dict[str, Callable[[Pair], Tensor]] = {
    "coral": moments.coral,
    "coral_relative": moments.coral_relative,
    "cmd": moments.cmd,
    "cmd_unscaled": moments.cmd_unscaled,
    "variance_share": moments.variance_share,
    "a_distance": _a_distance,
    "sliced_wasserstein": sliced_wasserstein,
    **{name: partial(mmd, kernel=kernel) for name, kernel in KERNELS.items()},
}


def check_measure(name: str) -> str:
    if name not in MEASURES:
        raise InputError(f"There is no measure {name!r}. {suggest(str(name), MEASURES)}")
    return name


def evaluate(name: str, pair: Pair) -> Tensor:
    function = MEASURES[check_measure(name)]
    return 0 * pair.pooled.square().sum() if pair.is_one_point else function(pair)


@torch.no_grad()
def divergence(x: Any, y: Any, measure: str = "coral") -> float:
    """The divergence between two samples of vectors, [n, d] and [m, d].

    >>> divergence([[0], [2]], [[0], [4]], measure="coral")
    9.0
    """
    return float(evaluate(measure, Pair(x, y)))
