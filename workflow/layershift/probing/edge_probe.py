"""The edge probe of Tenney et al. 2019, as jiant 1.3 builds it."""

import torch
from torch import Tensor, nn

from layershift.probing.spans import Batch, Side

_WIDTH = 256
_INPUT_DROPOUT = 0.2
_HIDDEN_DROPOUT = 0.3


class SpanPooler(nn.Module):
    """A projection of each subword, then their mean under learned attention within the span."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.project = nn.Linear(hidden, _WIDTH)
        self.attend = nn.Linear(_WIDTH, 1)

    def forward(self, states: Tensor, side: Side) -> Tensor:
        subwords = self.project(states).index_select(0, side.rows)  # [subwords, width]
        logits, owner = self.attend(subwords).squeeze(1), side.span_of_row
        zeros = logits.new_zeros(side.spans)
        peaks = zeros.scatter_reduce(0, owner, logits.detach(), "amax", include_self=False)
        weights = (logits - peaks[owner]).exp()
        weights = weights / zeros.index_add(0, owner, weights)[owner]
        pooled = subwords.new_zeros(side.spans, _WIDTH).index_add(
            0, owner, weights[:, None] * subwords
        )
        return pooled.index_select(0, side.span_of_example)  # [examples, width]


class ScalarMix(nn.Module):
    """γ Σₗ softmax(a)ₗ hₗ, from [subwords, layers, hidden] to [subwords, hidden]."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.logits = nn.Parameter(torch.zeros(layers))
        self.gamma = nn.Parameter(torch.ones(()))

    def weights(self) -> Tensor:
        return self.logits.softmax(0)

    def forward(self, states: Tensor) -> Tensor:
        return self.gamma * torch.einsum("l,plh->ph", self.weights(), states)


class EdgeProbe(nn.Module):
    """Gives a logit for each example and label. `shape` is that of one subword's states."""

    def __init__(self, shape: torch.Size, spans: int, labels: int) -> None:
        super().__init__()
        self.mix = ScalarMix(shape[0]) if len(shape) == 2 else None
        self.poolers = nn.ModuleList(SpanPooler(shape[-1]) for _ in range(spans))
        self.classify = nn.Sequential(
            nn.Linear(spans * _WIDTH, _WIDTH),
            nn.Tanh(),
            nn.LayerNorm(_WIDTH),
            _Dropout(_HIDDEN_DROPOUT),
            nn.Linear(_WIDTH, labels),
        )
        self.drop = _Dropout(_INPUT_DROPOUT)

    def forward(self, batch: Batch) -> Tensor:
        states = self.drop(batch.states if self.mix is None else self.mix(batch.states))
        spans = [pool(states, side) for pool, side in zip(self.poolers, batch.sides, strict=True)]
        return self.classify(torch.cat(spans, dim=1))


class _Dropout(nn.Dropout):
    """Dropout whose mask takes 16 random bits an entry.

    On a CPU, torch's own draws cost more than the probe's matrix products.
    """

    def forward(self, input: Tensor) -> Tensor:
        if not self.training:
            return input
        words = torch.empty((input.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
        draws = words.view(torch.int16)[: input.numel()].view_as(input)
        return input * (draws >= round(2**16 * (self.p - 0.5))).to(input.dtype).div_(1 - self.p)
