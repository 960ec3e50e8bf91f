"""Rank the classifiers that are assessed on the same texts."""

from collections.abc import Iterator
from typing import Self

from layershift.assessment.ranges import errors_file
from layershift.assessment.tables import RANKING
from layershift.hashing import file_hash
from layershift.registry.tasks import TaskName
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage


class Rank(Stage):
    """A job goes by the first of its `rivals`, which are assessments."""

    wildcards = ("assessment",)
    tables = (RANKING,)
    folder = "_rankings/{assessment}"

    assessment: str
    rivals: list[str]
    domains: list[str]
    task: TaskName
    errors: str

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for group in plan.study.rivals:
            names = [each.name for each in group]
            domains = [each.partition(".")[2] for each in plan.sets_of(names[0])[1:]]
            task, errors = group[0].task, file_hash(errors_file())
            yield cls(assessment=names[0], rivals=names, domains=domains, task=task, errors=errors)
