"""The fast path for BERT, RoBERTa and DistilBERT on a CPU: no padding at all.

A batch's tokens lie end to end in one matrix, so every linear layer is one large product over real
tokens. Only attention needs to know the texts, and it takes each run of equally long ones at once.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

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


def is_delicate(config: Any) -> bool:
    """RoBERTa's first token differs between texts by less than bfloat16 can resolve."""
    return "roberta" in config.model_type


def layers_of(module: Any) -> nn.ModuleList:
    return attrgetter(_FAMILIES[module.config.model_type][0])(module)


class _Buffers(NamedTuple):
    triple: Tensor
    single: Tensor
    inner: Tensor


class _Layer:
    """A layer's weights. The residual stream and the norms stay in float32 under either `dtype`."""

    def __init__(self, parts: Sequence[Any], dtype: torch.dtype, backend: Backend) -> None:
        def linear(*parts: nn.Linear) -> Linear:
            weight = torch.cat([part.weight.detach() for part in parts])
            bias = torch.cat([part.bias.detach() for part in parts])
            return backend(weight.to(dtype), bias.to(dtype))

        query, key, value, output, self._attention_norm, up, down, self._output_norm = parts
        self.project, self._output = linear(query, key, value), linear(output)
        self._expand, self._contract = linear(up), linear(down)
        self._dtype, self._widths = dtype, (3 * up.in_features, *up.weight.shape[::-1])

    def buffers(self, rows: int) -> _Buffers:
        return _Buffers(*(torch.empty(rows, width, dtype=self._dtype) for width in self._widths))

    def finish(self, states: Tensor, context: Tensor, buffers: _Buffers) -> Tensor:
        """All that follows the attention, from the layer's input and the attention's result."""
        states = self._attention_norm(self._output(context, buffers.single).float().add_(states))
        expanded = torch.ops.aten.gelu_(self._expand(states, buffers.inner))
        return self._output_norm(self._contract(expanded, buffers.single).float().add_(states))


class FastPath:
    """With `consume`, each layer leaves the module once it is copied, so none is held twice."""

    final_norm = None

    def __init__(
        self, module: Any, dtype: torch.dtype, backend: Backend | None = None, consume: bool = False
    ) -> None:
        backend, layers = backend or fastest_backend(), layers_of(module)
        parts_of = attrgetter(*_FAMILIES[module.config.model_type][1].split())
        self.backend, self._dtype = backend.__name__, dtype
        self._embeddings, self._heads = module.embeddings, module.config.num_attention_heads
        self._layers, self._for_firsts = list[_Layer](), list[_Layer]()
        for index in range(len(layers)):
            parts = parts_of(layers.pop(0) if consume else layers[index])
            self._layers.append(_Layer(parts, dtype, backend))
            if dtype != torch.float32 and is_delicate(module.config):
                self._for_firsts.append(_Layer(parts, torch.float32, backend))

    def run(self, work: Callable[[list[int]], None], sequences: Sequence[TokenIds]) -> None:
        """Call `work` with the indices of each batch."""
        batches = list(batches_by_length(sequences, _TOKEN_BUDGET))
        run_side_by_side(torch.inference_mode()(work), batches)

    def layers(self, batch: Sequence[TokenIds]) -> Iterator[Tensor]:
        """Each layer's float32 states [tokens, hidden], with the texts laid end to end."""
        return self._forward(batch, ends_with_firsts=False)

    def first_tokens(self, batch: Sequence[TokenIds]) -> Iterator[Tensor]:
        """Each layer's states [texts, hidden] of the first token of every text.

        Nothing reads the other tokens at the last layer, so there they are only attended to.
        """
        firsts = _firsts(batch)
        for depth, states in enumerate(self._forward(batch, ends_with_firsts=True)):
            yield states if depth == len(self._layers) else states[firsts]

    def _forward(self, batch: Sequence[TokenIds], ends_with_firsts: bool) -> Iterator[Tensor]:
        runs = [torch.tensor(list(run)) for _, run in itertools.groupby(batch, key=len)]
        states = torch.cat([self._embeddings(input_ids=run).flatten(0, 1) for run in runs])
        yield states
        firsts, buffers = _firsts(batch), self._layers[0].buffers(len(states))
        context = torch.empty_like(states, dtype=self._dtype)
        for layer, exact in itertools.zip_longest(self._layers, self._for_firsts):
            is_cut = ends_with_firsts and layer is self._layers[-1]
            projected, before = layer.project(states, buffers.triple), states[firsts]
            for_firsts = exact or layer
            few = for_firsts.buffers(len(firsts))
            if exact:
                projected[firsts] = exact.project(before, few.triple).to(self._dtype)
            self._attend(projected, runs, context, queries=1 if is_cut else None)
            if is_cut:
                states = for_firsts.finish(before, context[firsts], few)
            else:
                states = layer.finish(states, context, buffers)
                if exact:
                    states[firsts] = exact.finish(before, context[firsts], few)
            yield states

    def _attend(
        self, projected: Tensor, runs: list[Tensor], context: Tensor, queries: int | None
    ) -> None:
        """Fill `context`, for all tokens or for the first `queries` of each text."""
        sizes = [run.numel() for run in runs]
        blocks = zip(runs, projected.split(sizes), context.split(sizes), strict=True)
        for run, block, out in blocks:
            # [texts, length, 3, heads, head] to three of [texts, heads, length, head]
            query, key, value = block.view(*run.shape, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            attended = _attention(query[:, :, :queries], key, value)
            out.view(*run.shape, self._heads, -1)[:, :queries].copy_(attended.transpose(1, 2))


def _firsts(batch: Sequence[TokenIds]) -> Tensor:
    lengths = torch.tensor([len(ids) for ids in batch])
    return lengths.cumsum(0) - lengths


def _attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    if query.dtype == torch.float32:
        return functional.scaled_dot_product_attention(query, key, value)
    # torch's fused kernel is no faster in bfloat16 than in float32, and plain products are.
    return (query @ key.mT).mul_(query.shape[-1] ** -0.5).softmax(-1) @ value
