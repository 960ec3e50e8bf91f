"""Run a study through a real Slurm that loses one of its two nodes, and compare with a local run.

apt-get install slurm-wlm munge iproute2
sudo .venv/bin/python tests/system/slurm.py
"""

import os
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import cluster
import toy
import yaml

WITHOUT_ACCOUNTING = {"slurm-status-command": "squeue", "slurm-no-account": True}
QUICK = {
    "cores": 1,
    "slurm-init-seconds-before-status-checks": 2,
    "seconds-between-status-checks": 2,
}
# The job that loses its node embeds the assessment's labelled texts.
VICTIM = "rule_assessed_vectors_wildcards_tiny_topics"
SHARDS = "cluster/toy/parts/_previous/assessed/tiny/topics.h5.shards/*.h5"
LOG = "cluster/toy/logs/assessed_vectors/tiny/topics.log"


def write_profile(folder):
    cluster.sh(toy.LAYERSHIFT, "init", "--profile", "slurm", cwd=folder)
    path = folder / "profiles/slurm/config.yaml"
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | WITHOUT_ACCOUNTING | QUICK))


def lose_a_node(folder, nodes, run):
    """Once its job has saved a shard, and while it writes the next."""

    def wait_for(look, seconds):
        while not (found := look()):
            assert run.poll() is None, "the run ended before it lost a node"
            time.sleep(seconds)
        return found

    name = wait_for(lambda: cluster.running_jobs().get(VICTIM), 0.5)
    wait_for(lambda: any(folder.glob(SHARDS)) and any(folder.glob(f"{SHARDS}.*.partial")), 0.002)
    nodes[name].kill()
    print(f"{name} is lost", flush=True)


def main(folder):
    os.environ["LAYERSHIFT_CACHE"] = str(folder / "cache")
    toy.write_dated_study(folder)
    write_profile(folder)
    (state := folder / "state").mkdir()
    with cluster.slurm(state) as nodes:
        command = toy.command("cluster", "--profile", "slurm")
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as run:
            lose_a_node(folder, nodes, run)
        assert run.returncode == 0
    jobs = Counter((job["NodeList"], job["JobState"]) for job in cluster.ended_jobs(state))
    print(*(f"{node}: {count} {end}" for (node, end), count in sorted(jobs.items())), sep="\n")
    assert all(jobs[node, "COMPLETED"] for node in nodes)
    assert [end for _, end in jobs.elements() if end != "COMPLETED"] == ["NODE_FAIL"]
    assert "keeping the vectors" in (folder / LOG).read_text()
    assert not list(folder.glob("cluster/**/*.partial"))
    toy.finish(folder, "local")
    toy.assert_same_tables(folder, "local", "cluster")


if __name__ == "__main__":
    cluster.enter_namespaces()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
