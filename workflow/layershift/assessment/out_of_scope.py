"""Texts that fit no class: those that are far from every labelled text.

The labelled texts give the scale. A text's distance to the nearest text of another class is how far
it would be from all labelled texts if its own class were unknown.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from layershift.assessment.neighbours import distances, evenly_spaced

_SOFTNESS = 0.3  # of the score's step, in standard deviations of the distance to another class
_SMALL, _COMPACT = 0.05, 0.2
_MANY_CLASSES = 10  # a few broad classes take in new topics, however compact fine-tuning made them


class Remoteness(NamedTuple):
    """`share` of some texts are remote, beyond as many as their classes have among the labelled.

    `error` is that share's standard error, and `chances` spreads it over the texts. `compactness`
    is 0 if a labelled text's nearest neighbour is of another class, and 1 if each class is a point.
    """

    share: float
    error: float
    chances: np.ndarray
    compactness: float
    classes: int

    @property
    def clear_share(self) -> float:
        """The share, or 0 if it is small or could be sampling noise."""
        return self.share if self.share > max(_SMALL, 3 * self.error) else 0

    @property
    def is_telling(self) -> bool:
        """Whether a remote text can be taken to fit no class."""
        return self.compactness >= _COMPACT and self.classes >= _MANY_CLASSES

    @property
    def share_of_no_class(self) -> float:
        return self.clear_share if self.is_telling else np.nan


class Scope:
    """Scores texts by their distance from the labelled ones.

    `scores` are those of the labelled texts themselves, each without its own group.
    """

    def __init__(self, vectors: np.ndarray, labels: np.ndarray, groups: np.ndarray | None) -> None:
        groups = np.arange(len(labels)) if groups is None else groups
        chosen = evenly_spaced(len(labels))
        self._vectors, self._labels = vectors[chosen], labels
        to_any, to_others = np.empty((2, len(labels)))
        for rows, apart in distances(vectors, self._vectors):
            apart[groups[rows, None] == groups[chosen]] = 2  # the largest cosine distance
            to_any[rows] = apart.min(axis=1)
            to_others[rows] = np.where(labels[rows, None] == labels[chosen], 2, apart).min(axis=1)
        self._middle, self._width = np.median(to_others), _SOFTNESS * to_others.std() + 1e-6
        self._compactness = float(1 - (np.median(to_any) + 1e-6) / (self._middle + 1e-6))
        self.scores = self._score(to_any)

    def read(self, vectors: Any) -> np.ndarray:
        """From 0 to 1, and a half for a text that is as far away as the classes are apart."""
        nearest = [apart.min(axis=1) for _, apart in distances(vectors, self._vectors)]
        return self._score(np.concatenate(nearest).astype(float))

    def remoteness(self, scores: np.ndarray, shares: np.ndarray) -> Remoteness:
        """`shares` are the texts' class shares, since some classes are more scattered."""
        sums, counts = (np.bincount(self._labels, w, len(shares)) for w in (self.scores, None))
        usual = shares @ ((sums + self.scores.mean()) / (counts + 1))
        share = max(0, float(scores.mean() - usual))
        variance = scores.var() / len(scores) + self.scores.var() * (shares**2 / (counts + 1)).sum()
        chances = scores * share / (scores.mean() + 1e-12)
        return Remoteness(
            share,
            float(np.sqrt(variance)),
            chances,
            self._compactness,
            int(np.count_nonzero(counts)),
        )

    def _score(self, nearest: np.ndarray) -> np.ndarray:
        return expit((nearest - self._middle) / self._width)
