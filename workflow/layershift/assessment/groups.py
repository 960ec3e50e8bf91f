"""Which texts a probe, or a dev set, must leave out together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from layershift.corpora.duplicates import dedup_key
from layershift.errors import InputError
from layershift.hashing import text_key

_LARGEST_SHARE = 0.75


def groups_of(texts: Sequence[str], documents: Sequence[str] | None = None) -> np.ndarray:
    """A number for each text. Copies of a text get the same one, and so does all of a document.

    >>> groups_of(["a", "b", "B", "c"], ["x", "x", "y", "z"]).tolist()
    [0, 0, 0, 1]
    """
    count, keys = len(texts), [map(dedup_key, texts), *([documents] if documents else [])]
    ends, size = [], count
    for of_texts in keys:
        codes, distinct = pd.factorize(np.fromiter(map(text_key, of_texts), np.uint64, count))
        ends.append(size + codes)
        size += len(distinct)
    rows = np.tile(np.arange(count), len(keys))
    links = coo_array((np.ones(len(rows), bool), (rows, np.concatenate(ends))), shape=(size, size))
    return connected_components(links, directed=False)[1][:count]


def check_groups(groups: np.ndarray, what: str) -> None:
    count = len(groups)
    if (largest := np.bincount(groups).max()) > _LARGEST_SHARE * count:
        raise InputError(
            f"{what} has {largest:,} of its {count:,} texts in one group, or as copies of one "
            "text. A probe is tested on groups that it has not seen, so give more of them."
        )
