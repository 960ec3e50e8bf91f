"""One body with its objectives' heads, as a single module whose forward pass is the loss."""

import contextlib
import hashlib
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from layershift.adaptation import regularisers
from layershift.adaptation.objectives import generation, labelling, language
from layershift.adaptation.objectives.base import Body, Examples, Task
from layershift.adaptation.weights import SpectralComplexity
from layershift.errors import InputError
from layershift.study import Adaptation

TASKS: dict[str, type[Task]] = {
    "mlm": language.MaskedLanguageModel,
    "clm": language.CausalLanguageModel,
    "rtd": language.ReplacedTokenDetection,
    "denoise": generation.Denoising,
    "seq2seq": generation.SequenceToSequence,
    "classify": labelling.Classification,
    "tag": labelling.Tagging,
}
_OTHER_HEADS = "heads.pt"
_TEST_BATCH = 32


def seed_of(*keys: object) -> int:
    """Every draw is seeded by what it is for, so none depends on what was drawn before it."""
    return int.from_bytes(hashlib.blake2b(repr(keys).encode(), digest_size=7).digest())


class Learner(nn.Module):
    """`data` has each objective's datasets by name, and the regulariser's `target` texts."""

    def __init__(
        self, body: Body, settings: Adaptation, data: Mapping[str, Any], seed: int
    ) -> None:
        super().__init__()
        self.body, self.settings, self.data, self.seed = body, settings, data, seed
        self.tasks: dict[str, Task] = {}
        for objective in settings.objectives:
            torch.manual_seed(seed_of(seed, "head", objective.title))
            train = data["objectives"][objective.title]["train"]
            self.tasks[objective.title] = TASKS[objective.kind](body, objective, train)
        self.heads = nn.ModuleList(self.tasks.values())
        _freeze(body, settings.freeze_layers)
        # With α = 0 nothing of the measure runs, so the result is the baseline's to the last bit.
        given = settings.regulariser
        self.regulariser = given if given and given.alpha else None
        if self.regulariser and self.regulariser.measure == "spectral":
            self.spectral = SpectralComplexity(body.module)

    def forward(self, batches: Mapping[str, Examples], target: Examples) -> Tensor:
        """The mean loss of the batches' objectives, mixed with the measure. The loop does SAM."""
        passes = [self.tasks[name](examples) for name, examples in batches.items()]
        loss, given = torch.stack([own.loss for own in passes]).mean(), self.regulariser
        if given is None or given.measure == "sharpness":
            return loss
        if given.measure == "spectral":
            measure = self.spectral()
        elif given.measure == "consistency":
            classifiers = {
                n: t for n, t in self.tasks.items() if isinstance(t, labelling.Classification)
            }
            terms = [
                regularisers.consistency(task, target or batches[name])
                for name, task in classifiers.items()
                if name in batches
            ]
            measure = sum(terms, start=loss.new_zeros(())) / max(1, len(terms))
        else:
            texts = self.tasks[next(iter(batches))].texts(target)
            measure = regularisers.domain_divergence(self.body, given, passes, texts)
        return (1 - given.alpha) * loss + given.alpha * measure

    def examples(self, objective: str, dataset: str) -> Examples:
        return self.data["objectives"][objective][dataset]

    def dev_loss(self, objective: str) -> float:
        """Plain cross-entropy per prediction, under the same noise every time."""
        task = self.tasks[objective]
        with self.testing():
            batches = self.test_batches(self.examples(objective, "dev"))
            loss, count = np.vstack([task.summed_losses(task.batch(b)) for b in batches]).sum(
                axis=0
            )
        return float(loss / max(count, 1))

    @contextlib.contextmanager
    def testing(self) -> Iterator[None]:
        self.eval()
        torch.manual_seed(0)
        with torch.no_grad():
            yield

    @staticmethod
    def test_batches(examples: Examples) -> list[Examples]:
        return [examples[i : i + _TEST_BATCH] for i in range(0, len(examples), _TEST_BATCH)]

    def save(self, folder: Path) -> None:
        """The last objective's model as a Hugging Face folder, with the other heads beside it."""
        main = list(self.tasks.values())[-1].model
        main.save_pretrained(folder)
        self.body.tokenizer.save_pretrained(folder)
        saved = {id(parameter) for parameter in main.parameters()}
        others = {name: p.detach() for name, p in self.named_parameters() if id(p) not in saved}
        torch.save(others, folder / _OTHER_HEADS)
        if self.body.kind == "sentence-transformer":  # so that `auto` pools it as it pools its base
            shutil.copyfile(self.body.file("modules.json"), folder / "modules.json")

    def load(self, folder: Path) -> None:
        main = list(self.tasks.values())[-1].model
        main.load_state_dict(type(main).from_pretrained(folder).state_dict(), strict=False)
        self.load_state_dict(torch.load(folder / _OTHER_HEADS, map_location="cpu"), strict=False)


def _freeze(body: Body, count: int) -> None:
    """The lowest layers of the encoder, and the embeddings below them."""
    if not count:
        return
    lists = [m for m in body.encoder.modules() if isinstance(m, nn.ModuleList)]
    depth = body.encoder.config.num_hidden_layers
    layers = next((own for own in lists if len(own) == depth), nn.ModuleList())
    if count > len(layers):
        raise InputError(f"{body.id} has {len(layers)} layers to freeze. Lower `freeze_layers`.")
    last = list(layers[count - 1].parameters())[-1]
    for parameter in body.encoder.parameters():
        parameter.requires_grad_(False)
        if parameter is last:
            return
