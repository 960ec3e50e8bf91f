"""An adaptation less its baseline, on the datasets where both saw the same examples."""

from collections.abc import Iterator
from typing import Self

from layershift.stages.plan import Plan
from layershift.stages.stage import Stage
from layershift.tables import Table

DIFFERENCES = Table(
    "differences",
    adaptation=str,
    baseline=str,
    objective=str,
    dataset=str,
    metric=str,
    value=float,
    low=float,
    high=float,
)


class Differences(Stage):
    """The runs are those of the seeds that both sides have, if any.

    A lucky seed would else pass for a gain.
    """

    wildcards = ("adaptation",)
    tables = (DIFFERENCES,)
    folder = "{adaptation}"

    adaptation: str
    baseline: str
    runs: list[str]
    baseline_runs: list[str]
    seed: int

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for name, adaptation in plan.adaptations.items():
            if baseline := plan.adaptations.get(adaptation.baseline or ""):
                shared = set(adaptation.seeds) & set(baseline.seeds)
                runs, baseline_runs = (
                    [run for run, seed in side.runs.items() if seed in shared or not shared]
                    for side in (adaptation, baseline)
                )
                yield cls(
                    adaptation=name,
                    baseline=baseline.name,
                    runs=runs,
                    baseline_runs=baseline_runs,
                    seed=plan.study.seed,
                )
