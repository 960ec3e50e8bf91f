"""Texts that come twice: under two labels, or among both the labelled and the new texts."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from layershift.config import FEWEST_NEW

_FEWEST_RECURRING, _RECURRING_SHARE = 10, 0.2


def conflicts(texts: Sequence[str], labels: np.ndarray) -> Iterator[tuple[int, int]]:
    """For each text that has several labels, the first two rows at which they differ."""
    rows: dict[str, dict[int, int]] = {}
    for row, (text, label) in enumerate(zip(texts, labels, strict=False)):
        rows.setdefault(" ".join(text.casefold().split()), {}).setdefault(label, row)
    for by_label in rows.values():
        if len(by_label) > 1:
            first, second, *_ = by_label.values()
            yield first, second


def assessed_rows(labelled: Sequence[str], new: Sequence[str]) -> tuple[np.ndarray, int]:
    """The rows of `new` less its `reference_rows` if that leaves enough, and how many those are."""
    rows, repeated = np.arange(len(new)), reference_rows(labelled, new)
    is_enough = repeated and len(new) - len(repeated) >= FEWEST_NEW
    return np.delete(rows, repeated) if is_enough else rows, len(repeated)


def reference_rows(labelled: Sequence[str], new: Sequence[str]) -> list[int]:
    """The rows of `new` that are the labelled rows over again, at most one for each of those.

    Common texts such as greetings recur in any two samples, and are evidence like any other. So
    rows are named only if many texts recur that the labelled ones have just once.
    """
    unmatched, distinct = Counter(labelled), set(new)
    once = {text for text, count in unmatched.items() if count == 1}
    fewest = max(_FEWEST_RECURRING, _RECURRING_SHARE * min(len(once), len(distinct)))
    rows = []
    if len(once & distinct) >= fewest:
        for row, text in enumerate(new):
            if unmatched[text]:
                unmatched[text] -= 1
                rows.append(row)
    return rows
