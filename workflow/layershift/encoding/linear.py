"""Linear layers through whichever matrix library is faster on this processor."""

import functools
import time
from collections.abc import Callable

import torch
from torch import Tensor

# Takes the input, and a buffer that it may return its result in.
Linear = Callable[[Tensor, Tensor], Tensor]
Backend = Callable[[Tensor, Tensor], Linear]

_TRIAL_ROWS = 512
# The two libraries round differently. A margin keeps timing noise from flipping the choice.
_CLEAR_LEAD = 1.25


def blas(weight: Tensor, bias: Tensor) -> Linear:
    """torch's own product. Writing into a kept buffer saves the page faults of a fresh one."""
    return lambda x, buffer: torch.addmm(bias, x, weight.T, out=buffer)


def onednn(weight: Tensor, bias: Tensor) -> Linear:
    """oneDNN with the weight packed once: twice MKL's speed on AMD cores with AVX-512."""
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TRIAL_ROWS)
    return lambda x, buffer: torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], "")


@functools.cache
def fastest_backend(dtype: torch.dtype) -> Backend:
    x, weight = torch.ones(_TRIAL_ROWS, 768, dtype=dtype), torch.ones(768, 768, dtype=dtype)
    try:
        linears = {backend: backend(weight, weight[0]) for backend in (blas, onednn)}
        best = dict.fromkeys(linears, float("inf"))
        buffer = torch.empty_like(x)
        for _ in range(8):
            for backend, linear in linears.items():
                start = time.perf_counter()
                linear(x, buffer)
                best[backend] = min(best[backend], time.perf_counter() - start)
    except (AttributeError, RuntimeError):  # the operators are private, and not in every build
        return blas
    return onednn if best[onednn] * _CLEAR_LEAD < best[blas] else blas
