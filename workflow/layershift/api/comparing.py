"""The divergence table without a workflow."""

import os
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from layershift.config import DEFAULT_MEASURES
from layershift.encoding.encoder import Encoder
from layershift.encoding.strings import checked_strings
from layershift.errors import InputError
from layershift.measures.curves import divergence_rows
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

    Args:
        domains: The texts of each domain, by its name. All are used as given.
        encoder: A model's hub id or folder, or an `Encoder`.
        measures: The names of the divergences.
        pooling: How a text's tokens become one vector, such as `cls`, `mean` or `last`.
        splits: With more than one, each domain is shuffled and cut into that many, and the table
            also holds the noise floor.
        seed: Of the splits, and of the measures that draw at random.

    Returns:
        A row for each domain, layer, measure and split.

    Example:
        >>> table = compare({"news": news, "forum": posts}, "my-model/")  # doctest: +SKIP
        >>> table.pivot_table("value", "layer", "measure")  # doctest: +SKIP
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
        {"model": encoder.model, "pooling": pooling, **row}
        for domain, cut in parts.items()
        for _, row in divergence_rows((reference, domain), (parts[reference], cut), names, 0, seed)
    ]
    return DIVERGENCE.frame(rows)


def _cut(vectors: np.ndarray, splits: int, seed: int) -> list[Split]:
    count = vectors.shape[1]
    if splits > 1:
        vectors = vectors[:, np.random.default_rng(seed).permutation(count)]
    return [
        Split(vectors, slice(i * count // splits, (i + 1) * count // splits)) for i in range(splits)
    ]
