"""The fast path for BERT, RoBERTa and DistilBERT on a CPU: no padding at all.

A batch's tokens lie end to end in one matrix, so every linear layer is one large product over real
tokens. Only attention needs to know the texts, and it takes each run of equally long ones at once.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from layershift.encoding.batching import TokenIds, batches_by_length, run_side_by_side
from layershift.encoding.linear import Backend, Linear, fastest_backend

_TOKEN_BUDGET = 1024

# Where each family keeps its layers, and within a layer: query, key, value, the attention's output
# and norm, and the feed-forward block's two linears and norm.
_BERT = (
    "encoder.layer",
    "attention.self.query attention.self.key attention.self.value attention.output.dense "
    "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm",
)
_DISTILBERT = (
    "transformer.layer",
    "attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
    "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm",
)
_FAMILIES = {"bert": _BERT, "roberta": _BERT, "xlm-roberta": _BERT, "distilbert": _DISTILBERT}


def supports(config: Any) -> bool:
    return (
        config.model_type in _FAMILIES
        and not getattr(config, "is_decoder", False)
        and getattr(config, "hidden_act", getattr(config, "activation", None)) == "gelu"
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
    )


def layers_of(module: Any) -> nn.ModuleList:
    return attrgetter(_FAMILIES[module.config.model_type][0])(module)


@dataclass(frozen=True)
class _Layer:
    query_key_value: Linear
    attention_output: Linear
    attention_norm: nn.Module
    expand: Linear
    contract: Linear
    output_norm: nn.Module


class FastPath:
    def __init__(self, module: Any, dtype: torch.dtype, backend: Backend | None = None) -> None:
        backend = backend or fastest_backend(dtype)
        self.backend = backend.__name__

        def linear(*parts: nn.Linear) -> Linear:
            weight = torch.cat([part.weight.detach() for part in parts])
            bias = torch.cat([part.bias.detach() for part in parts])
            return backend(weight.to(dtype), bias.to(dtype))

        _, parts = _FAMILIES[module.config.model_type]
        self._layers = []
        for layer in layers_of(module):
            query, key, value, output, norm, up, down, last = attrgetter(*parts.split())(layer)
            self._layers.append(
                _Layer(
                    linear(query, key, value), linear(output), norm, linear(up), linear(down), last
                )
            )
            self._hidden, self._inner = up.in_features, up.out_features
        self._embeddings, self._heads = module.embeddings, module.config.num_attention_heads
        self._dtype = dtype

    def run(self, work: Callable[[list[int]], None], sequences: Sequence[TokenIds]) -> None:
        """Call `work` with the indices of each batch."""
        batches = list(batches_by_length(sequences, _TOKEN_BUDGET))
        run_side_by_side(torch.inference_mode()(work), batches)

    def layers(self, batch: Sequence[TokenIds]) -> Iterator[Tensor]:
        """Each layer's float32 states [tokens, hidden], with the texts laid end to end."""
        return self._forward(batch, last_rows=slice(None))

    def first_tokens(self, batch: Sequence[TokenIds]) -> Iterator[Tensor]:
        """Each layer's states [texts, hidden] of the first token of every text.

        Nothing reads the other tokens after the last attention, so they are left out from there.
        """
        lengths = torch.tensor([len(ids) for ids in batch])
        firsts = lengths.cumsum(0) - lengths
        for depth, states in enumerate(self._forward(batch, last_rows=firsts)):
            yield states if depth == len(self._layers) else states[firsts]

    def _forward(self, batch: Sequence[TokenIds], last_rows: Tensor | slice) -> Iterator[Tensor]:
        runs = [torch.tensor(list(run)) for _, run in itertools.groupby(batch, key=len)]
        states = torch.cat([self._embeddings(input_ids=run).flatten(0, 1) for run in runs])
        yield states
        triple, context, single, inner = (
            torch.empty(len(states), width, dtype=self._dtype)
            for width in (3 * self._hidden, self._hidden, self._hidden, self._inner)
        )
        for layer in self._layers:
            self._attend(layer.query_key_value(states.to(self._dtype), triple), runs, context)
            if layer is self._layers[-1]:
                states, context = states[last_rows], context[last_rows]
                single, inner = single[: len(states)], inner[: len(states)]
            # The residual stream and the norms stay in float32 under either precision.
            attended = layer.attention_output(context, single).float()
            states = layer.attention_norm(attended.add_(states))
            expanded = torch.ops.aten.gelu_(layer.expand(states.to(self._dtype), inner))
            states = layer.output_norm(layer.contract(expanded, single).float().add_(states))
            yield states

    def _attend(self, query_key_value: Tensor, runs: list[Tensor], context: Tensor) -> None:
        sizes = [run.numel() for run in runs]
        blocks = zip(runs, query_key_value.split(sizes), context.split(sizes), strict=True)
        for run, block, out in blocks:
            # [texts, length, 3, heads, head] to three of [texts, heads, length, head]
            query, key, value = block.view(*run.shape, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            attended = functional.scaled_dot_product_attention(query, key, value)
            out.view(*run.shape, self._heads, -1).copy_(attended.transpose(1, 2))
