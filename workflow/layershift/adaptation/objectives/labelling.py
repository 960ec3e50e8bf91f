"""Classifying texts, pairs of texts, and words."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from layershift.adaptation.objectives.base import IGNORED, Batch, Examples, Task
from layershift.corpora.annotated.sentence import entity_spans
from layershift.encoding import words
from layershift.errors import InputError


def _distinct(labels: Iterable[str | None]) -> list[str]:
    found = sorted({label for label in labels if label is not None})
    if len(found) < 2:
        raise InputError(f"The training set has only the labels {found}. It needs two or more.")
    return found


class Classification(Task):
    suits = ("encoder", "decoder")
    auto = transformers.AutoModelForSequenceClassification
    peft_task = "SEQ_CLS"
    scores = "classes"

    def labels_in(self, train: Examples) -> list[str]:
        """Corrected labels may lack one of the base's classes, which the model then keeps."""
        labels, of_base = {example["label"] for example in train}, set(self.backbone.classes)
        is_corrected = self.settings.train.assessment and not self.settings.debias
        return _distinct(labels | of_base if is_corrected and labels & of_base else labels)

    def encode(self, examples: Examples) -> dict[str, Tensor]:
        pairs = [example.get("pair") or "" for example in examples]
        return self.backbone.encode(self.texts(examples), pairs if any(pairs) else None)

    def batch(self, examples: Examples) -> Batch:
        gold = [[self.labels.index(example["label"])] for example in examples]
        return Batch(self.encode(examples), torch.tensor(gold, device=self.model.device))

    def training_batch(self, examples: Examples) -> Batch:
        batch, debias = super().training_batch(examples), self.settings.debias
        if debias is None:
            return batch
        weak = torch.tensor([example["weak"] for example in examples], device=self.model.device)
        if debias.method == "product_of_experts":
            return replace(batch, offsets=weak)
        hardness = (1 - weak.gather(1, batch.labels).squeeze(1).exp()).clamp(min=1e-6)
        return replace(batch, weights=batch.weights * hardness / hardness.mean())

    def probabilities(self, examples: Examples) -> np.ndarray:
        return self.model(**self.encode(examples)).logits.cpu().double().softmax(-1).numpy()

    def outcomes(self, examples: Examples) -> np.ndarray:
        """The gold class, then each class's probability."""
        gold = [self.labels.index(example["label"]) for example in examples]
        return np.c_[gold, self.probabilities(examples)]


class Tagging(Task):
    """A word's tag is read from its first subword."""

    suits = ("encoder", "decoder")
    auto = transformers.AutoModelForTokenClassification
    peft_task = "TOKEN_CLS"
    scores = "tags"

    def labels_in(self, train: Examples) -> list[str]:
        return _distinct(tag for example in train for tag in example["tags"])

    def batch(self, examples: Examples) -> Batch:
        return self._aligned(examples)[0]

    def outcomes(self, examples: Examples) -> np.ndarray:
        """Correct and all tags; then true positives, false positives and false negatives.

        Words past `max_length` are given O, and a tag that training never saw is never given.
        """
        batch, firsts = self._aligned(examples)
        choices, rows = self.model(**batch.inputs).logits.argmax(-1).cpu(), []
        for example, top, positions in zip(examples, choices, firsts, strict=True):
            predicted = [self.labels[choice] for choice in top[positions]]
            predicted += ["O"] * (len(example["tags"]) - len(predicted))
            pairs = [pair for pair in zip(example["tags"], predicted, strict=True) if pair[0]]
            gold, found = (self._units([pair[side] for pair in pairs]) for side in (0, 1))
            counts = [len(gold & found), len(found - gold), len(gold - found)]
            rows.append([sum(a == b for a, b in pairs), len(pairs), *counts])
        return np.array(rows)

    def _units(self, tags: Sequence[str]) -> set[object]:
        """What is scored: each word's tag, or each entity."""
        return set(enumerate(tags) if self.settings.task == "pos" else entity_spans(tags))

    def _aligned(self, examples: Examples) -> tuple[Batch, list[list[int]]]:
        tokenizer, number = (
            self.backbone.tokenizer,
            {label: n for n, label in enumerate(self.labels)},
        )
        before, after = words.frame(tokenizer, self.settings.prefix)
        room = self.backbone.max_length - len(before) - len(after)
        ids, labels, firsts = [], [], []
        sentences = words.split_words(tokenizer, [example["words"] for example in examples])
        for example, subwords in zip(examples, sentences, strict=True):
            ids.append(torch.tensor([*before, *subwords.ids[:room], *after]))
            firsts.append([len(before) + start for start in subwords.offsets[:-1] if start < room])
            labels.append(torch.full_like(ids[-1], IGNORED))
            tags = example["tags"][: len(firsts[-1])]
            labels[-1][firsts[-1]] = torch.tensor([number.get(tag, IGNORED) for tag in tags])

        def padded(rows: list[Tensor], value: int) -> Tensor:
            return pad_sequence(rows, batch_first=True, padding_value=value).to(self.model.device)

        mask = padded([torch.ones_like(row) for row in ids], 0)
        inputs = {"input_ids": padded(ids, tokenizer.pad_token_id), "attention_mask": mask}
        return Batch(inputs, padded(labels, IGNORED)), firsts
