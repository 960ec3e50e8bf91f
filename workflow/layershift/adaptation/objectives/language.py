"""Objectives that need only text, for encoders and decoders."""

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn import functional

from layershift.adaptation.objectives.base import IGNORED, Backbone, Batch, Examples, Task
from layershift.config import Objective
from layershift.errors import InputError

NOISE = 0.15
_STRIDE = 7  # masks about as many tokens at once as training does


def choose(is_word: Tensor) -> Tensor:
    """15% of each text's tokens, and at least one."""
    ranks = (
        torch.rand(is_word.shape).to(is_word.device).masked_fill(~is_word, 2).argsort().argsort()
    )
    return is_word & (ranks < (NOISE * is_word.sum(1, keepdim=True)).round().clamp(min=1))


def _mask_id(backbone: Backbone) -> int:
    if backbone.tokenizer.mask_token_id is None:
        raise InputError(f"{backbone.id} has no mask token. Choose another objective or base.")
    return int(backbone.tokenizer.mask_token_id)


class MaskedLanguageModel(Task):
    """Of the chosen tokens, 80% are masked, 10% replaced at random and 10% left."""

    suits = ("encoder",)
    auto = transformers.AutoModelForMaskedLM
    scores = "masked"

    def batch(self, examples: Examples) -> Batch:
        inputs = self.backbone.encode(self.texts(examples))
        ids = inputs["input_ids"]
        chosen, draw = choose(self.backbone.is_word(ids)), torch.rand(ids.shape).to(ids.device)
        other = torch.randint(len(self.backbone.tokenizer), ids.shape).to(ids.device)
        noised = torch.where(chosen & (draw > 0.9), other, ids)
        noised = noised.masked_fill(chosen & (draw < 0.8), _mask_id(self.backbone))
        return Batch(inputs | {"input_ids": noised}, ids.masked_fill(~chosen, IGNORED))

    def outcomes(self, examples: Examples) -> np.ndarray:
        """Every token is scored once, masked together with every seventh around it."""
        inputs = self.backbone.encode(self.texts(examples))
        ids, total = inputs["input_ids"], np.zeros((len(examples), 2))
        for offset in range(_STRIDE):
            turn = torch.arange(ids.shape[1], device=ids.device) % _STRIDE == offset
            chosen = self.backbone.is_word(ids) & turn
            masked = inputs | {"input_ids": ids.masked_fill(chosen, _mask_id(self.backbone))}
            total += self.summed_losses(Batch(masked, ids.masked_fill(~chosen, IGNORED)))
        return total


class CausalLanguageModel(Task):
    suits = ("decoder",)
    auto = transformers.AutoModelForCausalLM
    peft_task = "CAUSAL_LM"
    scores = "causal"

    def batch(self, examples: Examples) -> Batch:
        inputs = self.backbone.encode(self.texts(examples))
        tokens = inputs["input_ids"].masked_fill(inputs["attention_mask"] == 0, IGNORED)
        return Batch(inputs, functional.pad(tokens[:, 1:], (0, 1), value=IGNORED))


class ReplacedTokenDetection(Task):
    """Which tokens were swapped: for a frozen generator's guesses, or for others of the batch."""

    suits = ("encoder",)
    auto = transformers.AutoModelForTokenClassification
    peft_task = "TOKEN_CLS"

    def __init__(self, backbone: Backbone, settings: Objective, train: Examples) -> None:
        super().__init__(backbone, settings, train)
        self._generator = []  # in a list, so that it is neither trained nor saved
        if settings.generator:
            revision = backbone.helpers.get(settings.generator)
            generator = Backbone(settings.generator, revision, backbone.max_length)
            if generator.tokenizer.get_vocab() != backbone.tokenizer.get_vocab():
                raise InputError(
                    f"The generator {generator.id} needs the vocabulary of {backbone.id}."
                )
            self._generator = [generator.with_head(transformers.AutoModelForMaskedLM)[0].eval()]

    def labels_in(self, train: Examples) -> list[str]:
        return ["original", "replaced"]

    def batch(self, examples: Examples) -> Batch:
        inputs = self.backbone.encode(self.texts(examples))
        ids, is_word = inputs["input_ids"], self.backbone.is_word(inputs["input_ids"])
        chosen = choose(is_word)
        noised = ids.masked_scatter(chosen, self._replacements(inputs, chosen, ids[is_word]))
        labels = (noised != ids).long().masked_fill(~is_word, IGNORED)
        return Batch(inputs | {"input_ids": noised}, labels)

    @torch.no_grad()
    def _replacements(self, inputs: dict[str, Tensor], chosen: Tensor, words: Tensor) -> Tensor:
        for generator in self._generator:
            masked = inputs["input_ids"].masked_fill(chosen, _mask_id(self.backbone))
            logits = generator.to(masked.device)(**inputs | {"input_ids": masked}).logits
            return torch.multinomial(logits[chosen].float().softmax(-1), 1).squeeze(1)
        return words[torch.randint(max(1, len(words)), (int(chosen.sum()),))]
