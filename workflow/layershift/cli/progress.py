"""Turning the lines of Snakemake and its jobs into a progress display."""

import re
from typing import Self

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskID,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)

from layershift.outcome import PROGRESS_MARK

_STEPS = re.compile(r"(\d+) of (\d+) steps")
_JOB = re.compile(rf"{PROGRESS_MARK}([^:]+): (.*)")
# A job on a cluster writes to a log of its own, so there only Snakemake tells of it.
_SENT = re.compile(r"Job (\d+) .* SLURM jobid (\S+) \(log: .*/rule_(\w+)/(.*?)/?[^/]*\)")
_FINISHED = re.compile(r"Finished jobid: (\d+)")


class Display:
    """Bars on a terminal; elsewhere, a line for each finished job."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._console = Console(stderr=True, highlight=False, markup=False)
        columns = (
            TextColumn("{task.description}"),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
        )
        is_plain = not self._console.is_terminal
        self._bars = Progress(*columns, console=self._console, transient=True, disable=is_plain)
        self._overall = self._bars.add_task(title, total=None)
        self._jobs: dict[str, TaskID] = {}
        self._sent: dict[str, str] = {}

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._console.is_terminal:
            self._bars.stop()

    def read(self, line: str) -> bool:
        """Take in a line of output, and say whether it was one about progress."""
        if steps := _STEPS.match(line):
            done, total = map(int, steps.groups())
            description = f"{self._title}: {done} of {total} steps"
            self._bars.update(self._overall, completed=done, total=total, description=description)
        elif job := _JOB.match(line):
            self._update_job(*job.groups())
        elif sent := _SENT.match(line):
            number, slurm_id, *names = sent.groups()
            self._sent[number] = " ".join(names).strip()
            self._console.print(f"sent  {self._sent[number]}, as Slurm job {slurm_id}")
        elif (finished := _FINISHED.match(line)) and finished[1] in self._sent:
            self._console.print(f"done  {self._sent.pop(finished[1])}")
        return bool(steps or job)

    def _update_job(self, name: str, message: str) -> None:
        if name not in self._jobs or message == "started":
            self._jobs[name] = self._bars.add_task(f"  {name}", total=None)
        task = self._jobs[name]
        if message == "done":
            seconds = next(t.elapsed for t in self._bars.tasks if t.id == task)
            self._bars.remove_task(self._jobs.pop(name))
            self._console.print(f"done  {name} ({seconds:.0f} s)")
        elif re.fullmatch(r"\d+%", message):
            self._bars.update(task, completed=int(message[:-1]), total=100)
        elif message != "started":
            self._console.print(f"      {name}: {message}")
