"""How well words alone tell a domain from the reference."""

from collections.abc import Iterator
from typing import Self

from layershift.stages.plan import Plan
from layershift.stages.stage import Stage
from layershift.tables import Table

BAG_OF_WORDS = Table(
    "bag_of_words", reference=str, domain=str, split=int, a_distance=float, shared=float
)


class BagOfWords(Stage):
    wildcards = ("domain",)
    tables = (BAG_OF_WORDS,)
    folder = "_words/{domain}"

    domain: str
    reference: str
    seed: int

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for domain in plan.domains[1:]:
            yield cls(domain=domain, reference=plan.domains[0], seed=plan.study.seed)
