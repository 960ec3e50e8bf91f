"""Whether a domain has shifted from its reference, from the rows of the shift's tables."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple, Self

import pandas as pd

from layershift.measures.counts import LEVEL

_STRICT_LEVEL = 0.01  # for words and surface features where the model shows no shift


class Standing(StrEnum):
    REFERENCE = "reference"
    SHIFTED = "shifted"
    NOT_SHIFTED = "not shifted"
    SKIPPED = "skipped"
    NOT_COMPARED = "not compared"  # a domain that is only assessed


class ShiftVerdict(NamedTuple):
    """`n` and `n_reference` are the numbers of texts that it rests on."""

    value: float
    low: float
    high: float
    p_value: float
    p_adjusted: float
    n: int
    n_reference: int

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self | None:
        """From one comparison's rows of `shift`. Without vectors, there is none."""
        return next((cls(*row) for row in rows[list(cls._fields)].itertuples(index=False)), None)

    @property
    def is_significant(self) -> bool:
        return self.p_adjusted <= LEVEL

    def fails(self, threshold: float) -> bool:
        """A few foreign texts can be significant at a shift of 0, and fail a threshold of 0."""
        return self.is_significant and (self.value > threshold or not threshold)


def texts_differ(shift: ShiftVerdict | None, p_values: Iterable[float], comparisons: int) -> bool:
    """In the model, or else beyond doubt by the `p_values` of their terms and surface features."""
    level = (_STRICT_LEVEL if shift else LEVEL / 2) / comparisons
    return bool(shift and shift.is_significant) or any(p <= level for p in p_values)


def standings(
    domains: Sequence[str], shifts: dict[str, ShiftVerdict | None]
) -> dict[str, Standing]:
    """`shifts` has the one comparison that decides for each domain, which a reference lacks."""
    return dict.fromkeys(domains, Standing.REFERENCE) | {
        name: Standing.SHIFTED if shift and shift.is_significant else Standing.NOT_SHIFTED
        for name, shift in shifts.items()
    }
