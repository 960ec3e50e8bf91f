"""Read an assessment's labelled texts, or one of its new domains."""

from collections.abc import Iterator
from typing import Self

from layershift.adaptation.sources import Part
from layershift.stages.check_sample import DATA_CHECKS
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage


class AssessedTexts(Stage):
    """`assessed` is the assessment's name, and for new texts a dot and the domain's after it."""

    wildcards = ("assessed",)
    reads_sources = True
    tables = (DATA_CHECKS,)
    folder = "_assessed/{assessed}"

    assessed: str
    part: Part
    seed: int

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for assessment in plan.assessments.values():
            for name, source in assessment.sources.items():
                part = Part.of(plan.study, source)
                yield cls(assessed=name, part=part, seed=plan.study.seed)


def place_of(assessed: str) -> tuple[str, str, str]:
    """The use, name and dataset under which the checks on these texts are filed."""
    assessment, _, domain = assessed.partition(".")
    return "assessment", assessment, domain or "labelled"
