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
    """Each side's runs are in the order of their seeds."""

    wildcards = ("adaptation",)
    tables = (DIFFERENCES,)
    folder = "{adaptation}"

    adaptation: str
    baseline: str
    runs: list[str]
    baseline_runs: list[str]
    is_paired: bool
    seed: int

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for name, adaptation in plan.adaptations.items():
            if baseline := plan.adaptations.get(adaptation.baseline or ""):
                seeds = adaptation.seeds_compared_with(baseline) + baseline.seeds_compared_with(
                    adaptation
                )
                runs, baseline_runs = (
                    [
                        run
                        for run in sorted(side.runs, key=side.runs.__getitem__)
                        if side.runs[run] in seeds
                    ]
                    for side in (adaptation, baseline)
                )
                yield cls(
                    adaptation=name,
                    baseline=baseline.name,
                    runs=runs,
                    baseline_runs=baseline_runs,
                    is_paired=not set(adaptation.seeds).isdisjoint(baseline.seeds),
                    seed=plan.study.seed,
                )
