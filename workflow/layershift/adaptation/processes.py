"""Running one function in several processes on this machine, for accelerate to join up."""

import multiprocessing
import os
import socket
import threading
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from typing import TypeVar

import torch

Result = TypeVar("Result")

_GRACE_SECONDS = 20


def run_together(count: int, main: Callable[[], Result], helper: Callable[[], object]) -> Result:
    """This process is rank 0 and runs `main`. Each other rank runs `helper`, which must pickle."""
    if count == 1:
        return main()
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    threads = max(1, torch.get_num_threads() // count)
    spawn = multiprocessing.get_context("spawn").Process
    others = [
        spawn(target=_as_rank, args=(rank, count, port, threads, helper), daemon=True)
        for rank in range(1, count)
    ]
    for other in others:
        other.start()
        threading.Thread(target=_watch, args=(other,), daemon=True).start()
    result = _as_rank(0, count, port, threads, main)
    for other in others:
        other.join()
    return result


def _watch(other: BaseProcess) -> None:
    """Rank 0 would wait half an hour for a process that has died."""
    other.join()
    if other.exitcode:
        time.sleep(_GRACE_SECONDS)  # if rank 0 meets the same error, its message is the better one
        os._exit(1)


def _as_rank(rank: int, count: int, port: int, threads: int, work: Callable[[], Result]) -> Result:
    os.environ.update(
        dict.fromkeys(("RANK", "LOCAL_RANK"), str(rank)),
        **dict.fromkeys(("WORLD_SIZE", "LOCAL_WORLD_SIZE"), str(count)),
        MASTER_ADDR="127.0.0.1",
        MASTER_PORT=str(port),
        OMP_NUM_THREADS=str(threads),
    )
    torch.set_num_threads(threads)
    result = work()
    torch.distributed.destroy_process_group()
    return result
