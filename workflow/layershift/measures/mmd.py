"""Maximum mean discrepancy: the distance between two samples' means in a kernel's space."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from layershift.measures.pair import Pair, root

# From squared distances and their median to the kernel's values.
Kernel = Callable[[Tensor, Tensor], Tensor]

_OCTAVES = 8


def gaussian_mixture(squared: Tensor, median: Tensor) -> Tensor:
    """The mean of exp(−‖a − b‖² / γ) over γ = 2ⁱ × median, i = −8..8."""
    total = kernel = torch.exp(squared / (-(2**_OCTAVES) * median))
    for _ in range(2 * _OCTAVES):
        kernel = kernel * kernel  # halves γ, for far less than another exp
        total = total + kernel
    return total / (2 * _OCTAVES + 1)


def energy(squared: Tensor, median: Tensor) -> Tensor:
    """−‖a − b‖"""
    return -root(squared)


def laplacian(squared: Tensor, median: Tensor) -> Tensor:
    """exp(−‖a − b‖ / σ), with σ² the median."""
    return torch.exp(-root(squared / median))


def rational_quadratic(squared: Tensor, median: Tensor) -> Tensor:
    """(1 + ‖a − b‖² / 2αΘ²)^−α, with α = 1 and Θ² the median."""
    return 1 / (1 + squared / (2 * median))


def mmd(pair: Pair, kernel: Kernel) -> Tensor:
    """The root of the biased MMD²."""
    in_x = np.arange(pair.n + pair.m) < pair.n
    return mmd_of_permutations(pair, kernel, in_x[:, None])[0]


def mmd_of_permutations(pair: Pair, kernel: Kernel, in_x: np.ndarray) -> Tensor:
    """The MMD for each column of `in_x` [n + m, permutations], which says which rows count as x.

    MMD² = wᵀKw, where w is 1/n on the rows of x and −1/m on those of y.
    """
    member = torch.from_numpy(in_x).to(pair.pooled)
    weights = member / member.sum(0) - (1 - member) / (1 - member).sum(0)
    total = weights.new_zeros(weights.shape[1])
    if pair.is_one_point:
        return total
    for start, squared in pair.squared_distances():
        rows, stop = len(squared), start + len(squared)
        # K is symmetric: take these rows from the diagonal on, and count what is right of it twice.
        block = kernel(squared, pair.median_squared_distance)
        product = block[:, :rows] @ weights[start:stop] + 2 * (block[:, rows:] @ weights[stop:])
        total = total + (weights[start:stop] * product).sum(0)
    return root(total)
