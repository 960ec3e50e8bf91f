"""The soft objective: how far predicted tokens are from the reference's, in any order."""

from collections.abc import Callable

import ot
from torch import Tensor

_BLUR = 0.02  # of a cosine distance; smaller is closer to exact transport, and slower to settle
_SINKHORN_STEPS = 50


def best_match(costs: Tensor) -> Tensor:
    """Each position's nearest reference token, and each reference token's nearest position.

    Without the second half, repeating one right word would be optimal.
    """
    return (costs.amin(dim=1).mean() + costs.amin(dim=0).mean()) / 2


def wasserstein(costs: Tensor) -> Tensor:
    """The cost of moving the positions' equal weights onto the reference tokens'."""
    source, target = (costs.new_full((size,), 1 / size) for size in costs.shape)
    options = {"method": "sinkhorn_log", "numItermax": _SINKHORN_STEPS, "warn": False}
    return (ot.sinkhorn(source, target, costs, _BLUR, **options) * costs).sum()


MATCHINGS: dict[str, Callable[[Tensor], Tensor]] = {
    "best_match": best_match,
    "wasserstein": wasserstein,
}


def soft_loss(
    probabilities: Tensor, reference: Tensor, embeddings: Tensor, matching: str
) -> Tensor:
    """From probabilities [positions, vocabulary], token ids [m] and unit vectors per token."""
    expected_costs = 1 - probabilities @ (embeddings @ embeddings[reference].T)  # [positions, m]
    return MATCHINGS[matching](expected_costs)
