"""The measures in (1 − α) × task + α × measure that read texts."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from layershift.adaptation.objectives.base import Backbone, Examples, Pass
from layershift.adaptation.objectives.labelling import Classification
from layershift.config import Regulariser
from layershift.encoding.pooling import POOLINGS
from layershift.errors import InputError
from layershift.measures.divergences import evaluate
from layershift.measures.pair import Pair

_WORD_NOISE = 0.1


def domain_divergence(
    backbone: Backbone, settings: Regulariser, source: Sequence[Pass], target: Sequence[str]
) -> Tensor:
    """The mean over the chosen layers, between this step's batches and one of target text."""
    inputs = backbone.encode(target)
    states = backbone.encoder(**inputs, output_hidden_states=True).hidden_states
    [pooling] = backbone.pretrained.resolve_poolings([settings.pooling])

    def pooled(layer: Tensor, mask: Tensor) -> Tensor:
        return POOLINGS[pooling](layer[mask.bool()], mask.sum(1))

    values = []
    for layer in settings.layers:
        if not -len(states) <= layer < len(states):
            raise InputError(
                f"{backbone.id} has layers 0 to {len(states) - 1}, not {layer}. Fix `layers`."
            )
        x = torch.cat([pooled(result.states[layer], result.mask) for result in source])
        y = pooled(states[layer], inputs["attention_mask"])
        values.append(evaluate(settings.measure, Pair(x, y)).to(backbone.module.dtype))
    return torch.stack(values).mean().to(backbone.module.device)


def consistency(task: Classification, examples: Examples) -> Tensor:
    """KL from the prediction on each text, held fixed, to that on its noised copy."""
    rng = random.Random(int(torch.randint(2**62, ())))
    with torch.no_grad():
        clean = task.model(**task.encode(examples)).logits.float().log_softmax(-1)
    copies = [example | {"text": noised(example["text"], rng)} for example in examples]
    noisy = task.model(**task.encode(copies)).logits.float().log_softmax(-1)
    return functional.kl_div(noisy, clean, log_target=True, reduction="batchmean")


def noised(text: str, rng: random.Random) -> str:
    """A tenth of the words dropped, and in another tenth two neighbouring letters swapped."""
    words = []
    for word in text.split():
        draw, at = rng.random(), rng.randrange(max(1, len(word) - 1))
        if draw >= _WORD_NOISE:
            swapped = word[:at] + word[at : at + 2][::-1] + word[at + 2 :]
            words.append(swapped if draw < 2 * _WORD_NOISE else word)
    return " ".join(words) or text
