"""Class probabilities that are adapted to a new domain, from logits that were fitted on another.

New class shares move the logits, and so does a new domain. The two can be told apart where the new
logits form clusters. A Gaussian mixture finds those, but it has about as many parameters as the
square of the number of classes. With too few texts for it, only the shares are adapted (Saerens et
al. 2002). Neither method forces the texts into any shares.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

_ROUNDS = 20
_FAR = 0.25
_SHARE_PRIOR = 0.05  # of the old shares in the Gaussian mixture, as a share of the new texts
_RIDGE = 0.05  # of the mean variance, added to the covariance


def shift_at(distance: float) -> float:
    """0 for another sample of the labelled domain, and 1 for any clearly different domain."""
    return min(1, distance / _FAR)


class Logits(NamedTuple):
    """Both are [texts, classes]. In `smoothed`, each text's neighbours have a say.

    `distance` is how far the texts are from the labelled ones, as the ensemble measures it.
    """

    plain: np.ndarray
    smoothed: np.ndarray
    distance: float

    @property
    def shift(self) -> float:
        return shift_at(self.distance)

    def of(self, rows: np.ndarray) -> "Logits":
        return Logits(self.plain[rows], self.smoothed[rows], self.distance)


class Mixture:
    """The labelled texts' class shares, means and covariance. `labels` count from 0, gapless."""

    def __init__(self, labelled: Logits, labels: np.ndarray) -> None:
        logits, counts = _centred(labelled.smoothed), np.bincount(labels)
        identity, self._shares = np.eye(len(counts)), counts / len(labels)
        self._means = identity[labels].T @ logits / counts[:, None]
        self._count, residuals = len(labels), logits - self._means[labels]
        covariance = residuals.T @ residuals / len(labels)
        self._covariance = covariance + (_RIDGE * np.diag(covariance).mean() + 1e-6) * identity

    def by_shares(self, new: Logits, reach: float) -> np.ndarray:
        """Expectation maximisation of the class shares alone.

        The old shares count as much as all the new texts if the change is no more than noise. They
        also do at the distance `reach`, since a new domain misleads the method.
        """
        first, ratios = softmax(new.plain, axis=1), np.ones(len(self._shares))
        prior = len(first) * ((new.distance / reach) ** 2 + self._noise(new))
        for _ in range(_ROUNDS):
            ratios = self._new_shares(ratios * (1 / (first @ ratios) @ first), prior) / self._shares
        return first * ratios / (first @ ratios)[:, None]

    def by_clusters(self, new: Logits) -> np.ndarray:
        """Expectation maximisation of the shares, the class means and their common covariance.

        Each mean of the labelled texts counts as 1 / distance² texts.
        """
        logits = _centred(new.smoothed)
        probabilities, squares = softmax(logits, axis=1), logits.T @ logits
        mean_prior = 1 / (new.distance**2 + 1e-4)
        share_prior = len(logits) * (_SHARE_PRIOR + self._noise(new))
        covariance_prior = mean_prior + len(self._shares)
        for _ in range(_ROUNDS):
            sizes, sums = probabilities.sum(axis=0), probabilities.T @ logits
            means = (sums + mean_prior * self._means) / (sizes + mean_prior)[:, None]
            scatter = squares - sums.T @ means - means.T @ sums + (means.T * sizes) @ means
            scatter += covariance_prior * self._covariance
            slopes = np.linalg.solve(scatter / (len(logits) + covariance_prior), means.T)
            bias = np.log(self._new_shares(sizes, share_prior)) - np.diag(means @ slopes) / 2
            probabilities = softmax(logits @ slopes + bias, axis=1)
        return probabilities

    def _noise(self, new: Logits) -> float:
        """Sampling noise over the change in the mean probabilities, both squared."""
        probabilities = softmax(new.plain, axis=1)
        noise = probabilities.var(axis=0).sum() * (1 / len(probabilities) + 1 / self._count)
        return noise / (np.square(probabilities.mean(axis=0) - self._shares).sum() + 1e-12)

    def _new_shares(self, sizes: np.ndarray, prior: float) -> np.ndarray:
        """The labelled texts' shares count as one text for each class, plus `prior` texts."""
        sizes = sizes + (prior + len(sizes)) * self._shares
        return sizes / sizes.sum()


def _centred(logits: np.ndarray) -> np.ndarray:
    return logits - logits.mean(axis=1, keepdims=True)
