"""Runs that are killed, stopped or started twice."""

import contextlib
import errno
import fcntl
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from layershift import InputError
from layershift.runtime import locks

CHAT = "results/toy/samples/chat.jsonl"
HOLD = """
import pathlib, sys
from layershift.runtime import locks
locks.hold(pathlib.Path(sys.argv[1]), sys.argv[2] == "local")
print(flush=True)
input()
"""


@pytest.fixture
def slow(unrun):
    """A project whose sampling waits for as long as the file `wait` is there."""
    project = unrun()
    waiting = (
        "    import pathlib, time\n"
        "    while 'toy' in str(job.log) and pathlib.Path('wait').exists():\n"
        "        pathlib.Path('waiting').touch()\n"
        "        time.sleep(0.1)\n"
    )
    project.edit("stages/sample/run.py", "    sizes = {", waiting + "    sizes = {")
    (project.folder / "wait").touch()
    return project


@contextlib.contextmanager
def sampling(project):
    with project.start("layershift", "run", "study.yaml", "--", CHAT) as process:
        try:
            while not (project.folder / "waiting").exists():
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.1)
            yield process
        finally:
            (project.folder / "wait").unlink(missing_ok=True)


def test_the_same_command_goes_on_after_a_kill(slow):
    with sampling(slow) as process:
        os.killpg(process.pid, signal.SIGKILL)
    slow.finish("--", CHAT)
    assert len((slow.folder / CHAT).read_text().splitlines()) == 120


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGTERM), (os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)],
)
def test_sigterm_and_ctrl_c_end_the_run_and_its_jobs(slow, send, number):
    with sampling(slow) as process:
        jobs = psutil.Process(process.pid).children(recursive=True)
        send(process.pid, number)
        _, said = process.communicate(timeout=60)  # the job would wait for ever
        assert (process.returncode, said.strip()) == (
            1,
            "Stopped. Finished results stay; run again to go on.",
        )
        _, alive = psutil.wait_procs(jobs, timeout=0.5)
        assert jobs and all(job.status() == psutil.STATUS_ZOMBIE for job in alive)


def test_a_second_run_of_a_study_is_refused_and_another_study_is_not(slow):
    with sampling(slow) as first:
        for second in (slow.run(), slow.snakemake(CHAT)):
            assert second.returncode and "Another run is working on" in second.stderr
        slow.finish("--", CHAT.replace("toy", "other"), study="other")
        (slow.folder / "wait").unlink()
        assert first.wait() == 0
    assert (slow.folder / CHAT).is_file()


@pytest.mark.parametrize("has_locks", [True, False])
@pytest.mark.parametrize("place", ["local", "cluster"])
def test_only_a_dead_local_runs_lock_is_taken_over(tmp_path, monkeypatch, place, has_locks):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    if not has_locks:
        monkeypatch.setattr(fcntl, "flock", refuse)
    command = [sys.executable, "-c", HOLD, tmp_path, place]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(InputError, match="Another run"):
            locks.hold(tmp_path, True)
        holder.kill()
    if place == "cluster":
        with pytest.raises(InputError, match="--unlock"):
            locks.hold(tmp_path, True)
    else:
        locks.hold(tmp_path, True)
        assert json.loads(locks.lock_file(tmp_path).read_text())["process"][0] == os.getpid()
