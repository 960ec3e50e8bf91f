"""Telling the locks of a run that was killed from those of one that is still going."""

import contextlib
import fcntl
import socket
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO


@contextlib.contextmanager
def running_in(
    directory: Path, unlock: Callable[[], object], is_local: bool = True
) -> Iterator[list[int]]:
    """Gives the file descriptors that Snakemake must inherit, since it may outlive this process.

    Every run shares a lock that the system lifts when it dies, and leaves a mark until it ends.
    A mark in a file that nobody holds is a killed run's. On a cluster its jobs may live on, so
    there the locks are the user's to lift.
    """
    (directory / ".snakemake").mkdir(exist_ok=True)
    with (directory / ".snakemake/layershift.lock").open("ab+", buffering=0) as file:
        host = socket.gethostname().encode()  # the lock may not reach to other machines
        file.seek(0)
        if _take(file, fcntl.LOCK_EX | fcntl.LOCK_NB) and set(file.read().split()) == {host}:
            unlock()
        _take(file, fcntl.LOCK_SH)
        file.write((host if is_local else b"(cluster)") + b"\n")
        yield [file.fileno()]
        if _take(file, fcntl.LOCK_EX | fcntl.LOCK_NB):
            file.truncate(0)


def _take(file: IO[bytes], kind: int) -> bool:
    try:
        fcntl.flock(file, kind)
    except OSError:  # someone holds it, or this file system has no locks
        return False
    return True
