"""Read an assessment's labelled texts or a new domain, or at once all that come from `split_by`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Self

from layershift.config import SplitBy, added_later
from layershift.config.assessments import NewSource
from layershift.corpora.parts import Part
from layershift.corpora.reading import Slice
from layershift.registry.tasks import TaskName
from layershift.stages.check_sample import DATA_CHECKS
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage


class AssessedTexts(Stage):
    """A source goes by its assessment's name, and new texts have a dot and their own after it."""

    wildcards = ("assessed",)
    reads_sources = True
    tables = (DATA_CHECKS,)
    folder = "_assessed/{assessed}"

    assessed: str  # empty for several
    parts: dict[str, Part]
    split_by: dict[str, SplitBy]
    slices: dict[str, list[Slice]]
    logged_columns: dict[str, list[str]]
    seed: int
    tasks: dict[str, TaskName] = added_later({})  # of those whose task is not the usual one

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        jobs, of = defaultdict(list), {}
        for assessment in plan.assessments.values():
            for name, source in assessment.sources.items():
                jobs["" if name in plan.assessed_slices else name].append((name, source))
                of[name] = assessment
        for name, sources in jobs.items():
            yield cls(
                assessed=name,
                parts={n: Part.of(plan.study, source) for n, source in sources},
                split_by={
                    n: s.split_by for n, s in sources if isinstance(s, NewSource) and s.split_by
                },
                slices={} if name else plan.assessed_slices,
                logged_columns={n: of[n].logged_columns for n, _ in sources},
                tasks={n: of[n].task for n, _ in sources if of[n].task != "single_label"},
                seed=plan.study.seed,
            )


def place_of(assessed: str) -> tuple[str, str, str]:
    """The use, name and dataset under which the checks on these texts are filed."""
    assessment, _, domain = assessed.partition(".")
    return "assessment", assessment, domain or "labelled"
