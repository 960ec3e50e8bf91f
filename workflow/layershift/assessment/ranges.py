"""The range of the default estimate, from the errors that it made in the benchmark.

Those errors are kept in units that grow with sampling noise and with the estimators' disagreement.
So text like the labelled text gets a narrow range, and foreign text a wide one.
"""

import statistics
from collections.abc import Mapping
from pathlib import Path

from layershift.disk import read_json
from layershift.locations import workflow_root

LEVEL = 0.9

Estimates = Mapping[str, Mapping[str, float]]  # by estimator and metric


def errors_file() -> Path:
    """benchmarks/assessment/estimates.py writes it."""
    return workflow_root() / "resources" / "assessment-errors.json"


def error_unit(estimates: Estimates, metric: str, labelled: int, new: int) -> float:
    values = [by_metric[metric] for by_metric in estimates.values()]
    share = (labelled * estimates["no_change"][metric] + 2) / (labelled + 4)
    sampling = share * (1 - share) * (1 / labelled + 1 / new)
    return float((sampling + statistics.pvariance(values)) ** 0.5)


def default_range(estimates: Estimates, metric: str, labelled: int, new: int) -> list[float]:
    value, unit = estimates["default"][metric], error_unit(estimates, metric, labelled, new)
    return [min(1, max(0, value + unit * error)) for error in read_json(errors_file())[metric]]
