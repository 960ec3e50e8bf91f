"""The sliced Wasserstein distance."""

import numpy as np
import torch
from torch import Tensor

from layershift.measures.pair import Pair, root

DIRECTIONS = 256


def sliced_wasserstein(pair: Pair) -> Tensor:
    """The root of the mean squared 2-Wasserstein distance along random directions."""
    directions = np.random.default_rng(pair.seed).normal(size=(DIRECTIONS, pair.x.shape[1]))
    unit = torch.nn.functional.normalize(torch.from_numpy(directions)).to(pair.pooled)
    x, y = ((unit @ sample.T).sort().values for sample in (pair.x, pair.y))
    # Both quantile functions are steps. In units of 1/nm, these are all the places where one rises.
    n, m = pair.n, pair.m
    steps = np.union1d(np.arange(n) * m, np.arange(m) * n)
    widths = torch.from_numpy(np.diff(steps, append=n * m) / (n * m)).to(x)
    return root(((x[:, steps // m] - y[:, steps // n]).square() @ widths).mean())
