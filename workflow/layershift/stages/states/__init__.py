"""Run a model once over a probe's dataset: each subword token's states, or each text's vectors."""

from collections.abc import Iterator
from typing import Self

from layershift.stages.costs import BYTES_PER_TOKEN, TOKENS_PER_TEXT, Cost
from layershift.stages.encoding import Encoding
from layershift.stages.plan import Plan
from layershift.stages.probe_dataset import datasets_of


class States(Encoding):
    wildcards = ("model", "dataset")
    directory = "states"

    dataset: str
    pooled: bool

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        needed = {
            (model, dataset.name): dataset.pooled
            for probe in plan.probes.values()
            for model in plan.study.models_of(probe)
            for dataset in datasets_of(probe).values()
        }
        in_use = [d.name for probe in plan.study.probes for d in datasets_of(probe).values()]
        for (model, dataset), pooled in needed.items():
            yield cls(
                **cls.of_model(plan, model),
                dataset=dataset,
                pooled=pooled,
                pooling=plan.poolings(model) if pooled else [],
                texts_in_use=in_use,
            )

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        tokens = input_bytes / BYTES_PER_TOKEN
        rows = tokens / TOKENS_PER_TEXT if self.pooled else tokens
        return self.inference(plan, tokens)._replace(disk=self.vector_bytes(plan) * rows)
