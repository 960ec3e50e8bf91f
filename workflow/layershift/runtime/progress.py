"""The Snakemake logger plugin `layershift`: progress, and then the findings or the failure."""

import json
import logging
import os
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskID,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from layershift.runtime import outcome
from layershift.runtime.interrupts import Interrupts
from layershift.stages.job import events_file

_SECONDS_BETWEEN_LOOKS = 0.5
_TEXTS_BETWEEN_LINES = 1_000_000


@dataclass
class _Running:
    title: str
    log: Path
    bar: TaskID
    findings: Path | None
    bytes_read: int = 0
    lines_printed: int = 0

    def new_events(self) -> Iterator[dict[str, Any]]:
        """A file, and not a pipe, so that jobs on a cluster's other nodes are heard too."""
        if (path := events_file(self.log)).is_file():
            *lines, _ = path.read_bytes()[self.bytes_read :].split(b"\n")
            self.bytes_read += sum(len(line) + 1 for line in lines)
            yield from map(json.loads, lines)


class LogHandler(LogHandlerBase):
    """Bars on a terminal; elsewhere, a line for each finished job."""

    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __post_init__(self) -> None:
        os.environ[outcome.WATCHED] = "1"
        self._console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
        self._bars = Progress(
            *(
                TextColumn("{task.description}"),
                BarColumn(),
                TaskProgressColumn(),
                TimeElapsedColumn(),
            ),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            disable=not self._console.is_terminal,
        )
        self._overall = self._bars.add_task("Planning", total=None)
        self._running: dict[int, _Running] = {}
        self._failures: dict[int, str] = {}  # by job, until a retry succeeds
        self._errors: list[str] = []  # Snakemake's own
        self._has_findings = False
        self._closed_event = threading.Event()
        self._bars.start()
        threading.Thread(target=self._watch, daemon=True).start()

    def emit(self, record: Any) -> None:
        event = getattr(record, "event", None)
        if event == LogEvent.JOB_INFO and record.log:
            self._start(record)
        elif event == LogEvent.JOB_FINISHED and record.job_id in self._running:
            self._finish(record.job_id)
        elif event == LogEvent.JOB_ERROR and record.jobid in self._running:
            self._fail(record.jobid, getattr(record, "rule_msg", None))
        elif event in (LogEvent.RUN_INFO, LogEvent.PROGRESS):
            is_first = event == LogEvent.RUN_INFO
            done, total = (0, record.stats["total"]) if is_first else (record.done, record.total)
            steps = f"{done} of {total} steps"
            self._bars.update(self._overall, completed=done, total=total, description=steps)
        elif record.levelno >= logging.ERROR:
            self._errors.append(record.getMessage())

    def close(self) -> None:
        if self._closed_event.is_set():
            return
        self._closed_event.set()
        self._hide_bars()
        errors = "\n".join(self._errors)
        failures = "\n\n".join(dict.fromkeys(self._failures.values()))
        if outcome.says_disk_is_full(errors):
            failures = outcome.DISK_FULL
        message = failures or outcome.says_cannot_write(errors) or errors
        if message and not Interrupts.was_stopped:
            print(message, file=sys.stderr)

    def _start(self, record: Any) -> None:
        title = " ".join([record.rule_name, *record.wildcards.values()])
        findings = next((Path(p) for p in record.output if p.endswith("findings.txt")), None)
        bar = self._bars.add_task(f"  {title}", total=None)
        self._running[record.jobid] = _Running(title, Path(record.log[0]), bar, findings)
        if not record.local and outcome.ON_A_CLUSTER in os.environ:
            self._console.print(f"sent  {title}")

    def _finish(self, jobid: int) -> None:
        seconds = next(t.elapsed for t in self._bars.tasks if t.id == self._running[jobid].bar)
        job = self._end(jobid)
        if self._failures.pop(jobid, None) and not self._failures:
            self._errors.clear()  # they were Snakemake's account of the attempts that failed
        if not self._has_findings:
            self._console.print(f"done  {job.title} ({seconds:.0f} s)")
        if job.findings:  # the figure files may take a while yet
            self._has_findings = True
            self._hide_bars()
            outcome.print_findings(job.findings.parent)
            self._bars.start()

    def _fail(self, jobid: int, said_by_executor: str | None) -> None:
        job = self._end(jobid)
        if outcome.is_full(job.log.parent):
            self._failures[jobid] = outcome.DISK_FULL
        elif (note := outcome.failure_note(job.log)).is_file():
            self._failures[jobid] = note.read_text(encoding="utf-8")
        elif said_by_executor:
            cause = said_by_executor.partition("sbatch call:")[0].strip()  # the call is a page long
            log = f" Its log is {job.log}." if job.log.is_file() and job.log.stat().st_size else ""
            self._failures[jobid] = f"The job '{job.title}' failed. {cause}{log}"
        else:
            self._failures[jobid] = (
                f"The job '{job.title}' ended without a message. It may have run out of memory or "
                f"time, or been killed. Its log is {job.log}."
            )

    def _end(self, jobid: int) -> _Running:
        self._show_events(job := self._running.pop(jobid))
        events_file(job.log).unlink(missing_ok=True)
        self._bars.remove_task(job.bar)
        return job

    def _watch(self) -> None:
        while not self._closed_event.wait(_SECONDS_BETWEEN_LOOKS):
            with self.lock:
                for job in self._running.values():
                    self._show_events(job)

    def _show_events(self, job: _Running) -> None:
        for event in job.new_events():
            if "message" in event:
                self._console.print(f"      {job.title}: {event['message']}")
            elif event["total"]:
                self._bars.update(job.bar, completed=event["done"], total=event["total"])
            else:
                count = f"{job.title}: {event['done']:,} texts read"
                self._bars.update(job.bar, description=f"  {count}")
                if self._bars.disable and event["done"] >= job.lines_printed * _TEXTS_BETWEEN_LINES:
                    job.lines_printed += 1
                    self._console.print(f"      {count}")

    def _hide_bars(self) -> None:
        if self._console.is_terminal:
            self._bars.stop()
