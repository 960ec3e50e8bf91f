"""One vector per layer for each sampled text."""

import itertools
from collections.abc import Iterator
from typing import ClassVar, Self

from layershift.stages.by_domain import ByDomain
from layershift.stages.costs import BYTES_PER_TOKEN, TOKENS_PER_TEXT, Cost
from layershift.stages.encoding import Encoding
from layershift.stages.plan import Plan


class Embed(Encoding, ByDomain):
    wildcards: ClassVar[tuple[str, ...]] = ("model", "domain")
    own_inputs = ("texts",)
    directory = "embeddings"
    covers = ("layershift.encoding",)

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for model, share in itertools.product(plan.models, cls.shares(plan, plan.domains)):
            domains = set(share.get("together") or [share["domain"]])
            yield cls(
                **cls.of_model(plan, model),
                **share,
                pooling=plan.poolings(model),
                texts_in_use=plan.domains,
                related=[
                    f"assessed/{model}/{name}.h5"
                    for name, each in plan.assessed.items()
                    if each.model == model and domains.intersection(plan.domains_like(each))
                ],
            )

    @property
    def files(self) -> list[str]:
        return [self.of_domain(domain).file for domain in self.domains]

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        texts = sum(map(plan.texts_of, self.domains))
        read = 0 if self.together else input_bytes / BYTES_PER_TOKEN
        return self.inference(plan, read or TOKENS_PER_TEXT * texts)._replace(
            disk=self.vector_bytes(plan) * texts * len(self.pooling), is_alone=bool(self.together)
        )


def shared_vectors(plan: Plan) -> list[str]:
    """The files of assessed texts that may hold vectors of a domain's sample too."""
    return sorted({name for job in plan.jobs(Embed) for name in job.related})
