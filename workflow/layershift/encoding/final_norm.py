"""The norm that a pre-norm model applies to its last layer, and to no other."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn


def detach_final_norm(
    module: nn.Module, last_states: Callable[[], Tensor]
) -> Callable[[Tensor], Tensor] | None:
    """Make the model give its last layer as it gives the others, and return the norm, if any.

    It is the norm outside the numbered layers whose output is the last hidden state of a trial.
    transformers' `tie_last_hidden_states` would do, but BLOOM, Falcon, GPT-Neo and more ignore it.
    """
    outputs: dict[nn.Module, Any] = {}
    hooks = [
        part.register_forward_hook(lambda norm, _, output: outputs.__setitem__(norm, output))
        for name, part in module.named_modules()
        if type(part).__name__.endswith("Norm") and not any(map(str.isdigit, name.split(".")))
    ]
    last = last_states()
    for hook in hooks:
        hook.remove()
    for norm, output in outputs.items():
        if torch.equal(output.flatten().float(), last.flatten()):
            norm.register_forward_hook(lambda _, inputs, __: inputs[0])
            return norm.forward  # which runs no hook
    return None
