"""Check a domain's sample: what was dropped, near-duplicates, and text that is not prose."""

from collections.abc import Iterator
from typing import Self

from layershift.stages.by_domain import ByDomain
from layershift.stages.plan import Plan
from layershift.tables import Table

# Every stage that reads a source adds its rows.
DATA_CHECKS = Table(
    "data_checks",
    use=str,
    name=str,
    dataset=str,
    model=str,
    check=str,
    label=str,
    detail=str,
    count=int,
    total=int,
)


class CheckSample(ByDomain):
    wildcards = ("domain",)
    own_inputs = ("texts", "counts")
    tables = (DATA_CHECKS,)
    folder = "_words/{domain}"

    # By domain, under whose name stands what was dropped: `split_by` reads it for all its slices.
    sources: dict[str, str]

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for share in cls.shares(plan, plan.domains):
            names = share.get("together") or [share["domain"]]
            yield cls(**share, sources={name: plan.sources[name].name for name in names})

    def of_domain(self, domain: str) -> Self:
        own = {"sources": {domain: self.sources[domain]}}
        return super().of_domain(domain).model_copy(update=own)
