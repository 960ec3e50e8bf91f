"""Run a model once over assessed texts, for its head and all of its layers."""

from collections.abc import Iterator
from typing import Self

from layershift.stages.costs import BYTES_PER_TOKEN, TOKENS_PER_TEXT, Cost
from layershift.stages.encoding import Encoding
from layershift.stages.plan import Plan


class AssessedVectors(Encoding):
    wildcards = ("model", "assessed")
    directory = "assessed"

    assessed: str

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        in_use = [name for assessment in plan.study.assessments for name in assessment.sources]
        for assessment in plan.assessments.values():
            of_model = cls.of_model(plan, assessment.model) | {"layers": None}
            for name in assessment.sources:
                yield cls(**of_model, assessed=name, pooling=["mean"], texts_in_use=in_use)

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        shape, tokens = plan.shape(self.model), input_bytes / BYTES_PER_TOKEN
        cost, poolings = self.inference(plan, tokens), 2
        return cost._replace(
            memory=cost.memory + shape.model_bytes,  # the head comes with a second backbone
            disk=poolings * shape.vector_bytes * tokens / TOKENS_PER_TEXT,
        )
