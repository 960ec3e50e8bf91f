"""A model's outcomes on each dataset, and three measures of how well it may generalise."""

import math

import numpy as np
import torch
from torch import Tensor

from layershift.adaptation.learner import Learner
from layershift.adaptation.weights import SpectralComplexity, shifted, uphill

_EXAMPLES = 32  # of each training set, for sharpness and flatness
_RHO = 0.05
_TOLERATED_RISE = 0.1
_SIGMA_RANGE, _HALVINGS = (1e-5, 1.0), 7


def outcomes(learner: Learner, objective: str, dataset: str) -> np.ndarray:
    """A row per example. They run in order of length, which saves padding and generation."""
    examples = learner.examples(objective, dataset)
    order = np.argsort([len(example["text"]) for example in examples], kind="stable")
    batches = learner.test_batches([examples[index] for index in order])
    with learner.testing():
        rows = np.vstack([learner.tasks[objective].outcomes(batch) for batch in batches])
    return rows[np.argsort(order)]


def generalisation(learner: Learner) -> dict[str, float]:
    """Over all weights, frozen ones too, so that any two adaptations of a model compare."""
    learner.requires_grad_(True)
    with torch.no_grad():
        spectral = float(SpectralComplexity(learner.body.module)())
    return {
        "sharpness": sharpness(learner),
        "spectral_complexity": spectral,
        "pac_bayes_flatness": pac_bayes_flatness(learner),
    }


def sharpness(learner: Learner) -> float:
    """L(w + ρ g / ‖g‖) − L(w)"""
    learner.zero_grad()
    (loss := _training_loss(learner)).backward()
    with uphill(learner, _RHO), torch.no_grad():
        return float(_training_loss(learner) - loss)


@torch.no_grad()
def pac_bayes_flatness(learner: Learner) -> float:
    """1 / σ², for the largest σ at which Gaussian noise on the weights adds at most 0.1 of loss.

    The loss is the mean under one draw and its negative, in which the gradient's part cancels.
    """
    parameters, limit = list(learner.parameters()), _training_loss(learner) + _TOLERATED_RISE
    torch.manual_seed(1)
    noise = [torch.randn_like(parameter) for parameter in parameters]

    def noisy_loss(sigma: float) -> float:
        with shifted(parameters, (sigma * own for own in noise)):
            return float(_training_loss(learner))

    low, high = _SIGMA_RANGE
    for _ in range(_HALVINGS):
        sigma = math.sqrt(low * high)
        is_tolerated = (noisy_loss(sigma) + noisy_loss(-sigma)) / 2 <= float(limit)
        low, high = (sigma, high) if is_tolerated else (low, sigma)
    return 1 / (low * high)


def _training_loss(learner: Learner) -> Tensor:
    learner.eval()
    torch.manual_seed(0)
    batches = [
        (t, t.batch(learner.examples(name, "train")[:_EXAMPLES]))
        for name, t in learner.tasks.items()
    ]
    return torch.stack([task.cross_entropy(batch).loss for task, batch in batches]).mean()
