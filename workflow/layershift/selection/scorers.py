"""The scorers. A new one is a function that fits a rule, and a line here and in `SCORERS`."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from layershift.selection.ngrams import BigramModel, tokens, word_ids

Features = Any  # an array or a sparse matrix with a row per text
Reader = Callable[[Sequence[str]], Features]
Rule = Callable[[Features], np.ndarray]

_WEIGHT_RANGE = (0.1, 10.0)


class Scorer(NamedTuple):
    """`fit` takes the features of the target and of a sample of the pool.

    Without `read`, the features are a layer's vectors. `sign` is 1 if the best score is the
    highest, and -1 if it is the lowest.
    """

    read: Reader | None
    fit: Callable[[Features, Features], Rule]
    sign: int


def perplexity(target: Features, pool: Features) -> Rule:
    model = BigramModel(target)
    return lambda texts: np.exp(model.cross_entropy(texts))


def moore_lewis(target: Features, pool: Features) -> Rule:
    """The general model gets as many texts as the target's, so that both know as many words."""
    in_domain, general = BigramModel(target), BigramModel(pool[: len(target)])
    return lambda texts: in_domain.cross_entropy(texts) - general.cross_entropy(texts)


def word_classifier(target: Features, pool: Features) -> Rule:
    regression = LogisticRegression(class_weight="balanced", solver="liblinear", random_state=0)
    model = make_pipeline(TfidfTransformer(sublinear_tf=True), regression)
    return _log_odds(model, sparse.vstack([target, pool]), target.shape[0])


def closeness(target: Features, pool: Features) -> Rule:
    """The cosine to the target's mean, seen from the pool's, since all share a large offset."""
    origin = pool.mean(axis=0)
    direction = _unit(target.mean(axis=0) - origin)
    return lambda vectors: _unit(vectors - origin) @ direction


def vector_classifier(target: Features, pool: Features) -> Rule:
    regression = LogisticRegression(C=1 / target.shape[1], class_weight="balanced", max_iter=1000)
    return _log_odds(
        make_pipeline(StandardScaler(), regression), np.vstack([target, pool]), len(target)
    )


def by_chance(target: Features, pool: Features) -> Rule:
    return lambda hashes: hashes / 2.0**64


def weight(log_odds: float) -> float:
    """p / (1 − p), clipped."""
    return float(np.clip(np.exp(min(log_odds, 100)), *_WEIGHT_RANGE))


def _log_odds(model: Any, features: Features, targets: int) -> Rule:
    return model.fit(features, np.arange(features.shape[0]) < targets).decision_function


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-12)


def _words_and_pairs(text: str) -> list[str]:
    words = tokens(text)
    return words + [f"{a} {b}" for a, b in zip(words, words[1:], strict=False)]  # noqa: RUF007


word_counts: Reader = HashingVectorizer(
    analyzer=_words_and_pairs, n_features=2**18, alternate_sign=False, norm=None
).transform


def hashes(texts: Sequence[str], seed: int) -> np.ndarray:
    """What draws samples, parts folds and breaks ties, so that a pool's order changes nothing."""
    digests = (hashlib.blake2b(f"{seed}\0{t}".encode(), digest_size=8).digest() for t in texts)
    return np.frombuffer(b"".join(digests), dtype=">u8").astype(np.uint64)


def scorers(seed: int) -> dict[str, Scorer]:
    return {
        "perplexity": Scorer(word_ids, perplexity, -1),
        "moore_lewis": Scorer(word_ids, moore_lewis, -1),
        "classifier": Scorer(word_counts, word_classifier, 1),
        "embedding": Scorer(None, closeness, 1),
        "embedding_classifier": Scorer(None, vector_classifier, 1),
        "random": Scorer(lambda texts: hashes(texts, ~seed), by_chance, 1),
    }


class CrossFitted:
    """Two rules, each fitted on half of the pool's sample. Neither scores a text of its half."""

    def __init__(self, scorer: Scorer, target: Features, pool: Features, keys: np.ndarray) -> None:
        order = np.argsort(keys)
        # A pool of a few texts may have none in one half. Both rules then see all of it.
        halves = [order[keys[order] % 2 != half] for half in (0, 1)]
        self._rules = [scorer.fit(target, pool[rows if len(rows) else order]) for rows in halves]

    def __call__(self, features: Features, keys: np.ndarray) -> np.ndarray:
        scores = np.empty(len(keys))
        for half, rule in enumerate(self._rules):
            if len(rows := np.flatnonzero(keys % 2 == half)):
                scores[rows] = rule(features[rows])
        return scores
