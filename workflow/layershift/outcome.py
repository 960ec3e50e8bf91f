"""What a run tells its user: progress, and last its findings or why it failed."""

import shutil
import sys
from pathlib import Path

PROGRESS_MARK = "layershift: "
DISK_FULL = (
    "The disk is full. Make room, or point `results_dir` at another one, and run again. "
    "Finished results stay, and `layershift run -- -n` estimates what all of them take."
)


def is_full(folder: Path) -> bool:
    """Then a job may not even have been able to say why it failed."""
    return folder.is_dir() and shutil.disk_usage(folder).free < 1 << 16


def forget_failures(logs: Path) -> None:
    for note in logs.rglob("*.error"):
        note.unlink(missing_ok=True)


def failures(logs: Path) -> list[str]:
    """The distinct messages that failed jobs left beside their logs."""
    notes = sorted(logs.rglob("*.error"))
    return list(dict.fromkeys(note.read_text(encoding="utf-8") for note in notes))


def print_failures(logs: Path) -> None:
    for message in failures(logs):
        print(f"\n{message}", file=sys.stderr)


def print_findings(results: Path) -> None:
    findings, report = results / "findings.txt", results / "report.html"
    if findings.is_file() and report.is_file():
        print(f"\n{findings.read_text(encoding='utf-8')}\nReport: {report}")
