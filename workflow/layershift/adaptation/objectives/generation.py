"""Objectives of encoder-decoders: sequence to sequence, with the soft loss, and denoising."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from transformers.models.bart.modeling_bart import shift_tokens_right

from layershift.adaptation import translation_scores
from layershift.adaptation.objectives.base import IGNORED, Backbone, Batch, Examples, Pass, Task
from layershift.adaptation.objectives.language import NOISE
from layershift.adaptation.objectives.soft import soft_loss
from layershift.config import Objective
from layershift.encoding.encoder import Encoder

_MEAN_SPAN = 3
_SPARE_TOKENS = 4  # by which the decoder's own text may outrun the reference in training


def _for_encoder(inputs: dict[str, Tensor]) -> dict[str, Tensor]:
    return {key: inputs[key] for key in ("input_ids", "attention_mask")}


class _Generating(Task):
    suits = ("encoder-decoder",)
    auto = None
    peft_task = "SEQ_2_SEQ_LM"

    def teacher_forced(self, inputs: dict[str, Tensor], targets: dict[str, Tensor]) -> Batch:
        labels = targets["input_ids"].masked_fill(targets["attention_mask"] == 0, IGNORED)
        return Batch(_for_encoder(inputs) | {"decoder_input_ids": self.shifted(labels)}, labels)

    def shifted(self, labels: Tensor) -> Tensor:
        """What the decoder reads. M2M100 and NLLB have no method for it, and start as BART does."""
        if hasattr(self.model, "prepare_decoder_input_ids_from_labels"):
            return self.model.prepare_decoder_input_ids_from_labels(labels=labels)
        config = self.model.config
        return shift_tokens_right(labels, config.pad_token_id, config.decoder_start_token_id)


class SequenceToSequence(_Generating):
    scores = "translation"

    def __init__(self, backbone: Backbone, settings: Objective, train: Examples) -> None:
        super().__init__(backbone, settings, train)
        backbone.languages.choose(settings)
        if settings.soft:
            vectors = functional.normalize(_token_vectors(backbone, settings.soft.embeddings))
            self.token_vectors = torch.nn.Buffer(vectors, persistent=False)

    def batch(self, examples: Examples) -> Batch:
        self.backbone.languages.choose(self.settings)
        targets = self.backbone.encode_targets([example["label"] for example in examples])
        return self.teacher_forced(self.backbone.encode(self.texts(examples)), targets)

    def forward(self, examples: Examples) -> Pass:
        batch, soft = self.training_batch(examples), self.settings.soft
        plain = self.cross_entropy(batch)
        if soft is None or not soft.weight:
            return plain
        mixed = (1 - soft.weight) * plain.loss + soft.weight * self.soft(batch, soft.matching)
        return plain._replace(loss=mixed)

    def soft(self, batch: Batch, matching: str) -> Tensor:
        """The decoder reads its own text. Given the reference, it could score by echoing it."""
        encoder = _for_encoder(batch.inputs)
        generated = self._generate(encoder, batch.labels.shape[1] + _SPARE_TOKENS)
        logits = self.model(**encoder, decoder_input_ids=generated[:, :-1]).logits
        is_end = generated[:, 1:] == self.backbone.tokenizer.eos_token_id
        is_written = is_end.cumsum(1) - is_end.long() == 0
        with torch.autocast(logits.device.type, enabled=False):
            losses = [
                soft_loss(
                    text[kept].float().softmax(-1),
                    gold[gold != IGNORED],
                    self.token_vectors,
                    matching,
                )
                for text, kept, gold in zip(logits, is_written, batch.labels, strict=True)
            ]
        return (batch.weights * torch.stack(losses)).mean()

    def outcomes(self, examples: Examples) -> np.ndarray:
        """The loss's two sums, then the counts of BLEU and of chrF."""
        batch = self.batch(examples)
        written = self._generate(_for_encoder(batch.inputs), self.backbone.max_length)
        texts = self.backbone.tokenizer.batch_decode(written, skip_special_tokens=True)
        counts = translation_scores.counts(texts, [example["label"] for example in examples])
        return np.hstack([self.summed_losses(batch), counts])

    @torch.no_grad()
    def _generate(self, encoder: dict[str, Tensor], most: int) -> Tensor:
        was_training = self.model.training
        generated = self.model.eval().generate(
            **encoder, **self._opening(), max_new_tokens=most, do_sample=False, num_beams=1
        )
        self.model.train(was_training)
        return generated

    def _opening(self) -> dict[str, int | None]:
        """The language token comes first in mBART, and second in mBART-50, M2M100 and NLLB."""
        if not self.backbone.languages.are_marked:
            return {}
        labels = self.backbone.encode_targets([""])["input_ids"]
        start, then = int(self.shifted(labels)[0, 0]), int(labels[0, 0])
        is_end = then == self.backbone.tokenizer.eos_token_id
        return {"decoder_start_token_id": start, "forced_bos_token_id": None if is_end else then}


