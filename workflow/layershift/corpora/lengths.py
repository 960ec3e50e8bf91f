"""Giving the samples of all domains one distribution of lengths."""

import functools
import math
import operator
from collections import Counter
from collections.abc import Iterable, Mapping

from layershift.errors import InputError
from layershift.segmentation import count_words


def length_bin(text: str) -> int:
    """Bins are a tenth wide, so lengths up to about ten words are matched exactly."""
    return round(math.log(count_words(text), 1.1))


def shared_quotas(pools: Mapping[str, Iterable[str]], size: int, splits: int) -> Counter[int]:
    """How many texts of each length bin a split takes: in proportion to what all domains have."""
    histograms = [Counter(map(length_bin, texts)) for texts in pools.values()]
    shared = functools.reduce(operator.and_, histograms)
    room = {length: count // splits for length, count in sorted(shared.items())}
    if (total := sum(room.values())) < size:
        raise InputError(
            f"The lengths of {', '.join(pools)} overlap in only {total} texts per split, and "
            f"sample.size is {size}. Lower sample.size or sample.splits, or turn off "
            "sample.match_length."
        )
    quotas = Counter({length: count * size // total for length, count in room.items()})
    by_remainder = sorted(room, key=lambda length: -(room[length] * size % total))
    quotas.update(by_remainder[: size - quotas.total()])
    return quotas
