"""How well a linear classifier tells two samples apart: the proxy A-distance."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from layershift.measures.documents import pair_groups
from layershift.measures.domain import DomainData, Row
from layershift.measures.few_texts import FEW_TEXTS, ridge_predictions
from layershift.segmentation import terms

Scaling = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of all rows, by the training rows

_FOLDS = 5
_TWIN_TOLERANCE = 1e-8


def a_distance(vectors: np.ndarray, n: int, groups: np.ndarray | None, seed: int) -> float:
    """Between the first n rows and the rest, by ridge regression on standardised features.

    The penalty is the number of features. A small one would overfit worst just where studies are
    run, with about as many texts as dimensions.
    """
    gap = vectors[:n].mean(axis=0) - vectors[n:].mean(axis=0)
    if gap[np.abs(gap).argmax()] < 0:
        vectors, n, groups = _swapped(vectors, n, groups)
    scaled = vectors / np.abs(vectors).max()
    # One text embedded in two batches differs by rounding, so rows are twins when they are close.
    norms = np.vecdot(scaled, scaled)
    squared = norms[:n, None] + norms[n:] - 2 * scaled[:n] @ scaled[n:].T
    folds = _folds(squared <= _TWIN_TOLERANCE * squared.mean(), groups, seed)
    features, penalty = scaled.astype(np.float32), vectors.shape[1]
    if len(vectors) <= FEW_TEXTS:
        return _of_few(_standardised, features.astype(float), penalty, n, folds)
    classifier = make_pipeline(StandardScaler(), RidgeClassifier(penalty, class_weight="balanced"))
    return _cross_validated(classifier, features, n, folds)


def bag_of_words_a_distance(
    texts: Sequence[str], n: int, groups: np.ndarray | None, seed: int
) -> float:
    """The same from TF-IDF counts of words and punctuation marks, with no language model."""
    if list(texts[:n]) > list(texts[n:]):
        texts, n, groups = _swapped(np.array(texts, dtype=object), n, groups)
    codes = np.unique(np.array(texts, dtype=object), return_inverse=True)[1]
    folds = _folds(codes[:n, None] == codes[n:], groups, seed)
    if len(texts) <= FEW_TEXTS:
        counts = CountVectorizer(tokenizer=terms, token_pattern=None).fit_transform(texts)
        return _of_few(_tf_idf, counts.toarray(), 1, n, folds)
    weighted = TfidfVectorizer(tokenizer=terms, token_pattern=None)
    classifier = make_pipeline(weighted, RidgeClassifier(class_weight="balanced"))
    return _cross_validated(classifier, list(texts), n, folds)


def bag_of_words_rows(x: DomainData, y: DomainData, seed: int) -> Iterator[Row]:
    """For each split, with the share of y's texts that x has too."""
    texts, known = [np.array(side.texts, dtype=object) for side in (x, y)], set(x.texts)
    for split, (a, b) in enumerate(zip(x.splits, y.splits, strict=True)):
        first, second = texts[0][a.rows], texts[1][b.rows]
        groups = pair_groups(a.groups, b.groups)
        value = bag_of_words_a_distance([*first, *second], len(first), groups, seed + split)
        yield {"split": split, "a_distance": value, "shared": np.mean([t in known for t in second])}


def _swapped(rows: Any, n: int, groups: np.ndarray | None) -> tuple[Any, int, np.ndarray | None]:
    """The folds depend on which sample comes first. So their content decides, not the caller."""
    return np.roll(rows, -n, axis=0), len(rows) - n, None if groups is None else np.roll(groups, -n)


def _folds(twins: np.ndarray, groups: np.ndarray | None, seed: int) -> np.ndarray:
    """Each row's fold. A document stays in one, and so does a text that both samples hold.

    `twins` [n, m] marks those texts. Trained on one copy, a classifier gets the other wrong.
    """
    n, m = twins.shape
    documents = np.arange(n + m) if groups is None else groups
    rng, folds = np.random.default_rng(seed), np.empty(n + m, dtype=int)
    for side in (slice(0, n), slice(n, None)):
        distinct, member = np.unique(documents[side], return_inverse=True)
        folds[side] = rng.permutation(len(distinct))[member] % _FOLDS
    if not twins.any():
        return folds
    partner = maximum_bipartite_matching(csr_array(twins), perm_type="row")
    moved = np.where(partner >= 0, folds[partner], folds[n:])
    if len(set(moved)) > 1:  # else that fold's classifier would see one domain only
        folds[n:] = moved
    return folds


def _cross_validated(classifier: Any, features: Any, n: int, folds: np.ndarray) -> float:
    labels = np.arange(len(features)) >= n
    return _distance(cross_val_predict(classifier, features, labels, cv=PredefinedSplit(folds)), n)


def _of_few(scale: Scaling, rows: np.ndarray, penalty: float, n: int, folds: np.ndarray) -> float:
    labels, predicted = np.arange(len(rows)) >= n, np.empty(len(rows), bool)
    for is_test in folds == np.unique(folds)[:, None]:
        scaled = scale(rows, rows[~is_test])
        train, test = scaled[~is_test], scaled[is_test]
        predicted[is_test] = ridge_predictions(train, labels[~is_test], test, penalty)
    return _distance(predicted, n)


def _standardised(rows: np.ndarray, train: np.ndarray) -> np.ndarray:
    return rows / np.where(np.ptp(train, axis=0) > 0, train.std(axis=0), 1)


def _tf_idf(counts: np.ndarray, train: np.ndarray) -> np.ndarray:
    texts_with = np.count_nonzero(train, axis=0)
    weighted = counts * (texts_with > 0) * (1 + np.log((1 + len(train)) / (1 + texts_with)))
    return weighted / np.linalg.norm(weighted, axis=1, keepdims=True).clip(min=1e-12)


def _distance(is_second: np.ndarray, n: int) -> float:
    """2 × (1 − 2 × balanced error), where the first n rows are of the first sample."""
    return float(2 * (1 - (~is_second[n:]).mean() - is_second[:n].mean()))
