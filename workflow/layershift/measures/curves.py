"""Divergences at every layer, as the rows of the result tables."""

from collections.abc import Callable, Iterator, Sequence
from pkgutil import resolve_name

import numpy as np
import torch

from layershift.measures import permutation
from layershift.measures.divergences import evaluate
from layershift.measures.documents import pair_groups
from layershift.measures.domain import Row, Split
from layershift.measures.mmd import mmd_of_permutations
from layershift.measures.pair import Pair
from layershift.registry.measures import MEASURES


def divergence_rows(
    names: Sequence[str],
    splits: Sequence[Sequence[Split]],
    measures: Sequence[str],
    permutations: int,
    seed: int,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[tuple[str, Row]]:
    """The rows of `divergence` and `significance` for a reference and a domain, with their table.

    The domain's splits meet the reference's, and then each meets the next for the noise floor.
    """
    (reference, domain), (first, own) = names, splits
    work = [
        (name, split, x, y)
        for name, sides in {reference: (first, own), domain: (own, own[1:])}.items()
        for split, (x, y) in enumerate(zip(*sides, strict=False))
    ]
    for done, (name, split, x, y) in enumerate(work):
        progress(done, len(work))
        keys = {"reference": name, "domain": domain, "split": split}
        values, tests = measure_layers(x, y, measures, permutations, seed + split)
        yield from (("divergence", keys | row) for row in values)
        yield from (("significance", keys | row) for row in tests)


@torch.no_grad()
def measure_layers(
    x: Split, y: Split, measures: Sequence[str], permutations: int = 0, seed: int = 0
) -> tuple[list[Row], list[Row]]:
    """The value of each measure at each layer, and the p-values of the MMDs."""
    groups = pair_groups(x.groups, y.groups)
    in_x = permutation.memberships(len(x), len(y), groups, permutations, seed)
    kernels = {n: resolve_name(MEASURES[n].function) for n in measures if MEASURES[n].is_kernel}
    statistics: dict[str, list[np.ndarray]] = {name: [] for name in kernels}
    values = []
    for layer in x.layers:
        pair = Pair(x.layer(layer), y.layer(layer), groups, seed)
        for name in measures:
            if name in statistics:
                statistics[name].append(mmd_of_permutations(pair, kernels[name], in_x).numpy())
            value = float(statistics[name][-1][0] if name in statistics else evaluate(name, pair))
            values.append(
                {"layer": layer, "measure": name, "value": value, "n": min(len(x), len(y))}
            )
    tests = [
        {"layer": layer, "measure": name, "p_value": p_value, "p_adjusted": adjusted}
        for name, by_layer in (statistics.items() if permutations else ())
        for layer, p_value, adjusted in zip(
            x.layers, *permutation.p_values(np.array(by_layer)), strict=True
        )
    ]
    return values, tests
