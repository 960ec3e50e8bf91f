"""The general path: the model's own forward pass on padded batches, on any device."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from layershift.encoding import unpadded
from layershift.encoding.batching import TokenIds, batches_by_length, run_side_by_side
from layershift.encoding.devices import is_out_of_memory
from layershift.encoding.final_norm import detach_final_norm
from layershift.encoding.linear import fastest_backend
from layershift.encoding.pooling import POOLINGS
from layershift.errors import InputError

_MOST_STATES_PER_THREAD = 1 << 27  # bytes


class GeneralPath:
    """`layers` gives the last layer without `final_norm`, which post-norm models do not have."""

    def __init__(
        self, module: Any, device: torch.device, dtype: torch.dtype, trial: TokenIds
    ) -> None:
        self._module, self._device, self._dtype = module.to(device), device, dtype
        self._module.config.use_cache = False
        self._on_cpu, self.backend = device.type == "cpu", "transformers"
        self._budget = 512 if self._on_cpu else 16384  # tokens
        if self._on_cpu:
            unpadded.speed_up(module, dtype, backend := fastest_backend())
            self.backend += f" with {backend.__name__}"
        self._is_causal = self._lacks_layer_0 = False
        with torch.inference_mode():
            self._is_causal = self._ignores_later_tokens(trial)
            self.final_norm = detach_final_norm(module, lambda: [*self.layers([trial])][-1])
            states = [*self.layers([trial])]
            # Mamba and RWKV give no embeddings, and their last layer before and after its norm.
            self._lacks_layer_0 = self.final_norm is not None and torch.equal(*states[-2:])
            self._bytes_per_token = sum(layer[0].nbytes for layer in states)
            if self._reads_padding(trial):
                self._budget = 1  # so every text is a batch of its own

    def _reads_padding(self, trial: TokenIds) -> bool:
        """ConvBERT and FNet do, in spite of the mask."""
        short = trial[: len(trial) // 2 + 1]
        alone, padded = ([*self.layers([short, *more])][-1][: len(short)] for more in ([], [trial]))
        tolerance = 1e-3 if self._dtype == torch.float32 else 5e-2
        return bool((padded - alone).norm() > tolerance * alone.norm())

    def _ignores_later_tokens(self, trial: TokenIds) -> bool:
        """Then padding needs no mask, and attention can skip the half that no token reads."""
        texts = ([*trial[:-1], last] for last in (0, 1))
        one, other = (torch.stack([*self.layers([ids])]) for ids in texts)
        is_changed = (one != other).any(dim=2).any(dim=0)  # for each token
        return len(trial) > 1 and bool(is_changed[-1]) and not is_changed[:-1].any()

    def run(self, work: Callable[[list[int]], None], sequences: Sequence[TokenIds]) -> None:
        """Call `work` with the indices of each batch. On a CPU, small ones run side by side."""
        work, small, large = torch.inference_mode()(work), list[list[int]](), list[list[int]]()
        is_shared = self._on_cpu and torch.get_num_threads() > 1
        for batch in batches_by_length(sequences, self._budget):
            size = len(batch) * len(sequences[batch[0]]) * self._bytes_per_token
            (small if is_shared and size <= _MOST_STATES_PER_THREAD else large).append(batch)
        self._run_in_turn(work, sequences, large)
        run_side_by_side(work, small)

    def _run_in_turn(
        self,
        work: Callable[[list[int]], None],
        sequences: Sequence[TokenIds],
        left: list[list[int]],
    ) -> None:
        """Out of memory, all later batches are halved."""
        while left:
            try:
                work(left[0])
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if len(left[0]) == 1:
                    raise InputError(
                        f"One text of {len(sequences[left[0][0]])} tokens does not fit on "
                        f"{self._device}. Lower `max_length`, or set `device: cpu`."
                    ) from None
                self._budget = len(left[0]) // 2 * len(sequences[left[0][0]])
                rest = list(itertools.chain.from_iterable(left))
                batches = batches_by_length([sequences[index] for index in rest], self._budget)
                left = [[rest[place] for place in batch] for batch in batches]
            else:
                del left[0]

    def layers(self, batch: Sequence[TokenIds]) -> Iterator[Tensor]:
        """Each layer's float32 states [tokens, hidden], with the texts laid end to end."""
        lengths = np.array([len(ids) for ids in batch])
        is_token = np.arange(lengths.max()) < lengths[:, None]
        # Padding goes on the right and is masked, so any id will do where a model has none.
        pad = getattr(self._module.config, "pad_token_id", None) or 0
        padded = np.full(is_token.shape, max(pad, 0))
        padded[is_token] = list(itertools.chain.from_iterable(batch))
        # Indexing by the mask would make each layer wait for the device to count the tokens.
        ids, mask, tokens = (
            torch.from_numpy(array).to(self._device, torch.long)
            for array in (padded, is_token, np.flatnonzero(is_token))
        )
        with (
            torch.autocast(self._device.type, self._dtype, enabled=self._dtype != torch.float32),
            unpadded.skipping_padding(mask) if self._on_cpu else contextlib.nullcontext(),
        ):
            read = torch.ones_like(mask) if self._is_causal else mask
            output = self._module(input_ids=ids, attention_mask=read, output_hidden_states=True)
        layers = output.hidden_states
        if self._lacks_layer_0:
            layers = (self._module.get_input_embeddings()(ids), *layers[:-1])
        shape = (*ids.shape, layers[0].shape[-1])
        for states in layers:
            if states.shape != shape:
                raise InputError(
                    f"The layers of this {self._module.config.model_type} model differ in width "
                    "or length, so they cannot be stored side by side. Choose another model."
                )
            yield states.flatten(0, 1).index_select(0, tokens).float()

    def first_tokens(self, batch: Sequence[TokenIds]) -> Iterator[Tensor]:
        """Each layer's states [texts, hidden] of the first token of every text."""
        lengths = torch.tensor([len(ids) for ids in batch])
        return (POOLINGS["cls"](states, lengths) for states in self.layers(batch))
