"""Train one seed of an adaptation into a Hugging Face folder."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

from layershift.config import Adaptation
from layershift.stages.costs import TOKENS_PER_TEXT, Cost, gpus
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage

# The training data and the pins stand for these, so a new name or path retrains nothing.
_NOT_OF_TRAINING: Any = {
    **dict.fromkeys(("name", "base", "baseline", "seeds"), True),
    "objectives": {
        "__all__": {"train": True, "dev": True, "test": True, "self_training": {"unlabelled"}}
    },
    "regulariser": {"target"},
}


class Adapt(Stage):
    """`runs_in_use` are all runs of the study. Another model's folder is left from a renaming."""

    wildcards = ("run",)
    version: ClassVar[int | None] = 1

    run: str
    adaptation: Adaptation
    seed: int
    device: str
    runs_in_use: list[str] = []

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        in_use = [run for adaptation in plan.study.adaptations for run in adaptation.runs]
        for run, (adaptation, seed) in plan.runs.items():
            device = plan.study.embed.device
            yield cls(run=run, adaptation=adaptation, seed=seed, device=device, runs_in_use=in_use)

    def tracked(self) -> dict[str, Any]:
        return self.adaptation.model_dump(mode="json", exclude=_NOT_OF_TRAINING) | {
            "seed": self.seed
        }

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        adaptation, shape = self.adaptation, plan.shape(self.adaptation.base)
        passes = len(adaptation.objectives) + bool(adaptation.regulariser)
        tokens = adaptation.batch_size * passes * min(adaptation.max_length, 2 * TOKENS_PER_TEXT)
        steps = adaptation.steps * (3 if adaptation.self_training else 1)
        activations = 100 * tokens * shape.hidden * (shape.layers + shape.decoder_layers)
        copies = 2.5 if adaptation.lora else 7  # of the weights: gradients, moments, a checkpoint
        return Cost(
            flops=1.5 * shape.model_bytes * tokens * steps,
            memory=copies * shape.model_bytes * adaptation.processes
            + activations
            + 10 * input_bytes,
            gpus=gpus(self.device) * adaptation.processes,
            disk=shape.model_bytes,
        )
