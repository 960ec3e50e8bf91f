"""From the states of a batch's tokens, laid end to end, to one vector per text."""

import functools
from collections.abc import Callable

import torch
from torch import Tensor

# Takes states [tokens, hidden] and lengths [texts], and gives [texts, hidden].
Pooling = Callable[[Tensor, Tensor], Tensor]


def _first(states: Tensor, lengths: Tensor) -> Tensor:
    return states[lengths.cumsum(0) - lengths]


def _last(states: Tensor, lengths: Tensor) -> Tensor:
    return states[lengths.cumsum(0) - 1]


def _mean(states: Tensor, lengths: Tensor, skip: int = 0) -> Tensor:
    """Of the tokens after the first `skip`. A text that has no more keeps its last one."""
    skipped = (lengths - 1).clamp(max=skip)
    parts = torch.stack([skipped, lengths - skipped], dim=1).flatten()
    if states.is_cuda:  # one kernel, and not one for each text
        parts = parts.to(states.device)
        return torch.segment_reduce(states, "mean", lengths=parts, unsafe=True, initial=0)[1::2]
    return torch.stack([text.mean(0) for text in states.split(parts.tolist())[1::2]])


def _mean_sqrt_length(states: Tensor, lengths: Tensor) -> Tensor:
    return _mean(states, lengths) * lengths.to(states).sqrt()[:, None]


def _weighted_mean(states: Tensor, lengths: Tensor) -> Tensor:
    """A token's weight is its position, from 1."""
    weights = [torch.arange(1, n + 1) * 2 / (n + 1) for n in lengths.tolist()]
    return _mean(states * torch.cat(weights).to(states)[:, None], lengths)


def _max(states: Tensor, lengths: Tensor) -> Tensor:
    return torch.stack([text.amax(0) for text in states.split(lengths.tolist())])


def poolings(prompt_length: int) -> dict[str, Pooling]:
    return {
        "cls": _first,
        "mean": _mean,
        "last": _last,
        "mean_without_first": functools.partial(_mean, skip=1),
        # Some sentence-transformers models have one of these as their own.
        "mean_without_prompt": functools.partial(_mean, skip=prompt_length),
        "mean_sqrt_length": _mean_sqrt_length,
        "weighted_mean": _weighted_mean,
        "max": _max,
    }


POOLINGS = poolings(prompt_length=0)
