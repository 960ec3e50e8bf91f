import contextlib
import os
import signal
import subprocess
import sys

import pytest

from layershift.cli.locking import running_in


@pytest.mark.xdist_group("fresh")
def test_the_same_command_goes_on_after_a_kill(unrun):
    project = unrun()
    target = "results/toy/samples/chat.jsonl"
    project.run("--", "--list-rules")  # writes the study's file
    command = [sys.executable, "-c", "from layershift.cli.main import main; main()"]
    with subprocess.Popen(
        [*command, "run", "study.yaml", "--", "prepare"],
        cwd=project.folder,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        assert process.stderr.readline().startswith("done")
        os.killpg(process.pid, signal.SIGKILL)
    assert list((project.folder / ".snakemake/locks").iterdir())
    again = project.run("--", target)
    assert again.returncode == 0, again.stderr
    assert len((project.folder / target).read_text().splitlines()) == 120


def test_only_the_locks_of_a_dead_run_are_lifted(tmp_path):
    lifted = []

    def run():
        return running_in(tmp_path, lambda: lifted.append(True))

    with run(), run():
        pass
    with contextlib.suppress(KeyboardInterrupt), run():
        raise KeyboardInterrupt
    assert not lifted
    for _ in range(2):
        with run():
            assert lifted == [True]


def test_the_locks_of_a_killed_cluster_run_stay(tmp_path):
    with contextlib.suppress(KeyboardInterrupt), running_in(tmp_path, print, is_local=False):
        raise KeyboardInterrupt
    lifted = []
    with running_in(tmp_path, lambda: lifted.append(True)):
        assert not lifted
