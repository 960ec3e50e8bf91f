"""Speeding up any model on a CPU, under its own forward pass.

Nine tenths of a pass are linear layers. Each is replaced by one that skips the padding and
multiplies through the faster library, so no architecture needs code of its own.
"""

import contextlib
import functools
import math
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers.activations import GELUTanh, NewGELUActivation
from transformers.pytorch_utils import Conv1D

from layershift.encoding.linear import Backend

_LEAST_PADDING = 0.04  # of a batch; copying the real tokens out and back costs about as much


class _Tokens(NamedTuple):
    """`real` are the rows that hold a token. `sources` has for every row one of the tokens."""

    shape: torch.Size
    real: Tensor
    sources: Tensor


_BATCH: ContextVar[_Tokens | None] = ContextVar("batch", default=None)  # each thread has its own


def speed_up(module: nn.Module, dtype: torch.dtype, backend: Backend) -> None:
    """One layer at a time, so that the weights are never held twice."""
    for name in [name for name, _ in module.named_modules()]:
        part = module.get_submodule(name)
        if type(part) in (nn.Linear, Conv1D):
            module.set_submodule(name, _UnpaddedLinear(part, dtype, backend))
        elif type(part) in (NewGELUActivation, GELUTanh):
            module.set_submodule(name, _TanhGelu())


@contextlib.contextmanager
def skipping_padding(mask: Tensor) -> Iterator[None]:
    """A square batch is left padded, since some models swap the axes of texts and tokens."""
    tokens, is_real = None, mask.flatten()
    if mask.shape[0] != mask.shape[1] and is_real.float().mean() <= 1 - _LEAST_PADDING:
        tokens = _Tokens(mask.shape, is_real.nonzero().squeeze(1), is_real.cumsum(0) - 1)
    before = _BATCH.set(tokens)
    try:
        yield
    finally:
        _BATCH.reset(before)


class _TanhGelu(nn.Module):
    """x/2 (1 + tanh u) as x sigmoid(2u), which takes under half the time of torch's own."""

    def forward(self, inputs: Tensor) -> Tensor:
        x, slope = inputs.float(), math.sqrt(8 / math.pi)
        gate = torch.addcmul(torch.tensor(slope), x, x, value=0.044715 * slope).mul_(x).sigmoid_()
        return gate.mul_(x).to(inputs.dtype)


class _UnpaddedLinear(nn.Module):
    """Padding gets the output of the token before it. The mask keeps that from every real one."""

    def __init__(self, layer: Any, dtype: torch.dtype, backend: Backend) -> None:
        super().__init__()
        self._is_transposed = isinstance(layer, Conv1D)
        weight = layer.weight.detach().to(dtype)
        self.bias = None if layer.bias is None else layer.bias.detach().to(dtype)
        self._product = backend(weight.T if self._is_transposed else weight, self.bias)

    @functools.cached_property
    def weight(self) -> Tensor:
        """Unpacked, for the few models that read it themselves."""
        weight = self._product.weight.to_dense()
        return weight.T if self._is_transposed else weight

    def forward(self, inputs: Tensor) -> Tensor:
        tokens, rows = _BATCH.get(), inputs.reshape(-1, inputs.shape[-1])
        if tokens is None or inputs.shape[:-1] != tokens.shape:
            outputs = self._product(rows)
        else:
            outputs = self._product(rows.index_select(0, tokens.real))
            outputs = outputs.index_select(0, tokens.sources)
        return outputs.view(*inputs.shape[:-1], outputs.shape[-1])
