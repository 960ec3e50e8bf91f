"""The divergence table without a workflow."""

import os
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from layershift.config import DEFAULT_MEASURES
from layershift.encoding.encoder import Encoder
from layershift.encoding.strings import checked_strings
from layershift.errors import InputError
from layershift.measures.curves import comparisons, measure_layers
from layershift.measures.divergences import check_measure
from layershift.measures.domain import Split
from layershift.stages.divergence import DIVERGENCE


def compare(
    domains: Mapping[str, Iterable[str]],
    encoder: Encoder | str | os.PathLike[str],
    *,
    measures: Sequence[str] = DEFAULT_MEASURES,
    pooling: str = "auto",
    splits: int = 1,
    seed: int = 0,
) -> pd.DataFrame:
    """Each domain against the first, at every layer: the columns of tables/divergence.csv.

    All texts are used as given. With several `splits`, each domain is shuffled and cut into that
    many, and the table also holds the noise floor.
    """
    names = [
        check_measure(name) for name in ([measures] if isinstance(measures, str) else measures)
    ]
    if not isinstance(domains, Mapping):
        raise InputError('Name the domains, as in compare({"news": a, "forum": b}, encoder).')
    texts = {name: checked_strings(given, f"domains[{name!r}]") for name, given in domains.items()}
    if len(texts) < 2 or splits < 1:
        raise InputError("Give at least two domains (the first is the reference) and one split.")
    for name, strings in texts.items():
        if len(strings) < 2 * splits:
            raise InputError(
                f"The domain {name!r} has {len(strings)} texts. Give {2 * splits} or more."
            )
    encoder = encoder if isinstance(encoder, Encoder) else Encoder(encoder)
    [pooling] = encoder.resolve_poolings([pooling])
    parts = {
        name: _cut(encoder.embed(strings, pooling, final_norm=False), splits, seed)
        for name, strings in texts.items()
    }
    reference = next(iter(parts))
    rows = [
        {"model": encoder.model, "pooling": pooling, **keys, **row}
        for domain, cut in parts.items()
        for keys, x, y in comparisons(reference, parts[reference], domain, cut)
        for row in measure_layers(x, y, names, seed=seed + keys["split"])[0]
    ]
    return DIVERGENCE.frame(rows)


def _cut(vectors: np.ndarray, splits: int, seed: int) -> list[Split]:
    count = vectors.shape[1]
    if splits > 1:
        vectors = vectors[:, np.random.default_rng(seed).permutation(count)]
    return [
        Split(vectors, slice(i * count // splits, (i + 1) * count // splits)) for i in range(splits)
    ]
