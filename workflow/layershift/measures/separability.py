"""How well a linear classifier tells two samples apart: the proxy A-distance."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

_FOLDS = 5


def a_distance(vectors: np.ndarray, n: int, groups: np.ndarray | None, seed: int) -> float:
    """Between the first n rows and the rest, by ridge regression on standardised features.

    The penalty is the number of features. A small one would overfit worst just where studies are
    run, with about as many texts as dimensions.
    """
    ridge = RidgeClassifier(alpha=vectors.shape[1], class_weight="balanced")
    scaled = (vectors / np.abs(vectors).max()).astype(np.float32)
    return _cross_validated(make_pipeline(StandardScaler(), ridge), scaled, n, groups, seed)


def bag_of_words_a_distance(
    texts: Sequence[str], n: int, groups: np.ndarray | None, seed: int
) -> float:
    """The same from TF-IDF counts of words and punctuation marks, with no language model."""
    counts = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]")
    classifier = make_pipeline(counts, RidgeClassifier(class_weight="balanced"))
    return _cross_validated(classifier, list(texts), n, groups, seed)


def _cross_validated(
    classifier: Any, features: Any, n: int, groups: np.ndarray | None, seed: int
) -> float:
    """2 × (1 − 2 × balanced error), with no document on both sides of a fold."""
    labels = np.arange(len(features)) >= n
    documents = np.arange(len(features)) if groups is None else groups
    rng, folds = np.random.default_rng(seed), np.empty(len(features), dtype=int)
    for side in (~labels, labels):
        distinct, member = np.unique(documents[side], return_inverse=True)
        folds[side] = rng.permutation(len(distinct))[member] % _FOLDS
    wrong = cross_val_predict(classifier, features, labels, cv=PredefinedSplit(folds)) != labels
    return float(2 * (1 - wrong[labels].mean() - wrong[~labels].mean()))
