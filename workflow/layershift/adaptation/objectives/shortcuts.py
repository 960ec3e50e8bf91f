"""Leaving out the rows of a matrix product that nothing reads. No result changes by it."""

from typing import Any

from torch import Tensor, nn

from layershift.encoding import fast


class WithoutPadding:
    """Makes the linear layers of a BERT, RoBERTa or DistilBERT on a CPU skip the padding.

    Padding is half of a batch drawn at random, and attention never looks at it.
    """

    def __init__(self, encoder: Any) -> None:
        self._rows: Tensor | None = None
        self._shape: tuple[int, ...] = ()
        self._hidden = encoder.config.hidden_size
        self._hooks = [encoder.register_forward_pre_hook(self._note, with_kwargs=True)]
        for linear in _linear_layers(fast.layers_of(encoder)):
            self._hooks.append(linear.register_forward_pre_hook(self._unpad))
            self._hooks.append(linear.register_forward_hook(self._pad))

    def remove(self) -> None:
        for hook in self._hooks:
            hook.remove()

    def _note(self, encoder: nn.Module, args: Any, kwargs: dict[str, Any]) -> None:
        mask, self._rows = kwargs.get("attention_mask"), None
        if mask is not None and mask.is_cpu and not mask.all():
            self._rows, self._shape = mask.flatten().nonzero().squeeze(1), tuple(mask.shape)

    def _unpad(self, linear: nn.Module, args: tuple[Tensor]) -> Tensor | None:
        if self._rows is None or args[0].ndim == 2:
            return None
        return args[0].flatten(0, 1).index_select(0, self._rows)

    def _pad(self, linear: nn.Module, args: Any, output: Tensor) -> Tensor | None:
        # The wide middle of a feed-forward block stays unpadded for the layer that narrows it.
        if self._rows is None or output.shape[1] != self._hidden:
            return None
        padded = output.new_zeros(self._shape[0] * self._shape[1], self._hidden)
        return padded.index_copy_(0, self._rows, output).view(*self._shape, -1)


def _linear_layers(module: nn.Module) -> list[nn.Module]:
    """One with its LoRA update counts as one."""
    if isinstance(getattr(module, "base_layer", module), nn.Linear):
        return [module]
    return [linear for part in module.children() for linear in _linear_layers(part)]


def scored_pass(model: Any, inputs: dict[str, Tensor], scored: Tensor) -> tuple[Any, Tensor]:
    """The model's output, and its logits [predictions, classes] where `scored` is true.

    A layer as wide as the vocabulary is run on those positions alone.
    """
    head = model.get_output_embeddings()
    hook = head and head.register_forward_pre_hook(lambda _, args: args[0][scored])
    try:
        output = model(**inputs, output_hidden_states=True)
    finally:
        if hook:
            hook.remove()
    if hook and output.logits.ndim == 2:
        return output, output.logits
    return output, output.logits.reshape(*scored.shape, -1)[scored]
