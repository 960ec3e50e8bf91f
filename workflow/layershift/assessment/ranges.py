"""The range of the default estimate: sampling noise, and the errors that it made in the benchmark.

Those errors are kept in a unit that grows with the estimators' disagreement and with the distance
between the domains. So text like the labelled text gets a narrow range.
"""

import math
import statistics
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self

from layershift.disk import read_json
from layershift.locations import workflow_root

LEVEL = 0.9
_FOREIGN = 0.03
_ANY_SHARES = ("default", "no_change", "doc", "atc", "layers")  # these assume no class shares


def errors_file() -> Path:
    """benchmarks/assessment/estimates.py writes it: for each metric, two quantiles in units."""
    return workflow_root() / "resources" / "assessment-errors.json"


class Uncertainty(NamedTuple):
    """`sampling` is how far sampling noise alone reaches at the range's level."""

    sampling: float
    unit: float

    @classmethod
    def of(cls, values: Mapping[str, float], labelled: int, new: int, foreignness: float) -> Self:
        """From each estimator's value for one metric, and the numbers of texts."""
        share = (labelled * values["no_change"] + 2) / (labelled + 4)  # which is never 0 or 1
        noise = statistics.NormalDist(0, math.sqrt(share * (1 - share) * (1 / labelled + 1 / new)))
        spread = statistics.pstdev(float(values[name]) for name in _ANY_SHARES)
        return cls(noise.inv_cdf((1 + LEVEL) / 2), math.hypot(spread / 2, _FOREIGN * foreignness))

    def in_units(self, error: float) -> float:
        """What sampling noise leaves unexplained of the true value less the estimate."""
        return math.copysign(math.sqrt(max(0, error**2 - self.sampling**2)), error) / self.unit

    def around(self, value: float, metric: str) -> tuple[float, float]:
        below, above = (
            math.hypot(self.sampling, self.unit * end) for end in read_json(errors_file())[metric]
        )
        return max(0, value - below), min(1, value + above)
