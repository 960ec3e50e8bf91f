"""Giving each text that two sources share to one of them.

A sample holds a text once, however often its source repeats it. So a common text is a larger share
of a small source than of a large one, which looks like a shift. Here, one random copy of both
sources together is kept. If the sources are alike, its side then says nothing about a text.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from layershift.hashing import text_key

_FEWEST_KEPT = 2


class Occurrences(NamedTuple):
    """The keys of a sample's texts, and by key the copies that its whole source has of any text."""

    keys: np.ndarray
    copies: pd.Series

    @classmethod
    def of(cls, texts: Sequence[str], copies: np.ndarray) -> Self:
        """`copies` is [texts, 2], with keys and counts. It may lack texts that occur once."""
        keys = np.array([text_key(" ".join(text.split())) for text in texts], dtype=np.uint64)
        counts = pd.Series(copies[:, 1], index=copies[:, 0], dtype=float)
        return cls(keys, counts.combine_first(pd.Series(1.0, index=np.unique(keys))))


def kept_texts(x: Occurrences, y: Occurrences) -> tuple[np.ndarray, np.ndarray]:
    """Which texts of each sample stay. One that the other source lacks always does."""

    def margin(keys: np.ndarray) -> np.ndarray:
        """Positive where the random copy is x's. The key is its own random number."""
        in_x, in_y = (side.copies.reindex(keys, fill_value=0).to_numpy() for side in (x, y))
        return in_x / (in_x + in_y) - (keys + 0.5) / 2.0**64

    return _positive(margin(x.keys)), _positive(-margin(y.keys))


def _positive(margins: np.ndarray) -> np.ndarray:
    is_kept = margins > 0
    is_kept[np.argsort(-margins)[:_FEWEST_KEPT]] = True
    return is_kept
