"""What a run tells its user last: its findings, or why it failed."""

import errno
import functools
import os
import re
import shutil
import sys
from pathlib import Path

from layershift.disk import read_json
from layershift.errors import InputError

WATCHED, ON_A_CLUSTER = "LAYERSHIFT_WATCHED", "LAYERSHIFT_ON_A_CLUSTER"  # environment variables
DISK_FULL = (
    "The disk is full. Make room, or point `results_dir` at another one, and run again. "
    "Finished results stay, and `layershift run -- -n` estimates what all of them take."
)


def is_watched() -> bool:
    """Whether the logger plugin shows progress and failures, so that nothing else has to."""
    return WATCHED in os.environ


def explain(error: BaseException) -> str | None:
    """The message for an error that the user can do something about."""
    if says_disk_is_full(str(error)):  # h5py and safetensors pass it on in errors of their own
        return DISK_FULL
    return says_cannot_write(str(error)) or (str(error) if isinstance(error, InputError) else None)


def says_cannot_write(text: str) -> str | None:
    """One line for an error's text, if it is the system's refusal of a path."""
    refusals = "|".join(map(os.strerror, (errno.EACCES, errno.EPERM, errno.EROFS)))
    if found := re.search(rf"\] ({refusals}): (['\"])(.*?)\2", text):
        return (
            f"{found[3]}: {found[1]}. Check the permissions. layershift writes to the working "
            "folder, `results_dir`, and the caches under XDG_CACHE_HOME (by default ~/.cache)."
        )
    return None


def says_disk_is_full(text: str) -> bool:
    return any(os.strerror(code) in text for code in (errno.ENOSPC, errno.EDQUOT))


def is_full(folder: Path) -> bool:
    """Then a job may not even have been able to say why it failed."""
    return folder.is_dir() and shutil.disk_usage(folder).free < 1 << 16


def failure_note(log: Path) -> Path:
    return log.with_suffix(".error")


def forget_messages(logs: Path) -> None:
    for path in (*logs.rglob("*.error"), *logs.rglob("*.events")):
        path.unlink(missing_ok=True)


def print_failures(logs: Path) -> None:
    notes = (note.read_text(encoding="utf-8") for note in sorted(logs.rglob("*.error")))
    for message in dict.fromkeys(notes):
        print(f"\n{message}", file=sys.stderr)


@functools.cache
def print_findings(results: Path) -> None:
    """Once, at the first moment that they are known to be current."""
    findings = (results / "findings.txt").read_text(encoding="utf-8")
    # An earlier run may have left a model that this one did not train.
    models = [
        results / row["model"] for row in read_json(results / "findings.json").get("retrained", ())
    ]
    places = [
        *(f"Corrected model: {path}" for path in models),
        f"Report: {results / 'report.html'}",
    ]
    print("", findings, *places, sep="\n", flush=True)
