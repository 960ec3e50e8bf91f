"""A calibrated linear probe on each array of features, and their weighted sum."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from layershift.assessment.calibration import fit_mix
from layershift.assessment.predictions import Features, blocks
from layershift.assessment.ridge import Ridge, moments


class EnsembleOutput(NamedTuple):
    """What an ensemble makes of some texts.

    `best` holds the best probe's logits, [texts, classes], and `averaged` the mean of all probes'
    probabilities. `aligned` is that mean after standardising the vectors by the texts' own moments.
    `logits` are the weighted sum. `distance` is how far the mean vector has moved in directions
    that no class mean explains, in standard deviations per dimension.
    """

    best: np.ndarray
    averaged: np.ndarray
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

    def read(self, vectors: Any) -> tuple[np.ndarray, np.ndarray, float]:
        """The logits, the aligned logits, and the squared distance less that of sampling noise."""
        mean, deviation = moments(vectors)
        scores = (
            (self._ridge.standardise(x) @ self._weights, (x - mean) / deviation @ self._weights)
            for x in blocks(vectors)
        )
        plain, aligned = (
            self._mix.logits(np.concatenate(parts)[None]) for parts in zip(*scores, strict=True)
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
        self._probes = [_Probe(vectors[:], labels, groups) for vectors in features]
        self.best_layer = int(np.argmin([probe.loss for probe in self._probes]))
        logits = np.stack([probe.held_out for probe in self._probes])
        # To begin with, the probes count alike, and the other classifier as much as all of them.
        members, prior = logits, np.full(len(logits), 1 / len(logits))
        if other is not None:
            members, prior = np.concatenate([logits, other[None]]), np.r_[prior, 1] / 2
        [scale] = fit_mix(np.tensordot(prior, members, 1)[None], labels).weights
        self._mix = fit_mix(members, labels, scale * prior)
        averaged, best = softmax(logits, axis=2).mean(axis=0), logits[self.best_layer]
        self.held_out = EnsembleOutput(best, averaged, averaged, self._mix.logits(members))

    def read(self, features: Features, other: np.ndarray | None = None) -> EnsembleOutput:
        """One probe at a time, so that memory does not grow with their number."""
        count, (weights, bias, _), squares = len(self._probes), self._mix, 0.0
        averaged, aligned = np.zeros((2, len(features[0]), len(bias)))
        logits = bias if other is None else bias + weights[-1] * other
        for number, (probe, vectors) in enumerate(zip(self._probes, features, strict=True)):
            plain, standardised, square = probe.read(vectors)
            if number == self.best_layer:
                best = plain
            averaged += softmax(plain, axis=1) / count
            aligned += softmax(standardised, axis=1) / count
            logits, squares = logits + weights[number] * plain, squares + square / count
        return EnsembleOutput(best, averaged, aligned, logits, float(np.sqrt(max(0, squares))))
