"""How two samples of texts differ in their terms and on the surface, with no model."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from layershift.measures import attribution, surface, terms
from layershift.measures.counts import LEVEL
from layershift.measures.domain import Row

_TERMS_STORED, _TERMS_AS_FEATURES = 100, 30  # of each side
# Stripping punctuation changes a few words too. Below this accuracy, they count as the same.
_SAME_WORDS = 0.65
_FEWEST_TEXTS = 50  # of each side. With fewer, unrelated corpora can stay below it
_WIDESPREAD = 0.25  # the separation of a feature that has changed in much of the text


class TextFeatures(NamedTuple):
    """What is the same in all of a domain's comparisons. All domains share the `vocabulary`."""

    texts: Sequence[str]
    surface: pd.DataFrame
    bag: terms.Bag
    vocabulary: np.ndarray

    def take(self, rows: np.ndarray) -> "TextFeatures":
        bag = terms.Bag(self.bag.has[rows], self.bag.sizes[rows])
        texts = [self.texts[row] for row in rows]
        return TextFeatures(texts, self.surface.iloc[rows], bag, self.vocabulary)


def text_features(texts: Mapping[str, Sequence[str]], tokenizer: Any) -> dict[str, TextFeatures]:
    vocabulary, bags = terms.bags_of_terms(list(texts.values()))
    return {
        name: TextFeatures(sample, surface.surface_features(sample, tokenizer), bag, vocabulary)
        for (name, sample), bag in zip(texts.items(), bags, strict=True)
    }


class TextDifferences:
    """`factors` are what a layer's shift may follow. `nuisance` is formatting that is no topic."""

    def __init__(self, x: TextFeatures, y: TextFeatures) -> None:
        self.texts, n = [*x.texts, *y.texts], len(x.texts)
        has = sparse.vstack([x.bag.has, y.bag.has], format="csr")
        common = np.flatnonzero(has.getnnz(axis=0) >= terms.FEWEST_TEXTS)
        self._bag = terms.Bag(has[:, common], np.concatenate([x.bag.sizes, y.bag.sizes]))
        self._vocabulary = x.vocabulary[common]
        self._terms = terms.marking_terms(self._bag, n)
        self._surface = surface.differences(x.surface, y.surface)
        values = surface.scaled(pd.concat([x.surface, y.surface]))
        self._accuracies = {
            "word_accuracy": attribution.accuracy_of_counts(self._by_letters(), n),
            "surface_accuracy": attribution.accuracy(values.to_numpy(), n),
            "formatting_accuracy": attribution.accuracy(values[surface.FORMATTING].to_numpy(), n),
        }
        is_enough = min(n, len(y.texts)) >= _FEWEST_TEXTS
        self._has_same_words = is_enough and self._accuracies["word_accuracy"] < _SAME_WORDS
        changed = self._surface[self._surface["p_adjusted"] <= LEVEL]
        self._changed = changed["separation"].abs().sort_values(ascending=False, kind="stable")
        widespread = self._changed.index[self._changed > _WIDESPREAD].intersection(
            surface.FORMATTING
        )
        # Where the words differ too, formatting that goes with the domain may be all but idle.
        is_cause = self._has_same_words and len(widespread) > 0
        self.nuisance = values[widespread].to_numpy() if is_cause else None
        strongest = self._bag.has[:, _at_each_end(self._terms, _TERMS_AS_FEATURES).index]
        self.factors = {
            "surface": attribution.Factor(values.to_numpy(), stands_for_domain=is_cause),
            "terms": attribution.Factor(strongest.toarray()),
        }

    def rows(self, has_changed_topics: bool, show_terms: bool) -> Iterator[tuple[str, Row]]:
        """Each with the name of its table."""
        for name, row in self._surface.to_dict("index").items():
            yield "surface", {"feature": name} | row
        stored = _at_each_end(self._terms, _TERMS_STORED if show_terms else 0)
        for index, row in stored.to_dict("index").items():
            yield "terms", {"term": self._vocabulary[index]} | row
        summary = {
            "terms": len(self._terms),
            "least_q_value": self._terms["q_value"].min(),
            "formatting_artefact": self._is_formatting_alone() and not has_changed_topics,
        }
        yield "text_differences", summary | self._accuracies

    def terms_of(self, topic_of_text: np.ndarray) -> list[list[str]]:
        """Those that mark each topic against all others."""
        return terms.of_topics(self._bag, self._vocabulary, topic_of_text)

    def _by_letters(self) -> Any:
        """Which texts have which terms, with "follow up" as "followup" and "@user" as "user"."""
        letters = [re.sub("[ @#']", "", term) for term in self._vocabulary]
        codes = pd.factorize(np.array(letters, dtype=object))[0]
        size = (len(codes), codes.max(initial=-1) + 1)
        merged = sparse.csr_matrix((np.ones(len(codes)), (np.arange(len(codes)), codes)), size)
        return (self._bag.has @ merged).sign()

    def _is_formatting_alone(self) -> bool:
        """A few foreign texts bring their own formatting too, but also terms or other features."""
        features = list(self._changed.index.drop("subword_tokens", errors="ignore"))
        if not (self._has_same_words and features and features[0] in surface.FORMATTING):
            return False
        is_all = set(features) <= set(surface.FORMATTING) and self._terms.empty
        return is_all or self.nuisance is not None


def _at_each_end(found: pd.DataFrame, count: int) -> pd.DataFrame:
    return pd.concat([found[found["score"] > 0].head(count), found[found["score"] < 0].tail(count)])
