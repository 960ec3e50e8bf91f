"""What a layer's variance follows, apart from the domain.

A measure that adds up dimensions sees little else where one source holds most of the variance.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import regex

from layershift.measures.domain import DomainData, Row
from layershift.measures.rounding import is_one_point

# With fewer, one source may hold half of the variance by chance.
_FEWEST_TEXTS, _FEWEST_DIMENSIONS = 30, 16
# A full stop by itself, since in ")." or "..." it is part of a different token, and any mark.
_ENDINGS = (regex.compile(r"(?<!\p{P})\.\s*$"), regex.compile(r"\p{P}\s*$"))


def variance_sources(domains: Mapping[str, DomainData]) -> Iterator[Row]:
    """Shares of each layer's variance, on the first split of every domain.

    Those of the length and of a dimension are of what is left within the domains, so a real shift
    raises neither.
    """
    first, splits = next(iter(domains.values())), [d.splits[0] for d in domains.values()]
    if sum(map(len, splits)) < _FEWEST_TEXTS or first.vectors.shape[2] < _FEWEST_DIMENSIONS:
        return
    sampled = [(d, d.splits[0].positions) for d in domains.values()]
    # A token that is the same in every text adds 1 / length of itself to the mean.
    lengths = [1 / d.token_counts[rows] for d, rows in sampled if d.token_counts is not None]
    endings = [_endings([d.texts[row] for row in rows]) for d, rows in sampled if d.texts]
    for layer in first.layers:
        parts = [split.layer(layer) for split in splits]
        if is_one_point(pooled := np.concatenate(parts)):
            continue
        total, within = len(pooled) * pooled.var(axis=0, dtype=np.float64).sum(), _within(parts)
        by_dimension = np.square(within).sum(axis=0) / total
        row = {
            "layer": layer,
            "domain_share": 1 - by_dimension.sum(),
            "dimension": by_dimension.argmax(),
            "dimension_share": by_dimension.max(),
        }
        if lengths:
            row["length_share"] = _explained(within, _within(lengths)) / total
        if endings[1:]:
            row["punctuation_share"], row["pair_share"] = _by_ending_and_domain(parts, endings)
        yield row


def _endings(texts: Sequence[str]) -> np.ndarray:
    """[texts, endings]: whether the text ends in that way."""
    return np.array([[bool(ending.search(text)) for ending in _ENDINGS] for text in texts])


def _by_ending_and_domain(parts: list[np.ndarray], endings: list[np.ndarray]) -> np.ndarray:
    """The shares of two ways to split a domain and the reference. K-means prefers the larger.

    They are those of the domain for which the split by closing punctuation leads by the most.
    """
    shares = []
    for part, own in zip(parts[1:], endings[1:], strict=True):
        pair = _within([np.concatenate([parts[0], part])])
        splits = (np.arange(len(pair)) < len(parts[0]), *np.concatenate([endings[0], own]).T)
        by_domain, *by_endings = (_explained(pair, _within([split])) for split in splits)
        shares.append(np.array([max(by_endings), by_domain]) / (np.square(pair).sum() or 1))
    return max(shares, key=lambda both: both[0] - both[1])


def _explained(vectors: np.ndarray, trait: np.ndarray) -> float:
    """The sum of squares that a regression on the trait explains. Both are centred."""
    return float(np.square(trait @ vectors).sum() / (trait @ trait)) if trait.any() else 0.0


def _within(parts: list[np.ndarray]) -> np.ndarray:
    """Each part about its own mean. One that is constant gives exact zeros."""
    shifted = [part.astype(np.float64) - part[0] for part in parts]
    return np.concatenate([part - part.mean(axis=0) for part in shifted])
