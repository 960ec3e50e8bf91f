"""Telling that a finished study has nothing to do, in less time than Snakemake takes to start.

The stamp is a hash of all that Snakemake would look at. Any difference leaves the verdict to it.
"""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from layershift.hashing import digest
from layershift.locations import PACKAGE, workflow_root
from layershift.stages.plan import Plan


class Stamp:
    """The settings and the code are taken as they are now, since they may change during a run."""

    def __init__(self, plan: Plan) -> None:
        root, self._results = workflow_root(), plan.results
        code = [root / "Snakefile", *root.glob("workflow/rules/*"), *PACKAGE.rglob("*.*")]
        jobs = [(job.stage_name(), job.names, job.tracked()) for job in plan.all_jobs()]
        self._causes = [jobs, _states(path for path in code if path.suffix != ".pyc")]

    def is_current(self) -> bool:
        path = stamp_file(self._results)
        return path.is_file() and path.read_text() == self._value()

    def has_causes_of(self, other: "Stamp") -> bool:
        return self._causes == other._causes

    def write(self) -> None:
        with contextlib.suppress(OSError):  # without it, the next run only takes a little longer
            stamp_file(self._results).write_text(self._value())

    def _value(self) -> str:
        ours = (path for path in self._results.glob("*") if path.name[0] != ".")
        files = [
            file for path in ours if path.name != "study.yaml" for file in (path, *path.rglob("*"))
        ]
        return digest([self._causes, _states(files)])


def stamp_file(results: Path) -> Path:
    return results / ".finished"


def _states(paths: Iterable[Path]) -> list[tuple[str, int, int]]:
    stats = {str(path): path.stat() for path in paths if path.is_file()}
    return sorted((path, stat.st_size, stat.st_mtime_ns) for path, stat in stats.items())
