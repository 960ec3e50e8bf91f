"""How far domains have shifted and in what way, as the rows of the result tables."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from layershift.config import MOST_EXPLAINED
from layershift.measures import attribution, shift, topics, two_sample
from layershift.measures.counts import holm
from layershift.measures.domain import DomainData, Row
from layershift.measures.rounding import is_one_point
from layershift.measures.text_differences import TextDifferences, TextFeatures, text_features
from layershift.segmentation import shortened

_OF_TEXTS = ("terms", "surface", "text_differences")
_OF_VECTORS = ("shift", "shift_by_layer", "topics")
_EXAMPLES, _LONGEST_EXAMPLE = 3, 200

Layers = dict[int, np.ndarray]  # by position, a reference's rows and then a domain's, centred


def explain(
    domains: Mapping[str, DomainData],
    pairs: Sequence[tuple[str, str]],
    seed: int,
    tokenizer: Any = None,
    show_texts: bool = True,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, list[Row]]:
    """By table, the rows for each reference and domain. Two domains' vectors are held at a time."""
    first = next(iter(domains.values()))
    rows = {name: _independent_rows(domain, seed) for name, domain in domains.items()}
    features: dict[str, TextFeatures] = {}
    if first.texts:
        texts = {name: [domains[name].texts[row] for row in rows[name]] for name in domains}
        features = text_features(texts, tokenizer)

    @functools.lru_cache(maxsize=2)
    def vectors(name: str) -> list[np.ndarray]:
        stored = domains[name].vectors
        return [stored[n][rows[name]].astype(np.float32, copy=False) for n in first.layers]

    @functools.cache
    def within(name: str) -> np.ndarray:
        return np.array([shift.distances_within(layer) for layer in vectors(name)])

    def compare(x: str, y: str) -> Iterator[tuple[str, Row]]:
        text = TextDifferences(features[x], features[y]) if features else None
        layers: Layers = {}
        n, changes = len(rows[x]), []
        if first.vectors is not None:
            # The domain is read first, since under `pairs: all` the next comparison has it too.
            layers = _varying_layers(y=vectors(y), x=vectors(x))
            value = shift.shift(layers, within(x), within(y))
            p_value = two_sample.p_value(list(layers.values()), n, seed, len(pairs))
            estimate = {"value": value.value, "low": value.low, "high": value.high}
            yield "shift", estimate | {"p_value": p_value, "n": len(rows[y]), "n_reference": n}
        if layers:
            found = topics.find_topics(list(layers.values()), text.nuisance if text else None, seed)
            changes = list(_topic_rows(found, rows[x], rows[y], text if show_texts else None))
            yield from (("topics", row) for row in changes)
            factors = (text.factors if text else {}) | {"topics": attribution.Factor(found.members)}
            shares = attribution.shares_of_gap(list(layers.values()), n, factors)
            for index, layer in enumerate(first.layers[position] for position in layers):
                follows = {name: share[index] for name, share in shares.items()}
                yield "shift_by_layer", {"layer": layer, "value": value.by_layer[index]} | follows
        if text:
            yield from text.rows(any(row["change"] != "same" for row in changes), show_texts)

    names = [*(_OF_TEXTS if features else ()), *(() if first.vectors is None else _OF_VECTORS)]
    tables: dict[str, list[Row]] = {name: [] for name in names}
    for done, (reference, domain) in enumerate(pairs):
        progress(done, len(pairs))
        for table, row in compare(reference, domain):
            tables[table].append({"reference": reference, "domain": domain} | row)
    shifts = tables.get("shift", [])
    for row, adjusted in zip(shifts, holm(np.array([r["p_value"] for r in shifts])), strict=True):
        row["p_adjusted"] = adjusted
    return tables


def _independent_rows(domain: DomainData, seed: int) -> np.ndarray:
    """In random order, and one of each document.

    The means of whole documents would not do: they vary less where documents are longer.
    """
    rows = np.random.default_rng(seed).permutation(len(domain))
    if domain.groups is not None:
        rows = rows[~pd.Series(domain.groups[rows]).duplicated().to_numpy()]
    return rows[:MOST_EXPLAINED]


def _varying_layers(x: list[np.ndarray], y: list[np.ndarray]) -> Layers:
    layers = {}
    for number, both in enumerate(zip(x, y, strict=True)):
        pooled = np.concatenate(both)
        if not (is_one_point(pooled[:: 1 + len(pooled) // 8]) and is_one_point(pooled)):
            pooled -= pooled.mean(axis=0)
            layers[number] = pooled
    return layers


def _topic_rows(
    found: topics.Topics, x_rows: np.ndarray, y_rows: np.ndarray, text: TextDifferences | None
) -> Iterator[Row]:
    """Without `text`, they hold no term or example."""
    positions, terms = np.concatenate([x_rows, y_rows]), text and text.terms_of(found.of_text)
    in_y = np.arange(len(positions)) >= len(x_rows)
    for topic, row in topics.changes(found, len(x_rows)).to_dict("index").items():
        has_more = in_y == (row["share"] >= row["reference_share"])
        members = np.flatnonzero((found.of_text == topic) & has_more)
        central = members[np.argsort(found.distance[members])[:_EXAMPLES]]
        row |= {"topic": topic, "rows": " ".join(map(str, positions[central]))}
        if terms:
            row["terms"] = ", ".join(terms[topic])
        if text and row["change"] != "same":
            examples = (" ".join(text.texts[index].split()) for index in central)
            row["examples"] = "\n".join(
                shortened(example, _LONGEST_EXAMPLE) for example in examples
            )
        yield row
