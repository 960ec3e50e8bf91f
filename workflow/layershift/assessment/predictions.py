"""What a classifier said about some texts, whether it is a head, a probe or a log."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from layershift.assessment.tasks import SINGLE_LABEL, Task
from layershift.encoding.words import TaggedWords
from layershift.registry.estimators import Need

# Arrays of [texts, dimensions], such as a model's layers, the most abstract one last.
# They are read by slices, so a `store.Layer` will do for one.
Features = Sequence[Any] | np.ndarray

_BLOCK = 20_000  # texts


def blocks(vectors: Any) -> Iterator[np.ndarray]:
    """One of the `Features`, some rows at a time."""
    return (vectors[start : start + _BLOCK] for start in range(0, len(vectors), _BLOCK))


@dataclass(frozen=True, eq=False)
class Predictions:
    """A classifier gives `scores` (logits, [texts, classes]) or only `labels` (class numbers).

    With neither, a probe on the `features` stands in for it. Texts of one of the `groups` are held
    out together. `truth` marks the true classes of labelled texts, and each of the `opinions`
    guesses the probabilities of those marks. The `Assessor` fills in these two. If it
    `abstains`, its last class stands for answers that name no class, and is never the true one.
    A tagger gives `words` in place of scores.
    """

    features: Features = ()
    scores: np.ndarray | None = None
    labels: np.ndarray | None = None
    groups: np.ndarray | None = None
    task: Task = SINGLE_LABEL
    truth: np.ndarray | None = None
    opinions: Mapping[str, np.ndarray] = field(default_factory=dict)
    abstains: bool = False
    words: TaggedWords | None = None

    @property
    def offers(self) -> set[Need]:
        """What an estimator can rely on."""
        has: dict[Need, bool] = {
            "scores": self.scores is not None,
            "features": len(self.features) > 0,
        }
        return {*self.task.offers, *filter(has.get, has)}

    @functools.cached_property
    def predicted(self) -> np.ndarray:
        if self.labels is not None:
            return self.labels
        assert self.scores is not None
        return self.task.decide(self.scores)

    @functools.cached_property
    def probabilities(self) -> np.ndarray:
        assert self.scores is not None
        return self.task.probabilities(self.scores)

    @property
    def confidence(self) -> np.ndarray:
        """The highest probability of each text, or NaN if there are only labels."""
        if self.scores is None:
            return np.full(len(self.predicted), np.nan)
        return self.probabilities.max(axis=1)

    def with_opinions(self, **opinions: np.ndarray) -> Self:
        return replace(self, opinions={**self.opinions, **opinions})

    def take(self, rows: np.ndarray) -> Self:
        """The predictions of these texts only."""
        arrays = {name: getattr(self, name) for name in ("scores", "labels", "groups", "truth")}
        return replace(
            self,
            features=[vectors[rows] for vectors in self.features],
            words=self.words and self.words.take(rows),
            opinions={name: opinion[rows] for name, opinion in self.opinions.items()},
            **{name: array[rows] for name, array in arrays.items() if array is not None},
        )
