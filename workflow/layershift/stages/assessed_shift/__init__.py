"""In a study without domains: how far an assessment's new texts have shifted, and in what way."""

from collections.abc import Iterator
from typing import Self

from layershift.config import Pairs, Sample
from layershift.stages.costs import FLOPS, Cost
from layershift.stages.explain import Explain
from layershift.stages.geometry import MODELS
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage


class AssessedShift(Stage):
    """`assessed` names the files of the labelled texts, and then those of each new domain."""

    wildcards = ("assessment",)
    tables = (*Explain.tables, MODELS)
    folder = "_assessed_shift/{assessment}"

    assessment: str
    model: str
    assessed: list[str]
    sample: Sample
    pairs: Pairs
    seed: int
    show_texts: bool
    is_over_time: bool

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        if assessment := (study := plan.study).compared_assessment:
            yield cls(
                assessment=assessment.name,
                model=assessment.model,
                assessed=plan.sets_of(assessment.name),
                show_texts=study.report.show_texts,
                is_over_time=study.is_over_time,
                **study.model_dump(include={"sample", "pairs", "seed"}),
            )

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        """It holds all texts, and the sampled vectors of two domains twice."""
        size = plan.shape(self.model).vector_bytes
        texts = input_bytes / size
        vectors = size * min(texts, self.sample.size * self.sample.splits)
        flops = len(self.assessed) * (FLOPS / 4 + 3e3 * vectors)
        return Cost(flops, 6 * vectors + 1e3 * texts)
