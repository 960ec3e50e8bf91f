"""What the benchmarks of scale share: made-up text, and the cost of one command."""

import os
import subprocess
import sys
from typing import NamedTuple

import numpy as np

_VOCABULARY, _BLOCK = 100_000, 10_000


class Cost(NamedTuple):
    """Processor seconds, which other work on the machine hardly moves, and peak memory."""

    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.0f} s, {self.megabytes:,.0f} MB"


def measure(*command, **options):
    # Linux starts a child's peak at its parent's size, so the parent stays free of large imports.
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)


def write_lines(path, count, seed):
    """Lines of 5 to 35 words, whose frequencies follow Zipf's law."""
    letters = np.random.default_rng(0).integers(97, 123, (_VOCABULARY, 8), dtype=np.uint8)
    words = np.array(
        [bytes(row[: 2 + n % 7]).decode() for n, row in enumerate(letters)], dtype=object
    )
    rng = np.random.default_rng(seed)
    with path.open("w") as stream:
        for start in range(0, count, _BLOCK):
            ends = rng.integers(5, 36, min(_BLOCK, count - start)).cumsum().tolist()
            drawn = words[(_VOCABULARY ** rng.random(ends[-1])).astype(int) - 1].tolist()
            stream.writelines(
                " ".join(drawn[a:b]) + "\n" for a, b in zip([0, *ends], ends, strict=False)
            )
    return path
