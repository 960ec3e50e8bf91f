"""Rank a pool by how much each text is like a target, and keep the best."""

from collections.abc import Iterator
from typing import Literal, Self

from layershift.adaptation.sources import TestSet
from layershift.config import EncoderOptions
from layershift.corpora.parts import Part
from layershift.stages.check_sample import DATA_CHECKS
from layershift.stages.costs import FLOPS, TOKENS_PER_TEXT, Cost
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage
from layershift.tables import Table

SELECTION_SCORES = Table(
    "selection_scores", selection=str, low=float, high=float, pool=int, selected=int
)
SELECTION_ORIGINS = Table(
    "selection_origins", selection=str, file=str, label=str, pool=int, selected=int
)


class Select(Stage):
    """`tests` are those of the adaptations that rest on the selection.

    `layer: auto` goes by how well the domains in `clustered` stand apart from the reference.
    """

    wildcards = ("selection",)
    untracked = ("model", "device")
    reads_sources = True
    tables = (SELECTION_SCORES, SELECTION_ORIGINS, DATA_CHECKS)
    folder = "_selections/{selection}"

    selection: str
    scorer: str
    top: int | None
    layer: int | Literal["auto"]
    pooling: str | None
    model: str
    encoder: EncoderOptions | None
    device: str
    clustered: list[str]
    pool: list[Part]
    like: Part
    tests: list[TestSet]
    seed: int

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        study = plan.study
        for name, selection in plan.selections.items():
            model, like = study.model_of(selection), selection.like.domain
            users = (a.name for a in plan.adaptations.values() if name in a.selections)
            objectives = [o for user in users for a in plan.lineage(user) for o in a.objectives]
            clustered = [like] if like in plan.domains[1:] else plan.domains[1:]
            yield cls(
                selection=name,
                **selection.model_dump(include={"scorer", "top", "layer", "pooling"}),
                model=model,
                encoder=study.encoder_options(plan.models[model]) if model else None,
                device=study.embed.device,
                clustered=clustered if model and selection.layer == "auto" else [],
                pool=[Part.of(study, source) for source in selection.pool],
                like=Part.of(study, selection.like),
                tests=TestSet.all_of(study, objectives),
                seed=study.seed,
            )

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        """A pool's size is not known before it is read: this is for 100,000 texts, or 5 million."""
        if self.model:
            return plan.shape(self.model).inference(TOKENS_PER_TEXT * 1e5, self.device)
        return Cost(600 * FLOPS, 1e9)
