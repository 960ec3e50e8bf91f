"""Starting and calling the server that imports each library once, and forks for each job.

Importing torch and transformers takes longer than most jobs of a small study. A job's command hands
its request to the server and waits, so to Snakemake it is a shell command like any other.
"""

import atexit
import functools
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

ADDRESS = "LAYERSHIFT_WORKERS"  # an environment variable. Set to nothing, it turns the server off.


class Server(NamedTuple):
    address: str
    process: "subprocess.Popen[str]"


def preload(*stages: str) -> None:
    """Import what these stages need, while Snakemake is still starting."""
    if ADDRESS not in os.environ and (server := _own_server()):
        print(*stages, file=server.process.stdin, flush=True)


def offer_to_jobs() -> None:
    if ADDRESS not in os.environ and (server := _own_server()):
        os.environ[ADDRESS] = server.address


def hand_over(request: dict[str, Any]) -> int | None:
    """The job's exit code, or None if there is no server."""
    with socket.socket(socket.AF_UNIX) as connection:
        if not os.environ.get(ADDRESS) or connection.connect_ex(os.environ[ADDRESS]):
            return None
        surroundings = {"folder": str(Path.cwd()), "variables": dict(os.environ)}
        connection.sendall(json.dumps(request | surroundings).encode() + b"\n")
        return int(connection.recv(8) or 1)  # a process that was killed sends nothing


def start_server() -> Server | None:
    """It ends with this process."""
    if sys.platform != "linux":  # macOS's libraries do not survive a fork
        return None
    folder = tempfile.TemporaryDirectory(prefix="layershift-")  # which only this user can enter
    atexit.register(folder.cleanup)
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(address := f"{folder.name}/jobs")
        except OSError:  # the path is too long for a socket
            return None
        listener.listen(socket.SOMAXCONN)
        command = [sys.executable, "-P", "-m", "layershift.runtime.server", str(listener.fileno())]
        # It inherits the mask, so Ctrl-C cannot reach it before it has chosen to ignore that.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, text=True, pass_fds=[listener.fileno()]
            )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    atexit.register(process.kill)
    return Server(address, process)


_own_server = functools.cache(start_server)
