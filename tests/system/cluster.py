"""A real Slurm of two nodes on this machine, which has no accounting database.

It lives in network, mount and process namespaces of its own, so it changes no file or interface of
this machine and reaches no network. Each node has its own address, host name, processes and
temporary folder. All other files are shared.
"""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

ADDRESSES = {"head": "10.0.0.1", "node1": "10.0.0.2", "node2": "10.0.0.3"}
NODES = list(ADDRESSES)[1:]
CONFIG = """
ClusterName=toy
SlurmctldHost=head
SlurmUser=root
AuthInfo=socket={state}/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SlurmdTimeout=30
StateSaveLocation={state}
SlurmdSpoolDir={state}/%n
SlurmctldPidFile={state}/slurmctld.pid
SlurmdPidFile={state}/%n.pid
JobCompType=jobcomp/filetxt
JobCompLoc={state}/jobs.txt
NodeName={nodes} CPUs=1 RealMemory=16000
PartitionName=main Nodes={nodes} Default=YES State=UP
"""
UNSHARE = ["unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
# It says when it has its namespaces, and then waits for its end of the link.
BOOT = """
echo; read -r _
hostname {name}
mount -t tmpfs tmpfs "$TMPDIR"
ip link set lo up
ip address add {address}/24 dev eth0
ip link set eth0 up
slurmd -D >&2 &
wait
"""


def sh(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, **options)


def enter_namespaces():
    """Start the script again as the first process of new namespaces. They end when it does."""
    if os.environ.get("TOY_CLUSTER") != "inside":
        os.environ["TOY_CLUSTER"] = "inside"
        os.execvp("unshare", [*UNSHARE, sys.executable, *sys.argv])


@contextlib.contextmanager
def slurm(state):
    """Gives each node's process, and killing one cuts that node's power.

    Call `enter_namespaces` first.
    """
    assert os.getpid() == 1, "this would change the machine's own network and mounts"
    _set_up_head(state)
    munge = [
        f"--{name}={state}/munge.{name.split('-')[0]}"
        for name in ("key-file", "socket", "pid-file", "seed-file")
    ]
    with contextlib.ExitStack() as stack:
        log = stack.enter_context((state / "daemons.log").open("w"))

        def start(*command, **streams):
            process = stack.enter_context(subprocess.Popen(command, stderr=log, **streams))
            stack.callback(process.kill)
            return process

        for command in (["munged", "--foreground", "--force", *munge], ["slurmctld", "-D"]):
            daemon = start(*command, stdout=log)
            time.sleep(2)
            assert daemon.poll() is None, (state / "daemons.log").read_text()
        nodes = {name: _boot(name, start) for name in NODES}
        sh("srun", "--immediate=60", "--mem=100", f"--nodes={len(NODES)}", "true")
        yield nodes


def running_jobs():
    """The node of each running job, by the comment in which Snakemake names its rule."""
    query = ["squeue", "--noheader", "--states=running", "--format=%k %N"]
    return dict(map(str.split, sh(*query, capture_output=True, text=True).stdout.splitlines()))


def ended_jobs(state):
    """Slurm's record of each attempt that Snakemake sent."""
    lines = (state / "jobs.txt").read_text().splitlines()
    jobs = (dict(field.split("=", 1) for field in line.split() if "=" in field) for line in lines)
    return [job for job in jobs if job["Name"] != "true"]


def _set_up_head(state):
    sh("hostname", "head")
    sh("ip", "link", "add", "name", "switch", "type", "bridge")
    sh("ip", "address", "add", f"{ADDRESSES['head']}/24", "dev", "switch")
    for link in ("lo", "switch"):
        sh("ip", "link", "set", "dev", link, "up")
    hosts = {"localhost": "127.0.0.1"} | ADDRESSES
    (state / "hosts").write_text("".join(f"{ip} {name}\n" for name, ip in hosts.items()))
    sh("mount", "--bind", state / "hosts", "/etc/hosts")
    sh("mount", "-t", "tmpfs", "tmpfs", "/etc/slurm")
    Path("/etc/slurm/slurm.conf").write_text(CONFIG.format(state=state, nodes=",".join(NODES)))
    sh("mungekey", "--create", f"--keyfile={state}/munge.key")
    (state / "tmp").mkdir()
    os.environ["TMPDIR"] = str(state / "tmp")


def _boot(name, start):
    script = BOOT.format(name=name, address=ADDRESSES[name])
    node = start(*UNSHARE, "sh", "-ec", script, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert node.stdout.readline()
    sh("ip", "link", "add", "name", name, "type", "veth", "peer", "name", "eth0", "netns", node.pid)
    sh("ip", "link", "set", "dev", name, "master", "switch", "up")
    os.write(node.stdin.fileno(), b"\n")
    return node
