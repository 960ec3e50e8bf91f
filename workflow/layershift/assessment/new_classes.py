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
from layershift.assessment.predictions import Features, Predictions
from layershift.assessment.with_labels import WithLabels
from layershift.measures import terms
from layershift.measures.geometry import directions, upper_layers
from layershift.segmentation import shortened

NONE = -1
_MOST_OLD, _MOST_NEW = 10_000, 6000  # distinct texts that are clustered
_FEWEST_TEXTS, _ENOUGH_TEXTS = 5, 30  # of a candidate. Between these, half a typical class's
_EXAMPLES = 3
# Quantiles of a labelled text's similarity to its own class: under the first a text is clustered,
# and under the others it is outside a class or a candidate.
_ATYPICAL, _OUTSIDE = 0.3, (0.02, 0.1)
_LOOSE = 0.1  # quantile of the classes' mean similarity, at which clusters stop merging
_LEVELS = (0.1, 0.01, 0.01, 0.01, 0.003)  # of the test against the labelled texts, by round
_SAME_CLASS = 0.6  # of the distance between classes, within which two clusters are one
_TIGHT = 0.75  # of the mean similarity within a typical class
_NOVEL, _CLEARLY_NOVEL = 1.0, 1.3
_WHOLE = 2 / 3  # of a typical class's size. A wording of a known class is only a part of one


