"""A calibrated linear probe on each array of features, and their weighted sum."""

from typing import NamedTuple

import numpy as np

from layershift.assessment.calibration import fit_mix
from layershift.assessment.predictions import Features
from layershift.assessment.ridge import Ridge, moments


class EnsembleOutput(NamedTuple):
    """What an ensemble makes of some texts.

    `by_layer` holds each probe's logits, [probes, texts, classes]. `aligned` holds the
    same after standardising the vectors by the texts' own moments. `logits` are the weighted sum.
    `distance` is how far the mean vector has moved in directions that no class mean explains, in
    standard deviations per dimension.
    """

    by_layer: np.ndarray
    aligned: np.ndarray
    logits: np.ndarray
    distance: float = 0


class _Probe:
    def __init__(self, vectors: np.ndarray, labels: np.ndarray, groups: np.ndarray | None) -> None:
        one_hot = np.eye(labels.max() + 1)[labels]
        self._ridge, self._count = Ridge(vectors), len(vectors)
        self._weights, held_out = self._ridge.fit(vectors, one_hot, groups)
        self._mix = fit_mix(held_out[None], labels)
        self.held_out, self.loss = self._mix.logits(held_out[None]), self._mix.loss
        self._class_sums = self._ridge.standardise(vectors).T @ one_hot

    def read(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """The logits, the aligned logits, and the squared distance less that of sampling noise."""
        features, (mean, deviation) = self._ridge.standardise(vectors), moments(vectors)
        plain, aligned = (
            self._mix.logits((x @ self._weights)[None])
            for x in (features, (vectors - mean) / deviation)
        )
        moved, of_classes = self._ridge.standardise(mean), self._class_sums[:, 1:]
        unexplained = moved - of_classes @ np.linalg.lstsq(of_classes, moved, rcond=None)[0]
        return plain, aligned, np.square(unexplained).mean() - 1 / self._count - 1 / len(vectors)


class Ensemble:
    """`labels` count from 0 without a gap. Another classifier's calibrated logits may join in.

    `held_out` is its output for the labelled texts, each by probes that did not see that text.
    """

    def __init__(
        self,
        features: Features,
        labels: np.ndarray,
        groups: np.ndarray | None = None,
        other: np.ndarray | None = None,
    ) -> None:
        self._probes = [_Probe(vectors, labels, groups) for vectors in features]
        self.best_layer = int(np.argmin([probe.loss for probe in self._probes]))
        logits = np.stack([probe.held_out for probe in self._probes])
        # To begin with, the probes count alike, and the other classifier as much as all of them.
        members, prior = _joined(logits, other), np.full(len(logits), 1 / len(logits))
        prior = prior if other is None else np.r_[prior, 1] / 2
        [scale] = fit_mix(np.tensordot(prior, members, 1)[None], labels).weights
        self._mix = fit_mix(members, labels, scale * prior)
        self.held_out = EnsembleOutput(logits, logits, self._mix.logits(members))

    def read(self, features: Features, other: np.ndarray | None = None) -> EnsembleOutput:
        readings = (probe.read(x) for probe, x in zip(self._probes, features, strict=True))
        plain, aligned, squares = map(np.stack, zip(*readings, strict=True))
        return EnsembleOutput(
            plain,
            aligned,
            self._mix.logits(_joined(plain, other)),
            float(np.sqrt(max(0, squares.mean()))),
        )


def _joined(logits: np.ndarray, other: np.ndarray | None) -> np.ndarray:
    return logits if other is None else np.concatenate([logits, other[None]])
