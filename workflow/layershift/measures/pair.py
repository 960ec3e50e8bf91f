"""Two samples, prepared once for all the measures that compare them."""

import functools
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from layershift.errors import InputError
from layershift.measures.few_texts import FEW_TEXTS
from layershift.measures.rounding import is_one_point

_BLOCK_ROWS = 64  # few enough for a kernel's 17 passes over them to stay in the cache
_MOST_ROWS_KEPT = 8000


class Pair:
    """x [n, d] and y [m, d] in float64, less their common mean, so that no offset costs digits.

    Gradients flow back to tensors that are passed in. `groups` names the document of each row of
    x and then y, where texts come in documents; `seed` drives the measures that draw at random.
    """

    def __init__(self, x: Any, y: Any, groups: np.ndarray | None = None, seed: int = 0) -> None:
        x, y = _checked(x, "x"), _checked(y, "y")
        if x.shape[1] != y.shape[1]:
            raise InputError(
                f"x has {x.shape[1]} columns and y has {y.shape[1]}. Compare vectors of one model."
            )
        self.n, self.m, self.groups, self.seed = len(x), len(y), groups, seed
        pooled = torch.cat([x.double(), y.to(x.device).double()])
        self.range = pooled.amax() - pooled.amin()
        self.pooled = pooled - pooled.mean(0)
        self.x, self.y = self.pooled[: self.n], self.pooled[self.n :]
        precision = torch.float64 if x.dtype == y.dtype == torch.float64 else torch.float32
        self.is_one_point = is_one_point(pooled.detach().to("cpu", precision).numpy())

    @functools.cached_property
    def squared_covariance_gap(self) -> Tensor:
        """‖Cov(x) − Cov(y)‖², which few texts give sooner by their Gram matrices."""
        if len(self.pooled) > min(FEW_TEXTS, self.pooled.shape[1]) or self.pooled.requires_grad:
            return (self.x.T.cov() - self.y.T.cov()).square().sum()
        x, y = ((side - side.mean(0)) / math.sqrt(len(side) - 1) for side in (self.x, self.y))
        xx, yy, xy = ((a @ b.T).square().sum() for a, b in ((x, x), (y, y), (x, y)))
        return (xx + yy - 2 * xy).clamp(min=0)

    def squared_distances(self) -> Iterable[tuple[int, Tensor]]:
        """Blocks of rows of [n + m, n + m], each from its first row's diagonal on, and that row.

        Equal rows are at exactly 0. A large pair's blocks are computed anew each time, not kept.
        """
        return self._kept_blocks if len(self.pooled) <= _MOST_ROWS_KEPT else self._blocks()

    @functools.cached_property
    def median_squared_distance(self) -> Tensor:
        """NumPy's median over distinct pairs, or that of the non-zero ones where it is 0."""
        upper, filled = np.empty(math.comb(len(self.pooled), 2)), 0
        for _, block in self.squared_distances():
            for index, row in enumerate(block.detach().cpu().numpy(), start=1):
                upper[filled : (filled := filled + len(row) - index)] = row[index:]
        zeros = len(upper) - int(np.count_nonzero(upper))
        skipped = zeros if zeros > len(upper) / 2 else 0
        middle = [skipped + (len(upper) - skipped - odd) // 2 for odd in (1, 0)]
        upper.partition(middle)
        if not self.pooled.requires_grad:
            return self.pooled.new_tensor(upper[middle].mean())
        distances = torch.cat([block.flatten() for _, block in self.squared_distances()])
        return distances[
            [int((distances == value).int().argmax()) for value in upper[middle]]
        ].mean()

    @functools.cached_property
    def _kept_blocks(self) -> list[tuple[int, Tensor]]:
        return list(self._blocks())

    def _blocks(self) -> Iterator[tuple[int, Tensor]]:
        norms = self.pooled.square().sum(1)
        for start in range(0, len(norms), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            sums = norms[rows, None] + norms[start:]
            block = torch.addmm(sums, self.pooled[rows], self.pooled[start:].T, alpha=-2)
            yield start, block.masked_fill_(block <= 1e-12 * norms[start:], 0)


def root(value: Tensor) -> Tensor:
    """A square root whose gradient at 0 is 0, not infinite."""
    positive = value > 0
    return torch.where(positive, torch.where(positive, value, 1).sqrt(), 0)


def _checked(sample: Any, name: str) -> Tensor:
    try:
        tensor = sample if isinstance(sample, Tensor) else torch.from_numpy(np.array(sample))
    except (TypeError, ValueError):
        raise InputError(f"{name} is not an array of numbers. Pass [texts, hidden].") from None
    if tensor.ndim != 2 or len(tensor) < 2 or tensor.shape[1] == 0:
        raise InputError(
            f"{name} has the shape {tuple(tensor.shape)}. Pass [texts, hidden] with at least two "
            "texts, such as one layer of an embedding."
        )
    if tensor.device.type == "mps":  # which has no float64
        tensor = tensor.cpu()
    if not (finite := tensor.sum(1, dtype=torch.float64).isfinite()).all():
        row = int(finite.int().argmin())
        raise InputError(f"{name} has a NaN or an infinity in row {row}. Remove or recompute it.")
    return tensor if tensor.is_floating_point() else tensor.double()
