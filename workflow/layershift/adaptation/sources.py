"""The sources of an adaptation, as a job's settings hold them."""

from typing import Self

from layershift.config import Objective, Section, Study
from layershift.corpora.parts import Part


class ObjectiveData(Section):
    kind: str
    task: str
    train: Part
    dev: Part | None
    tests: list[Part]

    @classmethod
    def of(cls, study: Study, objective: Objective) -> Self:
        return cls(
            kind=objective.kind,
            task=objective.task,
            train=Part.of(study, objective.train),
            dev=objective.dev and Part.of(study, objective.dev),
            tests=[Part.of(study, test, test.name) for test in objective.test],
        )


class TestSet(Section):
    """A test set of another objective or adaptation, which must stay out of training here too."""

    kind: str
    task: str
    part: Part

    @classmethod
    def all_of(cls, study: Study, objectives: list[Objective]) -> list[Self]:
        """Each once, and nameless: one more recipe on the same tests then changes nothing."""
        found = (
            cls(kind=objective.kind, task=objective.task, part=Part.of(study, test))
            for objective in objectives
            for test in objective.test
        )
        by_text = {test.model_dump_json(): test for test in found}
        return [by_text[text] for text in sorted(by_text)]


class AdaptationData(Section):
    """`later_tests` are those of the adaptations that are trained from this one."""

    name: str
    seed: int
    objectives: dict[str, ObjectiveData]
    target: Part | None
    unlabelled: Part | None
    later_tests: list[TestSet]
