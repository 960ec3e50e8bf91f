"""Train an assessment's corrected model, and test it beside the classifier."""

from collections.abc import Iterator
from typing import Self

from layershift.assessment.tables import RETRAINED
from layershift.stages.costs import TOKENS_PER_TEXT, Cost, gpus
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage

_TOKENS = 1000 * 16 * TOKENS_PER_TEXT  # of the longest training


class Retrain(Stage):
    """It has no version: the job keeps a model that it would train again, and only tests it."""

    wildcards = ("retrained",)
    tables = (RETRAINED,)
    folder = "_retrained/{retrained}"

    retrained: str
    assessment: str
    model: str
    max_length: int | None
    prefix: str
    seed: int
    device: str

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for name, assessment in plan.retrained.items():
            model = plan.models[assessment.model]
            yield cls(
                retrained=name,
                assessment=assessment.name,
                model=model.name,
                max_length=model.max_length,
                prefix=model.prefix or "",
                seed=plan.study.seed,
                device=plan.study.embed.device,
            )

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        shape = plan.shape(self.model)
        activations = 100 * 32 * TOKENS_PER_TEXT * shape.hidden * shape.layers
        return Cost(
            flops=1.5 * shape.model_bytes * _TOKENS,
            memory=7 * shape.model_bytes + activations + 10 * input_bytes,
            gpus=gpus(self.device),
            disk=shape.model_bytes,
        )
