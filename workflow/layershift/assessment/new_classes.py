"""Groups of new texts that could be classes which the classifier lacks.

The labelled classes say what a class looks like: how close its texts are to each other, and how far
it is from the next class. A candidate looks like that, and holds hardly any labelled text.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.stats import hypergeom

from layershift.assessment.labels import UNLABELLED
from layershift.assessment.neighbours import Projection, evenly_spaced
from layershift.assessment.predictions import Predictions
from layershift.assessment.with_labels import WithLabels
from layershift.measures import terms
from layershift.measures.geometry import directions, upper_layers
from layershift.segmentation import shortened

NONE = -1
_MOST_OLD, _MOST_NEW = 10_000, 6000  # distinct texts that are clustered
_FEWEST_TEXTS, _EXAMPLES = 5, 3
_ATYPICAL, _OUTSIDE = 0.3, 0.02  # quantiles of a labelled text's similarity to its own class
_LOOSE = 0.1  # quantile of the classes' mean similarity, at which clusters stop merging
_LEVELS = (0.1, 0.01, 0.01, 0.01, 0.003)  # of the test against the labelled texts, by round
_TIGHT, _APART = 0.8, 0.9  # as shares of what a typical class has


class _Cluster(NamedTuple):
    """`novelty` is 1 for a cluster that is as far from the next class as classes usually are.

    It is higher by up to a half if the classes near it have not lost the texts that it has. A
    known class in new words leaves such a gap.
    """

    centre: np.ndarray
    tightness: float
    novelty: float


def may_lack_a_class(domain: WithLabels) -> bool:
    """With a few broad classes, any new topic would pass for a class, unless labels show one."""
    has_further = len(domain.classes) > len(domain.found.shares)
    return len(domain.found.new.features) > 0 and (has_further or _is_telling(domain))


class KnownClasses:
    """The shape of the labelled classes, against which new texts are clustered."""

    def __init__(self, labelled: Predictions, texts: Sequence[str]) -> None:
        assert labelled.truth is not None
        rows = _distinct(texts, _MOST_OLD)
        self._project = Projection(labelled.features, upper_layers(range(len(labelled.features))))
        self._points = self._project(labelled.features, rows)
        self._labels = np.unique(labelled.truth[rows].argmax(axis=1), return_inverse=True)[1]
        self._sizes = np.bincount(self._labels)
        sums = np.eye(len(self._sizes), dtype=np.float32)[self._labels].T @ self._points
        self._centres = directions(sums)
        self._to_own = np.vecdot(self._points, directions(sums[self._labels] - self._points))
        self._within = _mean_similarity(sums, self._sizes)[self._sizes >= min(3, self._sizes.max())]
        between = self._centres @ self._centres.T - 2 * np.eye(len(self._centres))
        self._apart = np.median(1 - between.max(axis=1)) + 1e-6
        self._floor = np.quantile(self._to_own, _OUTSIDE)

    def candidates(self, domain: WithLabels, texts: Sequence[str]) -> np.ndarray:
        """Each text's candidate, numbered from the largest on, or `NONE`."""
        found, known = domain.found, len(domain.found.shares)
        is_telling, fits_none = _is_telling(domain), domain.corrected >= known
        clusters = self._clusters(self._project(found.new.features, _distinct(texts, _MOST_NEW)))
        centres = np.array([*self._centres, *(cluster.centre for cluster in clusters)])
        blocks = self._project.in_blocks(found.new.features)
        nearest = np.concatenate([self._nearest(points @ centres.T) for _, points in blocks])
        kept = []
        for number, cluster in enumerate(clusters, len(self._centres)):
            members = nearest == number
            labels = domain.labels[members & (domain.labels != UNLABELLED)]
            is_novel = cluster.novelty > _APART and 2 * (labels < known).sum() <= len(labels)
            is_taught = 2 * fits_none[members].sum() > members.sum()
            if cluster.tightness >= _TIGHT and (is_taught or (is_telling and is_novel)):
                kept.append(members)
        kept.sort(key=lambda members: -members.sum())
        return np.select(kept, range(len(kept)), NONE) if kept else np.full(len(texts), NONE)

    def described(
        self, domain: WithLabels, texts: Sequence[str], of_text: np.ndarray
    ) -> Iterator[dict[str, Any]]:
        """Rows of `new_classes`, from the result of `candidates`."""
        if (of_text == NONE).all():
            return
        rows = _distinct(texts, _MOST_NEW)
        vocabulary, [bag] = terms.bags_of_terms([[texts[row] for row in rows]])
        marking = terms.of_topics(bag, vocabulary, of_text[rows])
        for number, words in zip(np.unique(of_text[rows]), marking, strict=True):
            if number != NONE:
                members = rows[of_text[rows] == number]
                points = self._project(domain.found.new.features, members)
                typical = members[np.argsort(-points @ points.sum(axis=0))[:_EXAMPLES]]
                predicted = np.bincount(domain.found.new.predicted[members]).argmax()
                yield {
                    "cluster": number + 1,
                    "share": (of_text == number).mean(),
                    "terms": ", ".join(words),
                    "examples": "\n".join(" ".join(shortened(texts[n]).split()) for n in typical),
                    "texts": (of_text == number).sum(),
                    "predicted": domain.classes[predicted],
                }

    def _clusters(self, points: np.ndarray) -> list[_Cluster]:
        """Average linkage of the atypical texts, refined as in k-means beside the fixed classes."""
        to_classes, known = points @ self._centres.T, len(self._centres)
        pool = np.flatnonzero(to_classes.max(axis=1) < np.quantile(self._to_own, _ATYPICAL))
        if len(pool) < _FEWEST_TEXTS or np.median(self._within) <= 0:
            return []
        tree = linkage(
            squareform((1 - points[pool] @ points[pool].T).clip(0), checks=False), "average"
        )
        flat = fcluster(tree, 1 - np.quantile(self._within, _LOOSE), "distance")
        groups = [pool[flat == n] for n in np.flatnonzero(np.bincount(flat) >= _FEWEST_TEXTS - 1)]
        for level in _LEVELS:
            centres = np.r_[self._centres, _centres_of(points, groups)]
            nearest, of_old = self._nearest(points @ centres.T), self._points @ centres.T
            of_old[np.arange(len(of_old)), self._labels] = self._to_own
            new, old = (
                np.bincount(side + 1, minlength=len(centres) + 1)[1:]
                for side in (nearest, self._nearest(of_old))
            )
            p_values = hypergeom.sf(new - 1, len(points) + len(of_old), new + old, len(points))
            passing = np.flatnonzero((new >= _FEWEST_TEXTS) & (p_values < level))
            groups = [np.flatnonzero(nearest == n) for n in passing[passing >= known]]
        lost = (self._sizes / self._sizes.sum() * len(points) - new[:known]).clip(0)
        clusters = []
        for rows, centre in zip(groups, _centres_of(points, groups), strict=True):
            homes = np.bincount(to_classes[rows].argmax(axis=1), minlength=known)
            surplus = 1 - np.minimum(homes, lost).sum() / len(rows)
            within = _mean_similarity(points[rows].sum(axis=0), len(rows))
            apart = (1 - (self._centres @ centre).max()) / self._apart
            clusters.append(_Cluster(centre, within / np.median(self._within), apart + surplus / 2))
        return clusters

    def _nearest(self, similarities: np.ndarray) -> np.ndarray:
        return np.where(similarities.max(axis=1) < self._floor, NONE, similarities.argmax(axis=1))


def _is_telling(domain: WithLabels) -> bool:
    remoteness = domain.found.posterior.remoteness
    return bool(remoteness and remoteness.is_telling)


def _centres_of(points: np.ndarray, groups: Sequence[np.ndarray]) -> np.ndarray:
    sums = np.array([points[rows].sum(axis=0) for rows in groups], dtype=points.dtype)
    return directions(sums.reshape(len(groups), points.shape[1]))


def _mean_similarity(sums: np.ndarray, sizes: Any) -> Any:
    """Between two members of each group, from the sums of their unit vectors."""
    return (np.square(sums).sum(axis=-1) - sizes) / np.maximum(sizes * (sizes - 1), 1)


def _distinct(texts: Sequence[str], most: int) -> np.ndarray:
    rows = np.flatnonzero(~pd.Series(texts).duplicated())
    return rows[evenly_spaced(len(rows), most)]
