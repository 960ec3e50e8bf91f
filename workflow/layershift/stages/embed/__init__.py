"""One vector per layer for each sampled text."""

import itertools
from collections.abc import Iterator
from typing import ClassVar, Self

from layershift.stages.costs import BYTES_PER_TOKEN, TOKENS_PER_TEXT, Cost
from layershift.stages.encoding import Encoding
from layershift.stages.plan import Plan


class Embed(Encoding):
    wildcards: ClassVar[tuple[str, ...]] = ("model", "domain")
    directory = "embeddings"
    covers = ("layershift.encoding",)

    domain: str

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for model, domain in itertools.product(plan.models, plan.domains):
            yield cls(
                **cls.of_model(plan, model),
                domain=domain,
                pooling=plan.poolings(model),
                texts_in_use=plan.domains,
            )

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        texts = plan.texts_of(self.domain)
        tokens = input_bytes / BYTES_PER_TOKEN or TOKENS_PER_TEXT * texts
        disk = self.vector_bytes(plan) * texts * len(self.pooling)
        return self.inference(plan, tokens)._replace(disk=disk)
