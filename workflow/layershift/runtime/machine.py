"""The processor and the GPUs that a study runs on, and handing the GPUs out to its jobs.

The Snakefile asks for them, so this module does without torch.
"""

import contextlib
import fcntl
import functools
import os
import platform
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

VISIBLE = "CUDA_VISIBLE_DEVICES"  # an environment variable


def has_bfloat16(processors: Path = Path("/proc/cpuinfo")) -> bool:
    """Whether the models would run on a processor with instructions for it. Only Linux says so."""
    flags = processors.read_text().split() if processors.is_file() else []
    return ("avx512_bf16" in flags or "amx_bf16" in flags) and not _nvidia_gpus()


def gpus_for(device: str) -> list[str]:
    """What jobs with that `device` would use: ids for `VISIBLE`, or one empty id for no choice."""
    if device in ("auto", "cuda") and _nvidia_gpus():
        return _nvidia_gpus()
    is_apple = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    return [""] if device not in ("auto", "cpu") or (device == "auto" and is_apple) else []


@functools.cache
def _nvidia_gpus() -> list[str]:
    if version("torch").endswith("+cpu") or not shutil.which("nvidia-smi"):
        return []
    if VISIBLE in os.environ:
        return [name for name in os.environ[VISIBLE].split(",") if name not in ("", "-1")]
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    done = subprocess.run(query, capture_output=True, text=True)
    return [] if done.returncode else done.stdout.split()


@contextlib.contextmanager
def gpus_of_a_job(slots: Sequence[str], count: int, results: Path) -> Iterator[None]:
    """Shows torch only the GPUs of `count` free slots. Snakemake sees to it that there are some.

    The system frees a slot when its job ends. Where it has no locks, the job sees every GPU.
    """
    taken: list[str] = []
    with contextlib.ExitStack() as stack:
        for number, gpu in enumerate(slots):
            if len(taken) < count and gpu and gpu not in taken:
                file = stack.enter_context((results / f".gpu-{number}").open("w"))
                with contextlib.suppress(OSError):
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    taken.append(gpu)
        if taken:
            os.environ[VISIBLE] = ",".join(taken)
        yield
