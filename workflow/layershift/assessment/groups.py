"""Which texts a probe, or a dev set, must leave out together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from layershift.errors import InputError

_LARGEST_SHARE = 0.75


def shared_groups(*keys: Sequence[str]) -> np.ndarray:
    """A number for each text. Texts that have any of these keys in common get the same one.

    >>> shared_groups("abbc", "xxyz").tolist()
    [0, 0, 0, 1]
    """
    count = len(keys[0])
    rows = np.tile(np.arange(count), len(keys))
    values = pd.factorize(pd.Series([f"{n} {key}" for n, of in enumerate(keys) for key in of]))[0]
    size = count + values.max() + 1
    links = coo_array((np.ones(len(rows)), (rows, count + values)), shape=(size, size))
    return connected_components(links, directed=False)[1][:count]


def check_groups(groups: np.ndarray, what: str) -> None:
    count = len(groups)
    if (largest := np.bincount(groups).max()) > _LARGEST_SHARE * count:
        raise InputError(
            f"{what} has {largest:,} of its {count:,} texts in one group, or as copies of one "
            "text. A probe is tested on groups that it has not seen, so give more of them."
        )
