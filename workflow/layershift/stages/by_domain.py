"""Stages that work on one domain at a time.

Starting a job takes longer than the work on a small domain. So a study of many small domains has
one job for all of them, which keeps each domain's result and repeats only what has changed.
"""

import dataclasses
import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, Self, TypeVar

from layershift.config import added_later
from layershift.disk import atomic_write, read_json
from layershift.hashing import digest, file_hash
from layershift.stages.job import Job
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage

Rows = Mapping[str, list[dict[str, Any]]]  # by table


class Batchable(Stage):
    """The job for several domains lists them under `together`, and its last wildcard is empty."""

    own_inputs: ClassVar[tuple[str, ...]] = ("domain",)  # those with a file for each domain

    together: list[str] = added_later([])

    @property
    def domains(self) -> list[str]:
        return self.together or [self.names[self.wildcards[-1]]]

    def of_domain(self, domain: str) -> Self:
        """The settings that a job for this domain alone would have."""
        return self.model_copy(update={self.wildcards[-1]: domain, "together": []})


class ByDomain(Batchable):
    domain: str

    @staticmethod
    def shares(plan: Plan, domains: list[str]) -> list[dict[str, Any]]:
        """The values of those two fields for each job."""
        if plan.is_batched:
            return [{"domain": "", "together": domains}]
        return [{"domain": domain} for domain in domains]


StageT = TypeVar("StageT", bound=Batchable)


def each_domain(settings: StageT, job: Job) -> Iterator[tuple[StageT, Job, str]]:
    """Each domain's settings and job, and a hash of all that its result rests on."""
    for number, domain in enumerate(settings.together):
        job.progress(number, len(settings.together))
        own = settings.of_domain(domain)
        inputs = job.inputs | {name: [job.inputs[name][number]] for name in settings.own_inputs}
        hashes = [file_hash(path) for paths in inputs.values() for path in paths]
        key = digest([job.code, own.job_version, own.names, own.tracked(), hashes])
        yield own, dataclasses.replace(job, inputs=inputs, is_quiet=True), key


def write_tables(settings: StageT, job: Job, rows_of: Callable[[StageT, Job], Rows]) -> None:
    """Write the rows that `rows_of` gives for each of the job's domains."""
    parts = list(_kept(settings, job, rows_of)) if settings.together else [rows_of(settings, job)]
    for table in settings.tables:
        job.write(table, (row for part in parts for row in part[table.name]))


def _kept(settings: StageT, job: Job, rows_of: Callable[[StageT, Job], Rows]) -> Iterator[Rows]:
    """The files are no outputs, so they outlast a failure and the next run."""
    folder = job.output(settings.tables[0].name).with_name(f".{settings.stage_name()}")
    unused = set(folder.glob("*"))
    for own, own_job, key in each_domain(settings, job):
        if (path := folder / f"{key}.json") not in unused or job.is_forced:
            with atomic_write(path) as partial:
                partial.write_text(json.dumps(rows_of(own, own_job), default=lambda x: x.item()))
        unused.discard(path)
        yield read_json(path)
    for path in unused:
        path.unlink()
