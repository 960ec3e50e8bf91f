"""Vectors of three layers whose classes, shares and shift are known."""

import numpy as np

from layershift.assessment.assessor import Outputs

HIDDEN = 24


def domain(count, shares=(0.5, 0.5), offset=0.0, seed=0, separation=2.2, has_head=False):
    """Class k lies along dimension k. An `offset` moves all texts towards class 0, and aside."""
    rng, classes = np.random.default_rng(seed), len(shares)
    labels = rng.permutation(
        np.repeat(range(classes), np.round(count * np.array(shares)).astype(int))
    )
    hidden = rng.normal(size=(len(labels), HIDDEN)) + separation * np.eye(HIDDEN)[labels]
    hidden[:, 0] += offset
    hidden[:, classes:] += offset / 2
    layers = np.stack([hidden + noise * rng.normal(size=hidden.shape) for noise in (2, 0.3, 1)])
    return Outputs(layers.astype(np.float32), 3 * hidden[:, :classes] if has_head else None), labels
