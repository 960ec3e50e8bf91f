"""How well words alone tell a domain from the reference."""

from collections.abc import Iterator
from typing import Self

from layershift.stages.by_domain import ByDomain
from layershift.stages.plan import Plan
from layershift.tables import Table

BAG_OF_WORDS = Table(
    "bag_of_words", reference=str, domain=str, split=int, a_distance=float, shared=float
)


class BagOfWords(ByDomain):
    wildcards = ("domain",)
    tables = (BAG_OF_WORDS,)
    folder = "_words/{domain}"

    reference: str
    seed: int

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for share in cls.shares(plan, plan.domains[1:]):
            yield cls(**share, reference=plan.domains[0], seed=plan.study.seed)
