"""Measure a domain against the reference, and against itself for its noise floor."""

import itertools
from collections.abc import Iterator
from typing import Self

from layershift.stages.costs import Cost
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage
from layershift.tables import Table

DIVERGENCE = Table(
    "divergence",
    model=str,
    pooling=str,
    reference=str,
    domain=str,
    layer=int,
    measure=str,
    split=int,
    value=float,
    n=int,
)
SIGNIFICANCE = Table(
    "significance",
    model=str,
    pooling=str,
    reference=str,
    domain=str,
    layer=int,
    measure=str,
    split=int,
    p_value=float,
    p_adjusted=float,
)


class Divergence(Stage):
    wildcards = ("model", "domain")
    tables = (DIVERGENCE, SIGNIFICANCE)
    folder = "{model}/{domain}"

    model: str
    domain: str
    reference: str
    poolings: list[str]
    measures: list[str]
    permutations: int
    seed: int

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for model, domain in itertools.product(plan.models, plan.domains):
            yield cls(
                model=model,
                domain=domain,
                reference=plan.domains[0],
                poolings=plan.poolings(model),
                **plan.study.model_dump(include={"measures", "permutations", "seed"}),
            )

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        shape, sample = plan.shape(self.model), plan.study.sample
        rows = 2 * sample.size
        per_pair = 4 * rows**2 * (shape.hidden + self.permutations) + 30 * rows * shape.hidden**2
        pairs = 2 * sample.splits * (shape.layers + 1) * len(self.poolings)
        return Cost(pairs * per_pair, 6 * rows**2 + 80 * rows * shape.hidden)
