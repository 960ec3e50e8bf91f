"""The range of the default estimate: sampling noise, and the errors that it made in the benchmark.

Those errors are kept in a unit that grows with the estimators' disagreement and with the distance
between the domains. So text like the labelled text gets a narrow range.
"""

import math
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from layershift.disk import read_json
from layershift.locations import workflow_root

if TYPE_CHECKING:  # the Snakefile imports this module
    from layershift.assessment.inference import Interval

LEVEL = 0.9
_FROM_95_PERCENT = 1.645 / 1.96
_PER_SHIFT = 0.03


def errors_file() -> Path:
    """benchmarks/assessment/estimates.py writes it: for each metric, two quantiles in units."""
    return workflow_root() / "resources" / "assessment-errors.json"


class Uncertainty(NamedTuple):
    """`sampling` is how far sampling noise alone reaches at the range's level."""

    sampling: float
    unit: float

    @classmethod
    def of(cls, score: "Interval", ratio: float, estimates: Sequence[float], shift: float) -> Self:
        """`score` is of the labelled texts, and `ratio` their number over that of the new ones."""
        reach = max(score.high - score.value, score.value - score.low) * _FROM_95_PERCENT
        spread = statistics.pstdev(map(float, estimates))
        return cls(reach * math.sqrt(1 + ratio), math.hypot(spread / 2, _PER_SHIFT * shift))

    def in_units(self, error: float) -> float:
        """What sampling noise leaves unexplained of the true value less the estimate."""
        return math.copysign(math.sqrt(max(0, error**2 - self.sampling**2)), error) / self.unit

    def around(self, value: float, metric: str) -> tuple[float, float]:
        below, above = (
            math.hypot(self.sampling, self.unit * end) for end in read_json(errors_file())[metric]
        )
        return max(0, value - below), min(1, value + above)
