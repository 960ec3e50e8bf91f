"""Run a study through a real Slurm of one node, and compare its tables with a local run's.

    apt-get install slurm-wlm munge iproute2
    sudo .venv/bin/python tests/system/slurm.py

Slurm lives in network, mount and process namespaces of its own: it changes no file of this machine,
sees no other process, and reaches no network, as a compute node may not.
"""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import toy
import yaml

CONFIG = """
ClusterName=toy
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={state}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
StateSaveLocation={state}
SlurmdSpoolDir={state}/spool
SlurmctldPidFile={state}/slurmctld.pid
SlurmdPidFile={state}/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc={state}/jobs.txt
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs={cpus} RealMemory=16000
PartitionName=main Nodes=node Default=YES State=UP
"""


def sh(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, **options)


@contextlib.contextmanager
def slurm(state):
    sh("ip", "link", "set", "lo", "up")
    sh("ip", "address", "add", "127.0.0.2/8", "dev", "lo")  # without one, glibc resolves no address
    sh("mount", "-t", "tmpfs", "tmpfs", "/etc/slurm")
    host = socket.gethostname().split(".")[0]
    Path("/etc/slurm/slurm.conf").write_text(
        CONFIG.format(state=state, host=host, cpus=os.cpu_count())
    )
    sh("mungekey", "--create", f"--keyfile={state}/munge.key")
    munge = [
        f"--{name}={state}/munge.{name.split('-')[0]}"
        for name in ("key-file", "socket", "pid-file", "seed-file")
    ]
    with contextlib.ExitStack() as stack:
        log = stack.enter_context((state / "daemons.log").open("w"))
        for command in (
            ["munged", "--foreground", "--force", *munge],
            ["slurmctld", "-D"],
            ["slurmd", "-D", "-N", "node"],
        ):
            daemon = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(daemon.terminate)
            time.sleep(2)
            assert daemon.poll() is None, (state / "daemons.log").read_text()
        sh("srun", "--immediate=60", "--mem=100", "true")
        yield


def main(folder):
    toy.write_study(folder)
    sh(toy.LAYERSHIFT, "init", "--profile", "slurm", cwd=folder)
    profile = folder / "profiles/slurm/config.yaml"
    without_accounting = {"slurm-status-command": "squeue", "slurm-no-account": True}
    quick = {
        "cores": os.cpu_count(),
        "slurm-init-seconds-before-status-checks": 5,
        "seconds-between-status-checks": 2,
    }
    profile.write_text(profile.read_text() + yaml.safe_dump(without_accounting | quick))
    (state := folder / "state").mkdir()
    with slurm(state):
        for results, options in (("cluster", ["--profile", "slurm"]), ("local", [])):
            sh(*toy.command(results, *options), cwd=folder, stdout=subprocess.DEVNULL)
    jobs = (state / "jobs.txt").read_text()
    print(f"Slurm completed {jobs.count('JobState=COMPLETED') - 1} jobs")
    toy.assert_same_tables(folder, "local", "cluster")


if __name__ == "__main__":
    if sys.argv[1:] != ["inside"]:
        apart = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]
        os.execvp("unshare", [*apart, sys.executable, __file__, "inside"])
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
