"""Training an edge probe. Only the source domain's dev set decides when to stop."""

import copy
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from layershift.config import Training
from layershift.probing.edge_probe import EdgeProbe
from layershift.probing.scores import Scorer
from layershift.probing.spans import SpanData

_MAX_STEPS_BETWEEN_VALIDATIONS = 1000
_SENTENCES_AT_TEST = 128
# A few hundred steps at the common learning rate would leave the mix almost where it started.
_MIX_RATE_FACTOR = 10
_MAX_GRADIENT_NORM = 5.0


@dataclass(frozen=True)
class Recipe:
    """A validation comes after each epoch, but no sooner than `min_steps` after the last."""

    learning_rate: float
    batch_size: int  # sentences
    max_epochs: int
    min_steps: int
    halve_after: int  # validations without a gain
    patience: int


PRESETS = {
    "default": Recipe(2e-3, 32, max_epochs=100, min_steps=25, halve_after=1, patience=3),
    "paper": Recipe(1e-4, 32, max_epochs=3, min_steps=1000, halve_after=5, patience=20),
}


def recipe_of(training: Training) -> Recipe:
    stated = training.model_dump(exclude={"preset"}, exclude_none=True)
    return replace(PRESETS[training.preset], **stated)


def train_probe(
    train: SpanData, dev: SpanData, scorer: Scorer, recipe: Recipe, seed: int
) -> EdgeProbe:
    """The probe as it was at its best validation: by the dev score, and then by the dev loss."""
    torch.manual_seed(seed)
    probe = EdgeProbe(train.states.shape[1:], train.spans.shape[1], train.gold.shape[1])
    optimiser = _optimiser(probe, recipe.learning_rate)
    per_epoch = math.ceil(len(train.sentences) / recipe.batch_size)
    interval = min(max(per_epoch, recipe.min_steps), _MAX_STEPS_BETWEEN_VALIDATIONS)
    batches = _batches(len(train.sentences), recipe, seed)
    best, best_state, flat = (-math.inf, -math.inf), probe.state_dict(), 0
    while flat < recipe.patience and (steps := list(itertools.islice(batches, interval))):
        probe.train()
        for batch in map(train.batch, steps):
            optimiser.zero_grad()
            binary_cross_entropy_with_logits(probe(batch), batch.gold).backward()
            torch.nn.utils.clip_grad_norm_(probe.parameters(), _MAX_GRADIENT_NORM)
            optimiser.step()
        logits = predict(probe, dev)
        loss = float(binary_cross_entropy_with_logits(torch.from_numpy(logits), dev.gold))
        if (result := (scorer.score(logits > 0), -loss)) > best:
            best, best_state, flat = result, copy.deepcopy(probe.state_dict()), 0
        elif (flat := flat + 1) % recipe.halve_after == 0:
            for group in optimiser.param_groups:
                group["lr"] /= 2
    probe.load_state_dict(best_state)
    return probe


@torch.no_grad()
def predict(probe: EdgeProbe, data: SpanData) -> np.ndarray:
    """Logits [examples, labels]."""
    probe.eval()
    numbers = range(len(data.sentences))
    blocks = (numbers[i : i + _SENTENCES_AT_TEST] for i in numbers[::_SENTENCES_AT_TEST])
    return torch.cat([probe(data.batch(block)) for block in blocks]).numpy()


def _optimiser(probe: EdgeProbe, learning_rate: float) -> torch.optim.Optimizer:
    groups = [
        {"params": [*probe.poolers.parameters(), *probe.classify.parameters()], "lr": learning_rate}
    ]
    if probe.mix is not None:
        groups.append(
            {"params": list(probe.mix.parameters()), "lr": _MIX_RATE_FACTOR * learning_rate}
        )
    return torch.optim.Adam(groups, fused=True)


def _batches(sentences: int, recipe: Recipe, seed: int) -> Iterator[np.ndarray]:
    rng = np.random.default_rng(seed)
    for _ in range(recipe.max_epochs):
        cuts = range(recipe.batch_size, sentences, recipe.batch_size)
        yield from np.split(rng.permutation(sentences), cuts)
