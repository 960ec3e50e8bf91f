"""The range of an estimate: sampling noise, and the errors that it made in the benchmark.

Those errors are kept in a unit that is 0 for another sample of the labelled texts, and that grows
with each sign of a shift. So text like the labelled text gets a narrow range.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from layershift.disk import read_json
from layershift.locations import workflow_root

LEVEL = 0.9
Z = 1.645  # standard deviations of sampling noise at that level


def errors_file() -> Path:
    """benchmarks/assessment writes it: for each quantity, two quantiles in units."""
    return workflow_root() / "resources" / "assessment-errors.json"


def quantiles_of(kind: str = "") -> dict[str, Any]:
    """A `kind` of classifier that has its own benchmark has its own, and perhaps `needs_labels`."""
    stored = read_json(errors_file())
    return dict(stored | stored["kinds"].get(kind, {}))


def unit_of(shift: float, variance: float, moved: float, discounted: float) -> float:
    """`shift` runs from 0 to 1, and `variance` is the mean variance of being right.

    `moved` is the share of the texts that changed class beyond sampling noise, and `discounted`
    the share that is taken to be wrong for being remote.
    """
    return math.hypot(shift * math.sqrt(variance), moved / 2, 2 * discounted)


class Uncertainty(NamedTuple):
    """`sampling` is how far sampling noise alone reaches at the range's level.

    The range also reaches above the `alternative`, which is another reading of the same quantity.
    """

    sampling: float
    unit: float
    alternative: float = 0

    def in_units(self, error: float) -> float:
        """What sampling noise leaves unexplained of the true value less the estimate."""
        unexplained = math.sqrt(max(0, error**2 - self.sampling**2))
        return math.copysign(unexplained, error) / (self.unit + 1e-9)

    def around(self, value: float, quantiles: Sequence[float]) -> tuple[float, float]:
        below, above = (math.hypot(self.sampling, self.unit * end) for end in quantiles)
        return max(0, value - below), min(1, max(value, self.alternative) + above)
