"""Linear layers through whichever matrix library is faster on this processor."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

_USUAL_ROWS = 512


class Linear(NamedTuple):
    """`weight` is as the library keeps it."""

    weight: Tensor
    product: Callable[[Tensor, Tensor | None], Tensor]

    def __call__(self, x: Tensor, buffer: Tensor | None = None) -> Tensor:
        """The result may come in the buffer, which saves the page faults of a fresh one."""
        return self.product(x.to(self.weight.dtype), buffer)


Backend = Callable[[Tensor, Tensor | None], Linear]


def blas(weight: Tensor, bias: Tensor | None) -> Linear:
    """torch's own product."""
    if bias is None:
        return Linear(weight, lambda x, buffer: torch.mm(x, weight.T, out=buffer))
    return Linear(weight, lambda x, buffer: torch.addmm(bias, x, weight.T, out=buffer))


def onednn(weight: Tensor, bias: Tensor | None) -> Linear:
    """oneDNN with the weight packed once. MKL makes poor use of AVX-512 on AMD's cores."""
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), _USUAL_ROWS)
    return Linear(
        packed,
        lambda x, buffer: torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], ""),
    )


def fastest_backend() -> Backend:
    """By the kind of processor. The two round differently, so no timed trial may decide."""
    cpu = torch.cpu.get_capabilities()
    is_ahead = "AMD" in cpu["cpu_name"] and cpu.get("avx512_f")
    return onednn if is_ahead and torch.backends.mkldnn.is_available() else blas
