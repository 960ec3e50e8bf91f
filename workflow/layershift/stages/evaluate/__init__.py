"""Score a trained model, and its base before training, on every dev and test set."""

from typing import Any

from layershift.stages.adapt import Adapt
from layershift.stages.costs import BYTES_PER_TOKEN, Cost, gpus
from layershift.stages.plan import Plan
from layershift.tables import Table

ADAPTATION = Table(
    "adaptation",
    adaptation=str,
    base=str,
    seed=int,
    stage=str,
    objective=str,
    dataset=str,
    metric=str,
    value=float,
)
TRAINING = Table(
    "training", adaptation=str, seed=int, objective=str, step=int, batches=int, loss=float
)


class Evaluate(Adapt):
    tables = (ADAPTATION, TRAINING)
    folder = "_runs/{run}"
    version = None

    def tracked(self) -> dict[str, Any]:
        return super().tracked() | {"base": self.adaptation.base}

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        shape = plan.shape(self.adaptation.base)
        flops = shape.model_bytes * (1e5 + input_bytes / BYTES_PER_TOKEN)
        return Cost(flops, 7 * shape.model_bytes + 10 * input_bytes, gpus(self.device))
