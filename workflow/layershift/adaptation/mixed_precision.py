"""Mixed precision, or else the faster float32 product, for a training step on this hardware."""

import contextlib
from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from layershift.encoding import linear


class OneDnnLinear(TorchFunctionMode):
    """Sends linear layers through oneDNN, forward and backward."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is functional.linear and args[0].dtype == torch.float32:
            rows = args[0].reshape(-1, args[0].shape[-1]).to_mkldnn()
            return func(rows, *args[1:], **kwargs or {}).to_dense().view(*args[0].shape[:-1], -1)
        return func(*args, **kwargs or {})


def mixed_precision(precision: str, device: torch.device) -> contextlib.AbstractContextManager[Any]:
    """`auto` is bfloat16 where the hardware has it. The weights stay in float32 either way."""
    if precision == "bfloat16" or (precision == "auto" and _has_bfloat16(device)):
        return torch.autocast(device.type, torch.bfloat16)
    if device.type == "cpu" and linear.fastest_backend() is linear.onednn:
        return OneDnnLinear()
    return contextlib.nullcontext()


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
