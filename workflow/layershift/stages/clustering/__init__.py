"""How well k-means finds a domain and the reference."""

import itertools
from collections.abc import Iterator
from typing import Self

from layershift.stages.by_domain import ByDomain
from layershift.stages.costs import Cost
from layershift.stages.plan import Plan
from layershift.tables import Table

CLUSTERING = Table(
    "clustering", model=str, pooling=str, reference=str, domain=str, layer=int, split=int, nmi=float
)


class Clustering(ByDomain):
    wildcards = ("model", "domain")
    tables = (CLUSTERING,)
    folder = "{model}/{domain}"

    model: str
    reference: str
    poolings: list[str]
    seed: int

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for model, share in itertools.product(plan.models, cls.shares(plan, plan.domains[1:])):
            yield cls(
                model=model,
                **share,
                reference=plan.domains[0],
                poolings=plan.poolings(model),
                seed=plan.study.seed,
            )

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        return plan.analysis_cost(self.model, input_bytes)
