"""Linear layers through whichever matrix library is faster on this processor."""

from collections.abc import Callable

import torch
from torch import Tensor

# Takes the input, and a buffer that it may return its result in.
Linear = Callable[[Tensor, Tensor], Tensor]
Backend = Callable[[Tensor, Tensor], Linear]

_USUAL_ROWS = 512


def blas(weight: Tensor, bias: Tensor) -> Linear:
    """torch's own product. Writing into a kept buffer saves the page faults of a fresh one."""
    return lambda x, buffer: torch.addmm(bias, x, weight.T, out=buffer)


def onednn(weight: Tensor, bias: Tensor) -> Linear:
    """oneDNN with the weight packed once. MKL makes poor use of AVX-512 on AMD's cores."""
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS)
    return lambda x, buffer: torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], "")


def fastest_backend() -> Backend:
    """By the kind of processor. The two round differently, so no timed trial may decide."""
    cpu = torch.cpu.get_capabilities()
    is_ahead = "AMD" in cpu["cpu_name"] and cpu.get("avx512_f")
    return onednn if is_ahead and torch.backends.mkldnn.is_available() else blas
