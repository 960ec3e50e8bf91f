"""How far domains have shifted and in what way, as the rows of the result tables."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from layershift.config import MOST_EXPLAINED
from layershift.measures import attribution, shift, topics, two_sample
from layershift.measures.counts import holm, tests_counted
from layershift.measures.domain import DomainData, Row
from layershift.measures.rounding import is_one_point
from layershift.measures.shared_texts import Occurrences, kept_texts
from layershift.measures.text_differences import TextDifferences, TextFeatures, text_features
from layershift.segmentation import shortened

_OF_TEXTS = ("terms", "surface", "text_differences")
_OF_VECTORS = ("shift", "shift_by_layer", "topics")
_EXAMPLES, _LONGEST_EXAMPLE = 3, 200

Layers = dict[int, np.ndarray]  # by position, a reference's rows and then a domain's, centred


class _Side(NamedTuple):
    """A domain in a comparison. `rows` are positions in its sample, and the others follow them."""

    rows: np.ndarray
    features: TextFeatures | None
    vectors: list[np.ndarray]
    within: np.ndarray

    def where(self, is_kept: np.ndarray) -> "_Side":
        if is_kept.all():
            return self
        kept = np.flatnonzero(is_kept)
        features, vectors = (
            self.features and self.features.take(kept),
            [v[kept] for v in self.vectors],
        )
        return _Side(self.rows[kept], features, vectors, _distances_within(vectors))


def explain(
    domains: Mapping[str, DomainData],
    pairs: Sequence[tuple[str, str]],
    seed: int,
    tokenizer: Any = None,
    show_texts: bool = True,
    progress: Callable[[int, int], None] = lambda done, total: None,
    is_over_time: bool = False,
) -> dict[str, list[Row]]:
    """By table, the rows for each reference and domain. Two domains' vectors are held at a time."""
    first = next(iter(domains.values()))
    rows = {name: _independent_rows(domain, seed) for name, domain in domains.items()}
    texts = {name: [d.texts[row] for row in rows[name] if d.texts] for name, d in domains.items()}
    features = text_features(texts, tokenizer) if first.texts else {}
    occurrences = {
        name: Occurrences.of(texts[name], domain.copies)
        for name, domain in domains.items()
        if domain.copies is not None
    }

    @functools.lru_cache(maxsize=2)
    def vectors(name: str) -> list[np.ndarray]:
        stored = domains[name].vectors
        numbers = () if stored is None else first.layers
        return [stored[n][rows[name]].astype(np.float32, copy=False) for n in numbers]

    @functools.cache
    def within(name: str) -> np.ndarray:
        return _distances_within(vectors(name))

    def sides(x: str, y: str) -> tuple[_Side, _Side]:
        # The domain is read first, since under `pairs: all` the next comparison has it too.
        both = [_Side(rows[n], features.get(n), vectors(n), within(n)) for n in (y, x)][::-1]
        if occurrences:
            both = list(map(_Side.where, both, kept_texts(occurrences[x], occurrences[y])))
        return both[0], both[1]

    def compare(x: _Side, y: _Side, tests: int) -> Iterator[tuple[str, Row]]:
        text = TextDifferences(x.features, y.features) if x.features and y.features else None
        n, changes, layers = len(x.rows), [], _varying_layers(x.vectors, y.vectors)
        if x.vectors:
            value = shift.shift(layers, x.within, y.within)
            p_value = two_sample.p_value(list(layers.values()), n, seed, tests)
            estimate = {"value": value.value, "low": value.low, "high": value.high}
            yield "shift", estimate | {"p_value": p_value, "n": len(y.rows), "n_reference": n}
        if layers:
            found = topics.find_topics(list(layers.values()), text.nuisance if text else None, seed)
            changes = list(_topic_rows(found, x.rows, y.rows, text if show_texts else None))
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
    tests = tests_counted(pairs, is_over_time)
    for done, (reference, domain) in enumerate(pairs):
        progress(done, len(pairs))
        for table, row in compare(*sides(reference, domain), tests[done]):
            tables[table].append({"reference": reference, "domain": domain} | row)
    if shifts := tables.get("shift"):
        p_values = np.array([row["p_value"] for row in shifts])
        adjusted = np.minimum(1, p_values * tests) if is_over_time else holm(p_values)
        for row, value in zip(shifts, adjusted, strict=True):
            row["p_adjusted"] = value
    return tables


def _independent_rows(domain: DomainData, seed: int) -> np.ndarray:
    """In random order, and one of each document.

    The means of whole documents would not do: they vary less where documents are longer.
    """
    rows = np.random.default_rng(seed).permutation(len(domain))
    if domain.groups is not None:
        rows = rows[~pd.Series(domain.groups[rows]).duplicated().to_numpy()]
    return rows[:MOST_EXPLAINED]


def _distances_within(layers: list[np.ndarray]) -> np.ndarray:
    return np.array([shift.distances_within(layer) for layer in layers])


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
