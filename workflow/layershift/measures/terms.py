"""The words and two-word phrases that mark one of two samples."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import regex
from scipy import sparse, special, stats
from sklearn.feature_extraction.text import CountVectorizer

from layershift import segmentation
from layershift.measures.counts import LEVEL

# A small number or a stray letter is no term.
_WORD = regex.compile(r"[@#]?\b(?!(?:\d\d?|[b-hj-z])\b(?!'))\w+(?:'\w+)*")
_SPLIT_CLITIC = regex.compile(r" (?=n't\b|'(?:s|m|d|re|ve|ll)\b)")
MARKUP = regex.compile(r"</?[a-zA-Z][^<>]*>|&#?\w+;")
LINK = regex.compile(r"\b(?:https?://|www\.)\S+|HTTPURL")
_FUNCTION_WORDS = regex.compile(
    r"\b(an?|the|this|that|these|those|and|or|but|so|as|if|than|of|in|on|at|to|for|from|by|with"
    r"|into|i|me|my|you|your|he|him|his|she|her|it|its|we|us|our|they|them|their|which|who|what"
    r"|am|is|are|was|were|be|been|has|have|had|do|does|did|will|would|can|could|such|very"
    r"|any|all|some|there|then|when|about|up|out|just|also|both|may|should|too)\b"
)
FEWEST_TEXTS = 5
_TERMS_OF_A_TOPIC = 5
_LEVEL_PER_WORD = 0.01
_SAME_TEXTS = 0.7  # of a word's texts, that have it in a phrase which then stands for it


class Bag(NamedTuple):
    """`has` [texts, terms] marks each text's terms. `sizes` counts them, the rarest too."""

    has: Any
    sizes: np.ndarray


def bags_of_terms(samples: Sequence[Sequence[str]]) -> tuple[np.ndarray, list[Bag]]:
    """The terms, and each sample's bag."""
    vectorizer = CountVectorizer(analyzer=lambda text: ["", *terms_of(text)], binary=True)
    has = vectorizer.fit_transform(itertools.chain(*samples)).astype(np.float32)[:, 1:]
    kept = np.flatnonzero(has.getnnz(axis=0) >= FEWEST_TEXTS)
    starts = np.cumsum([0, *map(len, samples)])
    bags = [Bag(has[a:b][:, kept], has[a:b].getnnz(axis=1)) for a, b in itertools.pairwise(starts)]
    return vectorizer.get_feature_names_out()[1:][kept], bags


def terms_of(text: str) -> list[str]:
    """Without case, punctuation and markup, which are surface features.

    >>> terms_of("<p>Do n’t, @Bob! 很好")
    ["don't", '@bob', '很', '好', "don't @bob", '@bob 很', '很好']
    """
    plain = LINK.sub("HTTPURL", MARKUP.sub(" ", text)).casefold().replace("’", "'")
    words = segmentation.tokens(_SPLIT_CLITIC.sub("", plain), _WORD)
    pairs = map(" ".join, itertools.pairwise(words))
    return [*words, *(pairs if text.isascii() else map(segmentation.unspaced, pairs))]


def log_odds(x: np.ndarray, y: np.ndarray, x_total: float, y_total: float) -> np.ndarray:
    """Monroe et al.'s weighted log-odds as z-scores, positive where a term is more of y."""
    # The prior weighs as much as the smaller sample. A weak one gives next to 0 for a term that
    # one side lacks.
    weight = min(x_total, y_total) + 1
    prior = (x + y) * weight / (x_total + y_total + 1)
    odds = [(c + prior) / (total + weight - c - prior) for c, total in ((x, x_total), (y, y_total))]
    return np.log(odds[1] / odds[0]) / np.sqrt(1 / (x + prior) + 1 / (y + prior))


def marking_terms(bag: Bag, n: int) -> pd.DataFrame:
    """Of the first n texts against the rest: by index, the terms that pass, the highest first."""
    x, y = (has.getnnz(axis=0) for has in (bag.has[:n], bag.has[n:]))
    totals, share = (bag.sizes[:n].sum(), bag.sizes[n:].sum()), 1 - n / len(bag.sizes)
    tested = np.flatnonzero(min(share, 1 - share) ** (x + y) <= LEVEL / 10)  # the rest cannot pass
    x, y = x[tested], y[tested]
    score = log_odds(x, y, *totals)

    def tail(expected: float) -> np.ndarray:
        upper, lower = special.bdtrc(y - 1, x + y, expected), special.bdtr(y, x + y, expected)
        return np.where(score > 0, upper, lower)

    q_values = stats.false_discovery_control(np.minimum(1, 2 * tail(share))) if len(x) else score
    table = pd.DataFrame(
        {"score": score, "reference_count": x, "count": y, "q_value": q_values}, index=tested
    )
    # Longer texts have more of every word. So a term must also stand out among all terms.
    passes = (q_values <= LEVEL) & (tail(totals[1] / max(1, sum(totals))) <= _LEVEL_PER_WORD)
    return table[passes].sort_values("score", ascending=False, kind="stable")


def of_topics(bag: Bag, vocabulary: np.ndarray, topic_of_text: np.ndarray) -> list[list[str]]:
    """The terms that mark each topic against all others."""
    members = sparse.csr_matrix(topic_of_text == np.unique(topic_of_text)[:, None], dtype=int)
    everywhere, total, found = bag.has.getnnz(axis=0), bag.sizes.sum(), []
    for counts, size in zip((members @ bag.has).toarray(), members @ bag.sizes, strict=True):
        kept = np.flatnonzero(counts > 1)
        scores = log_odds(everywhere[kept] - counts[kept], counts[kept], total - size, size)
        best = kept[np.argsort(-scores, kind="stable")[: (scores > 0).sum()]]
        counted = zip(vocabulary[best], counts[best], strict=True)
        found.append(telling_first(distinct(counted, 3 * _TERMS_OF_A_TOPIC))[:_TERMS_OF_A_TOPIC])
    return found


def distinct(counted: Iterable[tuple[str, float]], most: int) -> list[str]:
    """The first terms that do not repeat another's word, from terms with their counts.

    >>> distinct([("york", 10), ("the", 9), ("new york", 9), ("in the", 3), ("rain", 3)], 3)
    ['new york', 'the', 'rain']
    """
    counts, chosen, used = dict(itertools.islice(counted, 6 * most)), [], set[str]()
    words = {term: set(segmentation.tokens(term, _WORD)) for term in counts}
    for term, count in counts.items():
        phrases = (p for p in counts if words[p] > words[term] and counts[p] >= _SAME_TEXTS * count)
        if used.isdisjoint(words[term]):
            chosen.append(next((p for p in phrases if used.isdisjoint(words[p])), term))
            used |= words[chosen[-1]]
    return chosen[:most]


def telling_first(terms: Iterable[str]) -> list[str]:
    """English function words say little at a glance, so they go after all other terms.

    >>> telling_first(["her", "of the", "refund", "the parcel"])
    ['refund', 'the parcel', 'her', 'of the']
    """
    return sorted(terms, key=lambda term: not is_telling(term))


def is_telling(term: str) -> bool:
    """Whether it has a word other than English function words."""
    return bool(_FUNCTION_WORDS.sub("", term).strip())
