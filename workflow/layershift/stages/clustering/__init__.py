"""How well k-means finds a domain and the reference."""

import itertools
from collections.abc import Iterator
from typing import Self

from layershift.stages.costs import Cost
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage
from layershift.tables import Table

CLUSTERING = Table(
    "clustering", model=str, pooling=str, reference=str, domain=str, layer=int, split=int, nmi=float
)


class Clustering(Stage):
    wildcards = ("model", "domain")
    tables = (CLUSTERING,)
    folder = "{model}/{domain}"

    model: str
    domain: str
    reference: str
    poolings: list[str]
    seed: int

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for model, domain in itertools.product(plan.models, plan.domains[1:]):
            yield cls(
                model=model,
                domain=domain,
                reference=plan.domains[0],
                poolings=plan.poolings(model),
                seed=plan.study.seed,
            )

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        return plan.analysis_cost(self.model, input_bytes)
