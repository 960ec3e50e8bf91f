"""Local jobs keep to the machine's cores, memory and GPUs."""

import contextlib
import itertools
import os
import re
from types import SimpleNamespace

import pytest

from layershift.cli import running
from layershift.runtime import machine

DOMAINS = [{"name": name, "files": ["data/garden {1}.txt"]} for name in "ab"]
TRAINING = {
    "name": "tuned",
    "base": "tiny",
    "objectives": [{"kind": "mlm", "train": {"domain": "a"}}],
}


@pytest.fixture
def asked(unrun):
    """Each rule's resources in a dry run, on a machine whose torch has these GPUs."""

    def asked(gpus, *arguments, **changes):
        project = unrun()
        project.edit("runtime/machine.py", "    if version(", f"    return {gpus}\n    if version(")
        done = project.snakemake("-n", *arguments, domains=DOMAINS, probes=[], **changes)
        assert done.returncode == 0, done.stderr
        found = re.findall(r"rule (\w+):\n(?: .*\n)*? +resources: (.*)", done.stdout + done.stderr)
        return {rule: dict(re.findall(r"(\w+)=(\d+)", listed)) for rule, listed in found}

    return asked


def test_under_auto_a_job_that_runs_a_model_takes_a_gpu_only_on_this_machine(asked):
    settings = {"embed": {"device": "auto"}, "adaptations": [TRAINING | {"processes": 2}]}
    here = asked(["x", "y"], **settings)
    assert (here["embed"]["gpu"], here["adapt"]["gpu"], here["adapt"]["nodes"]) == ("1", "2", "1")
    assert "gpu" not in here["divergence"] and "nodes" not in here["embed"]
    assert "gpu" not in asked(["x", "y"], "--executor", "slurm", "-j", "2", **settings)["embed"]


def test_a_job_larger_than_the_machine_still_runs(asked):
    adaptation = TRAINING | {"processes": 2, "batch_size": 10**7}
    found = asked(["x"], embed={"device": "auto"}, adaptations=[adaptation])["adapt"]
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 10**6
    assert (int(found["gpu"]), int(found["mem_mb"])) == (1, memory)


def test_jobs_side_by_side_get_different_gpus(tmp_path, monkeypatch):
    monkeypatch.setenv(machine.VISIBLE, "x,y,z")

    def taken(stack, count):
        stack.enter_context(machine.gpus_of_a_job("xyz", count, tmp_path))
        return os.environ[machine.VISIBLE]

    with contextlib.ExitStack() as first:
        assert taken(first, 1) == "x"
        for _ in range(2):
            with contextlib.ExitStack() as second:
                assert taken(second, 2) == "y,z"


@pytest.mark.parametrize(("jobs", "cores"), [(9, 4), (3, 3)])
def test_a_number_of_jobs_does_not_lift_the_limit_on_cores(monkeypatch, jobs, cores):
    seen, cli = [], running._snakemake_cli()
    monkeypatch.setattr(cli, "args_to_api", lambda parsed, parser: seen.append(parsed))
    monkeypatch.setattr(running, "Interrupts", SimpleNamespace(arm=list, was_stopped=False))
    running._snakemake(["--cores", "4", "-j", str(jobs)], [], is_local=True)
    assert (seen[0].cores, seen[0].jobs) == (cores, None)


@pytest.mark.parametrize(
    ("profile", "cores", "given"),
    [(None, None, "all"), (None, 1, "1"), ("slurm", 3, "3"), ("slurm", None, None)],
)
def test_cores_are_all_unless_given_or_left_to_a_profile(monkeypatch, profile, cores, given):
    calls = []
    monkeypatch.setattr(running.subprocess, "call", calls.append)
    running.run_workflow(None, profile, ["-n"], cores)
    assert dict(itertools.pairwise(calls[0])).get("--cores") == given


@pytest.mark.parametrize("is_variable", [True, False])
@pytest.mark.parametrize(("settings", "cores"), [(None, None), ("keep-going: true", "all")])
def test_a_profile_counts_wherever_it_is_named(monkeypatch, write, is_variable, settings, cores):
    profile = str(write("mine/config.yaml", settings).parent) if settings else "slurm"
    calls = []
    monkeypatch.setattr(running.subprocess, "call", calls.append)
    running.run_workflow(None, profile, ["-n"])
    if is_variable:
        monkeypatch.setenv("SNAKEMAKE_PROFILE", profile)
    running.run_workflow(None, None, ["-n"] if is_variable else ["--profile", profile, "-n"])
    assert calls[0] == calls[1] and dict(itertools.pairwise(calls[1])).get("--cores") == cores


@pytest.mark.parametrize(
    ("flags", "expected"), [("avx2 amx_bf16", True), ("avx512_bf16", True), ("avx512f", False)]
)
def test_bfloat16_is_offered_where_the_processor_has_it(monkeypatch, write, flags, expected):
    monkeypatch.setattr(machine, "_nvidia_gpus", list)
    assert machine.has_bfloat16(write("cpuinfo", f"flags : fpu {flags}\n")) == expected
