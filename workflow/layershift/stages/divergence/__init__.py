"""Measure a domain against the reference, and against itself for its noise floor."""

import itertools
from collections.abc import Iterator
from typing import Self

from layershift.stages.by_domain import ByDomain
from layershift.stages.costs import Cost
from layershift.stages.plan import Plan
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


class Divergence(ByDomain):
    wildcards = ("model", "domain")
    tables = (DIVERGENCE, SIGNIFICANCE)
    folder = "{model}/{domain}"

    model: str
    reference: str
    poolings: list[str]
    measures: list[str]
    permutations: int
    seed: int

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for model, share in itertools.product(plan.models, cls.shares(plan, plan.domains)):
            yield cls(
                model=model,
                **share,
                reference=plan.domains[0],
                poolings=plan.poolings(model),
                **plan.study.model_dump(include={"measures", "permutations", "seed"}),
            )

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        shape, sample = plan.shape(self.model), plan.study.sample
        rows = 2 * max(map(plan.texts_of, self.domains)) // sample.splits
        per_pair = 4 * rows**2 * (shape.hidden + self.permutations) + 30 * rows * shape.hidden**2
        pairs = 2 * len(self.domains) * sample.splits * (shape.layers + 1) * len(self.poolings)
        return Cost(pairs * per_pair, 6 * rows**2 + 80 * rows * shape.hidden)
