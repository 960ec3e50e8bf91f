"""Running one function in several processes on this machine, through torch's launcher."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import torch
from torch.distributed.elastic.multiprocessing.errors import ChildFailedError
from torch.distributed.launcher.api import LaunchConfig, elastic_launch

from layershift.errors import InputError


def launch(count: int, work: Callable[[bool], None]) -> None:
    """`work` must pickle. It is told whether its process is the main one."""
    if count == 1:
        return work(True)
    os.environ["OMP_NUM_THREADS"] = str(max(1, torch.get_num_threads() // count))
    config = LaunchConfig(
        min_nodes=1,
        max_nodes=1,
        nproc_per_node=count,
        max_restarts=0,
        rdzv_backend="c10d",
        rdzv_endpoint="127.0.0.1:0",
        local_addr="127.0.0.1",
    )
    with tempfile.TemporaryDirectory() as scratch:
        note = Path(scratch, "error")
        try:
            elastic_launch(config, _as_rank)(work, note)
        except ChildFailedError:
            if note.is_file():
                raise InputError(note.read_text(encoding="utf-8")) from None
            raise
    return None


def _as_rank(work: Callable[[bool], None], note: Path) -> None:
    try:
        work(os.environ["RANK"] == "0")
    except InputError as error:  # the launcher passes on a traceback, and not the error
        note.write_text(str(error), encoding="utf-8")
        raise
    torch.distributed.destroy_process_group()
