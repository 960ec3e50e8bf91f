"""Judge the paper's claims, word the findings and write the page."""

from collections.abc import Iterator
from typing import Self

from layershift.config import Study
from layershift.corpora import catalogue
from layershift.corpora.reading import Slice
from layershift.stages.fetch import Fetch
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage

SETTINGS = "parts/report.json"  # by which `layershift.load` draws the same charts
_CREDITS = {"name", "description", "licence", "citation", "caveat"}


class Report(Stage):
    """The page shows the study's settings, and credits its corpora."""

    study: Study
    credits: dict[str, dict[str, str]]
    slices: dict[str, list[Slice]] = {}

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        study = plan.study.model_dump(exclude={"mirror", "results_dir"}, exclude_unset=True)
        entries = (catalogue.entry(job.corpus) for job in plan.jobs(Fetch))
        credits = {entry.name: entry.model_dump(include=_CREDITS) for entry in entries}
        yield cls(study=Study(**study), credits=credits, slices=plan.slices | plan.assessed_slices)
