"""F1 scores, and their bootstrap intervals over sentences."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from layershift.corpora.annotated.sentence import COREFERENT
from layershift.metrics.counts import f1, macro_f1, outcomes
from layershift.probing.examples import Examples

Row = dict[str, Any]

RESAMPLES = 1000
LEVEL = 0.95


def headline_metric(task: str) -> str:
    """Micro F1 says little where most pairs are negative, or where classes are skewed."""
    return {"coref": "positive_f1", "classify": "macro_f1"}.get(task, "micro_f1")


class Scorer:
    """Scores predictions [examples, labels] on one dataset.

    A label that training never saw cannot be predicted, so each of its targets is a false negative.
    """

    def __init__(self, examples: Examples, labels: Sequence[str], task: str) -> None:
        self.labels = [*labels, *sorted(set(examples.label_counts()) - set(labels))]
        self._gold = examples.indicator(self.labels)
        self._starts = [sentence[0] for sentence in examples.by_sentence()]
        # Each metric is the mean F1 over groups of labels: [..., labels, 3] to [..., groups, 3].
        self._metrics: dict[str, Callable[[np.ndarray], np.ndarray]] = {
            "micro_f1": lambda counts: counts.sum(axis=-2, keepdims=True),
            "macro_f1": lambda counts: counts,
        }
        if task == "coref":
            positive = [self.labels.index(COREFERENT)]
            self._metrics["positive_f1"] = lambda counts: counts[..., positive, :]
        self.headline = headline_metric(task)

    def headline_counts(self, predicted: np.ndarray) -> np.ndarray:
        """[sentences, groups, 3], which is all that the bootstrap needs."""
        return self._metrics[self.headline](self._counts(predicted))

    def score(self, predicted: np.ndarray) -> float:
        return float(macro_f1(self.headline_counts(predicted).sum(axis=0)))

    def accuracy(self, scores: np.ndarray) -> float:
        """How often the top label is right, whatever its score; or none is given and none due."""
        top = np.arange(len(scores)), scores.argmax(axis=1)
        top_is_right = self._gold[top] & (scores[top] > -np.inf)
        says_none = (scores <= 0).all(axis=1)
        return float(np.where(self._gold.any(axis=1), top_is_right, says_none).mean())

    def rows(self, scores: np.ndarray) -> Iterator[Row]:
        """All metrics, overall and per label. A label is predicted where its score is above 0."""
        counts = self._counts(scores > 0).sum(axis=0)
        for metric, group in self._metrics.items():
            yield {"metric": metric, "value": float(macro_f1(group(counts)))}
        yield {"metric": "accuracy", "value": self.accuracy(scores)}
        for label, of_label in zip(self.labels, counts, strict=True):
            true_positives, false_positives, false_negatives = of_label
            if of_label.any():
                yield {"label": label, "metric": "f1", "value": float(f1(of_label))}
            if true_positives + false_positives:
                yield {
                    "label": label,
                    "metric": "precision",
                    "value": true_positives / (true_positives + false_positives),
                }
            if true_positives + false_negatives:
                yield {
                    "label": label,
                    "metric": "recall",
                    "value": true_positives / (true_positives + false_negatives),
                }

    def _counts(self, predicted: np.ndarray) -> np.ndarray:
        """[sentences, labels, 3]: true positives, false positives and false negatives."""
        gold = self._gold
        predicted = np.pad(predicted, ((0, 0), (0, gold.shape[1] - predicted.shape[1])))
        return np.add.reduceat(outcomes(gold, predicted), self._starts, axis=0, dtype=np.int32)


def choices(scores: np.ndarray) -> np.ndarray:
    """Scores under which exactly the top label is predicted."""
    return np.where(np.arange(scores.shape[1]) == scores.argmax(axis=1)[:, None], 1.0, -1.0)


def intervals(counts: np.ndarray, seed: int) -> Iterator[Row]:
    """Each layer's mean score and its interval, from [layers, seeds, sentences, groups, 3].

    A layer is `tied` with the best if the interval of their difference, on the same resamples of
    sentences, reaches 0.
    """
    sentences = counts.shape[2]
    weights = np.random.default_rng(seed).multinomial(
        sentences, [1 / sentences] * sentences, RESAMPLES
    )
    resampled = macro_f1(np.tensordot(weights.astype(float), counts, axes=(1, 2))).mean(axis=2)
    values = macro_f1(counts.sum(axis=2)).mean(axis=1)
    top = np.flatnonzero(values == values.max())  # of equal layers, the middle one is the safest
    best, tail = int(top[len(top) // 2]), (1 - LEVEL) / 2
    low, high = np.quantile(resampled, [tail, 1 - tail], axis=0)
    tied = np.quantile(resampled[:, [best]] - resampled, tail, axis=0) <= 0
    for layer, value in enumerate(values):
        bounds = {"low": low[layer], "high": high[layer]}
        yield {"layer": layer, "value": value, **bounds, "best": layer == best, "tied": tied[layer]}
