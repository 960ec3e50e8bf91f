"""The order of a head's classes.

Training and testing number the classes in the order of their names. A saved model keeps the ids of
its base instead, since the programs that call it may go by those.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

_NEVER = -1e4  # the bias of a class that a head has not learnt


def classes_of(config: Any) -> list[str]:
    """The names of a model's classes, by id."""
    return [name for _, name in sorted(config.id2label.items())]


def in_order_of(base: Sequence[str], labels: Sequence[str]) -> list[str]:
    """The base's classes and then the others, if `labels` has all of the base's.

    >>> in_order_of(["zinc", "apple"], ["apple", "mint", "zinc"])
    ['zinc', 'apple', 'mint']
    """
    return list(dict.fromkeys([*base, *labels] if set(base) <= set(labels) else labels))


def output_layer(model: Any) -> nn.Linear:
    of_backbone = set(model.base_model.modules())
    return [m for m in model.modules() if isinstance(m, nn.Linear) and m not in of_backbone][-1]


def renumber(
    model: Any, now: Sequence[str], wanted: Sequence[str], new_bias: float = _NEVER
) -> None:
    """Rearrange the output layer, whose rows are the classes `now`, and the config with it."""
    rows = [now.index(name) if name in now else len(now) for name in wanted]
    for name, parameter in output_layer(model).named_parameters():
        unlearnt = torch.full_like(parameter[:1], new_bias if name == "bias" else 0)
        parameter.data = torch.cat([parameter.data, unlearnt])[rows]
    model.config.id2label = dict(enumerate(wanted))
    model.config.label2id = {name: number for number, name in enumerate(wanted)}
