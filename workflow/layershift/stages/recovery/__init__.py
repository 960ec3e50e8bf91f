"""How well each scorer finds each domain among the others."""

from collections.abc import Iterator
from typing import Self

from layershift.stages.costs import Cost
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage
from layershift.tables import Table

RECOVERY = Table(
    "recovery", scorer=str, model=str, pooling=str, layer=int, domain=str, precision=float, n=int
)
NO_MODEL = "_words"


class Recovery(Stage):
    """`reader` is a model, or `NO_MODEL` for the scorers that read words."""

    wildcards = ("reader",)
    tables = (RECOVERY,)
    folder = "{reader}"

    reader: str
    poolings: list[str] = []
    seed: int

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        if plan.study.compare_scorers:
            yield cls(reader=NO_MODEL, seed=plan.study.seed)
            for model in plan.models:
                yield cls(reader=model, poolings=plan.poolings(model), seed=plan.study.seed)

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        if self.reader == NO_MODEL:
            return Cost(1e4 * input_bytes, 100 * input_bytes)
        return plan.analysis_cost(self.reader, input_bytes)
