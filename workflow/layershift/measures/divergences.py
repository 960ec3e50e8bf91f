"""Computing a divergence by its name."""

from pkgutil import resolve_name
from typing import Any

import torch
from torch import Tensor

from layershift.errors import InputError, suggest
from layershift.measures import separability
from layershift.measures.mmd import mmd
from layershift.measures.pair import Pair
from layershift.registry.measures import MEASURES


def a_distance(pair: Pair) -> Tensor:
    vectors = pair.pooled.detach().cpu().numpy()
    return pair.pooled.new_tensor(separability.a_distance(vectors, pair.n, pair.groups, pair.seed))


def check_measure(name: str) -> str:
    if name not in MEASURES:
        raise InputError(f"There is no measure {name!r}. {suggest(str(name), MEASURES)}")
    return name


def evaluate(name: str, pair: Pair) -> Tensor:
    measure = MEASURES[check_measure(name)]
    if pair.is_one_point:
        return 0 * pair.pooled.square().sum()
    function = resolve_name(measure.function)
    return mmd(pair, function) if measure.is_kernel else function(pair)


@torch.no_grad()
def divergence(x: Any, y: Any, measure: str = "coral") -> float:
    """The divergence between two samples of vectors.

    Args:
        x: An array or tensor [n, d] with at least two rows, such as one layer of an embedding.
        y: Another, [m, d].
        measure: The divergence's name, such as `coral`, `cmd`, `mk_mmd` or `a_distance`.

    Example:
        >>> divergence([[0], [2]], [[0], [4]], measure="coral")
        9.0
    """
    return float(evaluate(measure, Pair(x, y)))
