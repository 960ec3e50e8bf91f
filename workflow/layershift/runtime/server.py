"""The server of `workers`: python -m layershift.runtime.server SOCKET_DESCRIPTOR.

Standard input names stages to import ahead of their jobs, and its end ends the server.
"""

import contextlib
import gc
import importlib
import json
import multiprocessing
import os
import select
import signal
import socket
import sys
import threading
from typing import Any

from threadpoolctl import threadpool_limits

from layershift.runtime.execution import execute

# transformers puts these off until a model loads, which would be in every job anew.
_PARTS_OF_TRANSFORMERS = ("modeling_layers", "masking_utils", "models.auto.tokenization_auto")


def serve(listener: socket.socket) -> None:
    waiting: list[str] = []
    while True:
        ready, _, _ = select.select([listener, sys.stdin], [], [], 0 if waiting else None)
        if sys.stdin in ready:
            if not (stages := os.read(0, 4096).decode()):
                return
            waiting += stages.split()
        elif listener in ready:
            connection, _ = listener.accept()
            with connection, connection.makefile("rb") as stream:
                if line := stream.readline():
                    _import((request := json.loads(line))["stage"])
                    fork = multiprocessing.get_context("fork").Process
                    fork(target=_work, args=(request, connection)).start()
        else:
            _import(waiting.pop(0))


def _import(stage: str) -> None:
    with contextlib.suppress(Exception):  # the job meets the same error, and reports it
        importlib.import_module(f"layershift.stages.{stage}.run")
        for part in _PARTS_OF_TRANSFORMERS if "transformers" in sys.modules else ():
            importlib.import_module(f"transformers.{part}")
    gc.freeze()  # or each job's collector would walk, and so copy, all that is imported


def _work(request: dict[str, Any], connection: socket.socket) -> None:
    gc.enable()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.chdir(request["folder"])
    os.environ.update(request["variables"])
    # The libraries read Snakemake's variables for the number of threads only on import.
    threadpool_limits(threads := int(os.environ["OMP_NUM_THREADS"]))
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(threads)
    threading.Thread(target=_end_with, args=(connection,), daemon=True).start()
    connection.sendall(b"%d" % execute(request))
    os._exit(0)


def _end_with(connection: socket.socket) -> None:
    """Snakemake ends a job by ending its command."""
    with contextlib.suppress(OSError):
        connection.recv(1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    gc.disable()  # a quarter of an import's time
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    serve(socket.socket(fileno=int(sys.argv[1])))
    for job in multiprocessing.active_children():
        job.terminate()
