"""The shift of each new domain from the labelled texts, on the vectors that are assessed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from layershift.assessment import repeats
from layershift.assessment.predictions import Features
from layershift.config import FEWEST_NEW, Pairs, Sample, pairs_of
from layershift.hashing import text_key
from layershift.measures.domain import DomainData, Row
from layershift.measures.explanation import explain
from layershift.segmentation import count_words

_REFERENCE = "original"
_FEWEST_DISTINCT = 5


class Embedded(NamedTuple):
    """`groups` number the texts' documents, if they have any."""

    texts: Sequence[str]
    features: Features
    groups: np.ndarray | None = None


class ShiftSettings(NamedTuple):
    """The settings of a study that bear on the comparison."""

    sample: Sample
    pairs: Pairs
    seed: int
    show_texts: bool
    is_over_time: bool


def compare(
    labelled: Embedded,
    new: Mapping[str, Embedded],
    how: ShiftSettings,
    tokenizer: Any,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, list[Row]]:
    """By table, the rows of the shift and its explanation, and in `models` the domains' order.

    A domain of very few distinct texts is left out.
    """
    reference = _REFERENCE
    while reference in new:
        reference += "-texts"
    domains = {reference: _sample(labelled, np.arange(len(labelled.texts)), how)}
    for name, own in new.items():
        domains[name] = _sample(own, repeats.assessed_rows(labelled.texts, own.texts)[0], how)
    domains = {name: own for name, own in domains.items() if len(own.texts) >= _FEWEST_DISTINCT}
    if reference not in domains or len(domains) < 2:
        return {}
    pairs, features = pairs_of(list(domains), how.pairs), labelled.features
    shape = {"layers": len(features) - 1, "hidden": features[0][:1].shape[1]}
    found = explain(domains, pairs, how.seed, tokenizer, how.show_texts, progress, how.is_over_time)
    return found | {"models": [{"domain": n, "default_pooling": "mean", **shape} for n in domains]}


@dataclass(frozen=True)
class _Layers:
    """Some rows of each layer, which are read only when that layer is asked for."""

    features: Features
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, number: int) -> np.ndarray:
        return self.features[number][np.sort(self.rows)][:][np.argsort(np.argsort(self.rows))]


def _sample(embedded: Embedded, rows: np.ndarray, how: ShiftSettings) -> DomainData:
    """Distinct texts, drawn by their hash, so that neither the rows' order nor a name matters.

    Short texts are left out as in any sample, unless too few would remain.
    """
    texts, settings = embedded.texts, how.sample
    hashes = np.fromiter((text_key(" ".join(texts[row].split())) for row in rows), np.uint64)
    keys, first, counts = np.unique(hashes, return_index=True, return_counts=True)
    # The hash itself decides which side a shared text counts for, so it must not rank them too.
    factor = np.random.default_rng(how.seed).integers(2**64, dtype=np.uint64) | np.uint64(1)
    ranked, size = rows[first[np.argsort(keys * factor)]], settings.size * settings.splits
    long = [row for row in ranked[: 10 * size] if count_words(texts[row]) >= settings.min_words]
    chosen = np.array((long if len(long) >= FEWEST_NEW else ranked)[:size])
    if settings.by_group and embedded.groups is not None:
        chosen = chosen[np.sort(np.unique(embedded.groups[chosen], return_index=True)[1])]
    return DomainData(
        _Layers(embedded.features, chosen),
        texts=[texts[row] for row in chosen],
        copies=np.stack([keys, counts.astype(np.uint64)], axis=1)[counts > 1],
    )
