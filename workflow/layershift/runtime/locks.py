"""One run at a time in a study's results. Snakemake's own locks are for a whole folder of studies.

The system lifts a lock when its process dies. A run also leaves a note of who it is until it ends,
for file systems without locks, and for clusters, whose jobs may outlive the run that sent them.
"""

import atexit
import fcntl
import functools
import json
import os
import socket
from pathlib import Path
from typing import IO, Any

import psutil

from layershift.errors import InputError


def lock_file(results: Path) -> Path:
    return results / ".lock"


def hold(results: Path, is_local: bool) -> None:
    """Until this process ends. It may ask more than once."""
    file = _acquire(results.resolve())
    note = {"host": socket.gethostname(), "process": _identity(os.getpid()), "is_local": is_local}
    file.truncate(0)
    file.write(json.dumps(note))
    file.flush()


@functools.cache
def _acquire(results: Path) -> IO[str]:
    results.mkdir(parents=True, exist_ok=True)
    file = lock_file(results).open("a+", encoding="utf-8")
    busy = InputError(f"Another run is working on {results}. Wait for it to end, or stop it.")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise busy from None
    except OSError:  # this file system has no locks
        pass
    file.seek(0)
    if note := json.loads(file.read() or "{}"):
        is_here = note["host"] == socket.gethostname()
        if is_here and note["process"] == _identity(note["process"][0]):
            raise busy
        if not (is_here and note["is_local"]):
            raise InputError(
                f"A run on {note['host']} is working on {results}, or was killed. If nothing of it "
                "is running (on a cluster, see `squeue --me`), add `-- --unlock` to `layershift "
                f"run` once, or delete {lock_file(results)}."
            )
    atexit.register(file.truncate, 0)
    return file


def _identity(pid: int) -> list[Any] | None:
    """With the time that it started, since process ids are used again."""
    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else [pid, process.create_time()]
    except psutil.Error:
        return None
