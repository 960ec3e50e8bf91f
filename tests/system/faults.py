"""Kill a run at random moments, fill its disk and damage a file; it must end with the same tables.

python tests/system/faults.py [--kills N]      # filling the disk mounts a tmpfs, which takes root
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import toy


def finish(folder, results):
    toy.finish(folder, results)
    toy.assert_same_tables(folder, "whole", results)


def kill(folder, kills, seconds):
    """The moments are spread over the run: each kill comes a while after the last one's restart."""
    rng, landed = random.Random(0), 0
    while landed < kills:
        with subprocess.Popen(
            toy.command("killed"),
            cwd=folder,
            start_new_session=True,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            time.sleep(rng.uniform(0.02, 0.3) * seconds)
            if process.poll() is None:
                children = psutil.Process(process.pid).children(recursive=True)
                os.killpg(process.pid, signal.SIGKILL)
                psutil.wait_procs(children, timeout=1)
                landed += 1
            else:
                assert process.returncode == 0, process.stderr.read()
                toy.assert_same_tables(folder, "whole", "killed")
                shutil.rmtree(folder / "killed")
    print(f"killed {landed} times")
    finish(folder, "killed")


def damage(folder):
    path = folder / "killed/toy/embeddings/tiny/chat.h5"
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    said = toy.run(folder, "killed").stderr.strip().splitlines()[-1]
    assert "tiny/chat.h5" in said and "delete it" in said, said
    print(said)
    path.unlink()
    finish(folder, "killed")


def fill_the_disk(folder):
    (disk := folder / "small").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=160k", "tmpfs", disk], check=True)
    try:
        said = toy.run(folder, "small").stderr.strip().splitlines()[-1]
        assert said.startswith("The disk is full"), said
        print(said)
        subprocess.run(["mount", "-o", "remount,size=64m", disk], check=True)
        finish(folder, "small")
    finally:
        subprocess.run(["umount", disk], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        toy.write_study(folder := Path(scratch))
        start = time.monotonic()
        toy.finish(folder, "whole")
        kill(folder, given.kills, time.monotonic() - start)
        damage(folder)
        if os.geteuid() == 0:
            fill_the_disk(folder)