class _Cluster(NamedTuple):
    """`novelty` is 1 for a cluster that is as far from the next class as classes usually are.

    It is higher by up to a half if the classes near it have not lost the texts that it has. A
    known class in new words leaves such a gap.
    """

    centre: np.ndarray
    tightness: float
    novelty: float
    is_whole: bool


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
        self._spread = 1 - np.quantile(self._within, _LOOSE)
        self._floors = np.quantile(self._to_own, _OUTSIDE)

    def candidates(self, domain: WithLabels, texts: Sequence[str]) -> np.ndarray:
        """Each text's candidate, numbered from the largest on, or `NONE`."""
        rows = _distinct(texts, _MOST_NEW)
        found = self._novel(domain, rows) if _is_telling(domain) else []
        is_left = (domain.corrected >= len(domain.found.shares)) & ~np.any(found, axis=0)
        found += self._taught(domain.found.new.features, rows[is_left[rows]], is_left)
        found.sort(key=lambda members: -members.sum())
        return np.select(found, range(len(found)), NONE) if found else np.full(len(texts), NONE)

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

    def _novel(self, domain: WithLabels, rows: np.ndarray) -> list[np.ndarray]:
        """The members of each cluster that is unlike the known classes, unless labels object.

        New wordings give a few such clusters. So there must be one that is beyond all doubt.
        """
        features, known = domain.found.new.features, len(domain.found.shares)
        clusters = [
            c for c in self._clusters(self._project(features, rows)) if c.tightness >= _TIGHT
        ]
        if not any(cluster.novelty > _CLEARLY_NOVEL and cluster.is_whole for cluster in clusters):
            return []
        nearest = self._assigned(features, [*self._centres, *(each.centre for each in clusters)])
        found = []
        for number, cluster in enumerate(clusters, len(self._centres)):
            labels = domain.labels[(nearest == number) & (domain.labels != UNLABELLED)]
            if cluster.novelty > _NOVEL and 2 * (labels < known).sum() <= len(labels):
                found.append(nearest == number)
        return found

    def _taught(
        self, features: Features, rows: np.ndarray, is_left: np.ndarray
    ) -> list[np.ndarray]:
        """The members of each cluster among texts that fit no class by what the labels teach."""
        if len(rows) < _FEWEST_TEXTS:
            return []
        groups = _linked(points := self._project(features, rows), self._spread)
        blocks, columns = self._project.in_blocks(features), _centres_of(points, groups).T
        nearest = np.concatenate([(own @ columns).argmax(axis=1) for _, own in blocks])
        return [
            members
            for number, group in enumerate(groups)
            if len(group) >= _FEWEST_TEXTS and self._tightness(points[group]) >= _TIGHT
            if (members := is_left & (nearest == number)).sum() >= _FEWEST_TEXTS
        ]

    def _tightness(self, points: np.ndarray) -> float:
        return _mean_similarity(points.sum(axis=0), len(points)) / max(
            1e-6, np.median(self._within)
        )

    def _assigned(self, features: Features, centres: Sequence[np.ndarray]) -> np.ndarray:
        blocks, columns = self._project.in_blocks(features), np.transpose(centres)
        return np.concatenate([self._nearest(points @ columns) for _, points in blocks])

    def _clusters(self, points: np.ndarray) -> list[_Cluster]:
        """Clusters of the atypical texts, refined as in k-means beside the fixed classes."""
        to_classes, known = points @ self._centres.T, len(self._centres)
        pool = np.flatnonzero(to_classes.max(axis=1) < np.quantile(self._to_own, _ATYPICAL))
        if len(pool) < _FEWEST_TEXTS:
            return []
        linked = _linked(points[pool], self._spread)
        groups = [pool[rows] for rows in linked if len(rows) >= _FEWEST_TEXTS - 1]
        expected = self._sizes / self._sizes.sum() * len(points)
        fewest = np.linspace(
            _FEWEST_TEXTS,
            np.clip(np.median(expected) / 2, _FEWEST_TEXTS, _ENOUGH_TEXTS),
            len(_LEVELS),
        )
        for level, size in zip(_LEVELS, fewest, strict=True):
            merged = _linked(_centres_of(points, groups), _SAME_CLASS * self._apart)
            groups = [np.concatenate([groups[n] for n in numbers]) for numbers in merged]
            centres = np.r_[self._centres, _centres_of(points, groups)]
            nearest, of_old = self._nearest(points @ centres.T), self._points @ centres.T
            of_old[np.arange(len(of_old)), self._labels] = self._to_own
            new, old = (
                np.bincount(side + 1, minlength=len(centres) + 1)[1:]
                for side in (nearest, self._nearest(of_old))
            )
            p_values = hypergeom.sf(new - 1, len(points) + len(of_old), new + old, len(points))
            passing = np.flatnonzero((new >= size) & (p_values < level))
            groups = [np.flatnonzero(nearest == n) for n in passing[passing >= known]]
        # A new class thins all others alike, which is no loss to any one of them.
        lost = (expected * new[:known].sum() / len(points) - new[:known]).clip(0)
        clusters = []
        for rows, centre in zip(groups, _centres_of(points, groups), strict=True):
            homes = np.bincount(to_classes[rows].argmax(axis=1), minlength=known)
            surplus = 1 - np.minimum(homes, lost).sum() / len(rows)
            apart = (1 - (self._centres @ centre).max()) / self._apart
            is_whole = len(rows) >= min(_ENOUGH_TEXTS, _WHOLE * np.median(expected))
            tightness = self._tightness(points[rows])
            clusters.append(_Cluster(centre, tightness, apart + surplus / 2, is_whole))
        return clusters

    def _nearest(self, similarities: np.ndarray) -> np.ndarray:
        """A candidate asks more of its texts, or stray texts of no class would blur it."""
        nearest = similarities.argmax(axis=1)
        floors = np.where(nearest < len(self._centres), *self._floors)
        return np.where(similarities.max(axis=1) < floors, NONE, nearest)


def _is_telling(domain: WithLabels) -> bool:
    remoteness = domain.found.posterior.remoteness
    return bool(remoteness and remoteness.is_telling)


def _linked(points: np.ndarray, distance: float) -> list[np.ndarray]:
    """The rows of each cluster, by average linkage up to this cosine distance."""
    if len(points) < 2:
        return [np.array([row]) for row in range(len(points))]
    tree = linkage(squareform((1 - points @ points.T).clip(0), checks=False), "average")
    flat = fcluster(tree, distance, "distance")
    return [np.flatnonzero(flat == number) for number in np.unique(flat)]


def _centres_of(points: np.ndarray, groups: Sequence[np.ndarray]) -> np.ndarray:
    sums = np.array([points[rows].sum(axis=0) for rows in groups], dtype=points.dtype)
    return directions(sums.reshape(len(groups), points.shape[1]))


def _mean_similarity(sums: np.ndarray, sizes: Any) -> Any:
    """Between two members of each group, from the sums of their unit vectors."""
    return (np.square(sums).sum(axis=-1) - sizes) / np.maximum(sizes * (sizes - 1), 1)


def _distinct(texts: Sequence[str], most: int) -> np.ndarray:
    rows = np.flatnonzero(~pd.Series(texts).duplicated())
    return rows[evenly_spaced(len(rows), most)]
