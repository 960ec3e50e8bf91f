"""Divergences between the moments of two samples."""

import torch
from torch import Tensor

from layershift.measures.pair import Pair, root

_CMD_ORDER = 5


def coral(pair: Pair) -> Tensor:
    """‖Cov(x) − Cov(y)‖² / 4d², by the Frobenius norm. It grows with the scale's fourth power."""
    return pair.squared_covariance_gap / (4 * pair.x.shape[1] ** 2)


def coral_relative(pair: Pair) -> Tensor:
    """`coral` of x / s and y / s, where s² is the samples' mean variance per dimension."""
    variance = (pair.x.var(0).mean() + pair.y.var(0).mean()) / 2
    # Two distinct points, each repeated, have only the rounding error of their means for variance.
    has_spread = variance > 1e-24 * pair.pooled.square().mean()
    return has_spread * coral(pair) / torch.where(has_spread, variance, 1) ** 2


def cmd(pair: Pair) -> Tensor:
    """Σₖ ‖cₖ(x) − cₖ(y)‖ / rᵏ over the mean and central moments 2 to 5; r is the entries' range."""
    return _central_moment_discrepancy(pair.x / pair.range, pair.y / pair.range)


def cmd_unscaled(pair: Pair) -> Tensor:
    """`cmd` with r = 1."""
    return _central_moment_discrepancy(pair.x, pair.y)


def variance_share(pair: Pair) -> Tensor:
    """The sum of squares between the two samples, over the total."""
    between = pair.n * pair.x.mean(0).square().sum() + pair.m * pair.y.mean(0).square().sum()
    return between / pair.pooled.square().sum()


def _central_moment_discrepancy(x: Tensor, y: Tensor) -> Tensor:
    return root((_moments(x) - _moments(y)).square().sum(1)).sum()


def _moments(sample: Tensor) -> Tensor:
    """[order, d]: the mean, then the central moments."""
    moments = [sample.mean(0)]
    power = centred = sample - moments[0]
    for _ in range(2, _CMD_ORDER + 1):
        power = power * centred
        moments.append(power.mean(0))
    return torch.stack(moments)
