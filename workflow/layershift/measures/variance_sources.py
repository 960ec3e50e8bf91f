"""What a layer's variance follows, apart from the domain.

A measure that adds up dimensions sees little else where one source holds most of the variance.
"""

import unicodedata
from collections.abc import Iterator, Mapping

import numpy as np

from layershift.measures.domain import DomainData, Row
from layershift.measures.rounding import is_one_point

# With fewer, one source may hold half of the variance by chance.
_FEWEST_TEXTS, _FEWEST_DIMENSIONS = 30, 16


def variance_sources(domains: Mapping[str, DomainData]) -> Iterator[Row]:
    """Shares of each layer's variance, on the first split of every domain.

    All but the domain's are of what is left within the domains, so a real shift raises none.
    """
    first, splits = next(iter(domains.values())), [d.splits[0] for d in domains.values()]
    if sum(map(len, splits)) < _FEWEST_TEXTS or first.vectors.shape[2] < _FEWEST_DIMENSIONS:
        return
    traits = [_traits(domain, domain.splits[0].positions) for domain in domains.values()]
    centred = {name: _within([each[name] for each in traits]) for name in traits[0]}
    for layer in first.layers:
        parts = [split.layer(layer) for split in splits]
        if is_one_point(pooled := np.concatenate(parts)):
            continue
        total, within = len(pooled) * pooled.var(axis=0, dtype=np.float64).sum(), _within(parts)
        by_dimension = np.square(within).sum(axis=0) / total
        shares = {
            name: np.square(trait @ within).sum() / (trait @ trait) / total if trait.any() else 0.0
            for name, trait in centred.items()
        }
        yield shares | {
            "layer": layer,
            "domain_share": 1 - by_dimension.sum(),
            "dimension": by_dimension.argmax(),
            "dimension_share": by_dimension.max(),
        }


def _traits(domain: DomainData, rows: np.ndarray) -> dict[str, np.ndarray]:
    """A token that is the same in every text adds 1 / length of itself to the mean."""
    traits = {}
    if domain.token_counts is not None:
        traits["length_share"] = 1 / domain.token_counts[rows]
    if domain.texts:
        ends = (domain.texts[row].rstrip()[-1:] or " " for row in rows)
        traits["punctuation_share"] = np.array([unicodedata.category(c)[0] == "P" for c in ends])
    return traits


def _within(parts: list[np.ndarray]) -> np.ndarray:
    """Each part about its own mean. One that is constant gives exact zeros."""
    shifted = [part.astype(np.float64) - part[0] for part in parts]
    return np.concatenate([part - part.mean(axis=0) for part in shifted])
