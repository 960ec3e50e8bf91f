"""Running a model whose weights are in bfloat16 without adding up its rounding errors."""

import torch
from torch import nn

DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16}


def keep_sums_in_float32(module: nn.Module) -> None:
    """The norms and the residual stream, which take no memory to speak of. The matrices stay.

    Under autocast a layer's result is added to the stream in the wider of the two types, so it is
    enough that the stream starts in float32.
    """
    for parameter in module.parameters():
        if parameter.ndim == 1 and parameter.is_floating_point():
            parameter.data = parameter.data.float()
    for part in module.modules():
        if isinstance(part, nn.Embedding):
            part.register_forward_hook(lambda _, __, output: output.float())
