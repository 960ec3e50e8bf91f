"""An adaptation less its baseline, on the datasets where both saw the same examples."""

from collections.abc import Iterator
from typing import Self

from layershift.config import Adaptation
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
                yield cls(
                    adaptation=name,
                    baseline=baseline.name,
                    runs=_runs(adaptation, baseline),
                    baseline_runs=_runs(baseline, adaptation),
                    is_paired=not set(adaptation.seeds).isdisjoint(baseline.seeds),
                    seed=plan.study.seed,
                )


def _runs(side: Adaptation, other: Adaptation) -> list[str]:
    run_of = {seed: run for run, seed in side.runs.items()}
    return [run_of[seed] for seed in sorted(side.seeds_compared_with(other))]