def _token_vectors(backbone: Backbone, origin: str) -> Tensor:
    table = backbone.module.get_input_embeddings().weight.detach().clone()
    if origin == "own":
        return table
    if origin == "random":
        return torch.randn(table.shape, generator=torch.Generator().manual_seed(0))
    subwords = backbone.tokenizer.batch_decode(
        [[token] for token in range(len(backbone.tokenizer))]
    )
    subwords += [""] * (len(table) - len(subwords))
    encoder = Encoder(origin, device="cpu", revision=backbone.helpers.get(origin))
    blocks = (subwords[start : start + 2048] for start in range(0, len(table), 2048))
    vectors = [
        encoder.embed([subword or "_" for subword in block], "mean")[-1].copy() for block in blocks
    ]
    return torch.from_numpy(np.concatenate(vectors))


class Denoising(_Generating):
    """Spans are cut out. With sentinel tokens (T5) the decoder writes the spans, else the text."""

    def batch(self, examples: Examples) -> Batch:
        self.backbone.languages.choose(self.settings)
        tokenizer, encoded = self.backbone.tokenizer, self.backbone.encode(self.texts(examples))
        rows = [
            ids[mask == 1]
            for ids, mask in zip(encoded["input_ids"], encoded["attention_mask"], strict=True)
        ]
        inputs, targets = (
            dict(
                tokenizer.pad({"input_ids": list(side)}, return_tensors="pt").to(self.model.device)
            )
            for side in zip(*map(self._corrupt, rows), strict=True)
        )
        return self.teacher_forced(inputs, targets)

    def _corrupt(self, ids: Tensor) -> tuple[Sequence[int], Sequence[int]]:
        tokenizer, is_word = self.backbone.tokenizer, self.backbone.is_word(ids).cpu()
        is_cut = torch.zeros_like(is_word)
        spans = max(1, round(NOISE * int(is_word.sum()) / _MEAN_SPAN))
        for start in is_word.nonzero()[torch.randperm(int(is_word.sum()))[:spans], 0]:
            is_cut[start : start + int(torch.randint(1, 2 * _MEAN_SPAN, ()))] = True
        marks = (tokenizer.convert_tokens_to_ids(f"<extra_id_{n}>") for n in itertools.count())
        has_sentinels = "<extra_id_0>" in tokenizer.added_tokens_encoder
        mask = [] if tokenizer.mask_token_id is None else [tokenizer.mask_token_id]
        kept, cut = list[int](), list[int]()
        flags = zip(ids.tolist(), (is_cut & is_word).tolist(), strict=True)
        for gone, run in itertools.groupby(flags, key=lambda flag: flag[1]):
            tokens = [token for token, _ in run]
            if gone:
                mark = [next(marks)] if has_sentinels else mask
                kept, cut = kept + mark, cut + mark + tokens
            else:
                kept += tokens
        if not has_sentinels:
            return kept, ids.tolist()
        return kept, [*cut, next(marks), tokenizer.eos_token_id]  # T5 closes with one more sentinel
