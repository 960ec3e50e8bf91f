"""Jobs on a cluster, which parse the Snakefile again. tests/system/slurm.py has a real Slurm."""

import os
from types import SimpleNamespace

from layershift.disk import read_rows
from layershift.runtime import handover

# A queue in which the user edits the study while a job waits.
SLURM = {
    "sbatch": """sed -i.old 's/size: 40/size: 5/' study.yaml
        for last; do :; done; sh -c "${last#--wrap=}" >job.log 2>&1; echo 1""",
    "srun": 'while [ "${1#-}" != "$1" ]; do shift; done; exec "$@"',
    "squeue": "echo '1|COMPLETED'",
    "sacct": "echo 'There is no accounting database.' >&2; exit 1",
    "scontrol": "echo 'MinJobAge = 300 sec'",
    "sinfo": "echo 'main*'",
}
OPTIONS = "--slurm-status-command squeue --slurm-no-account --retries 0 --latency-wait 0"
OPTIONS += " --seconds-between-status-checks 0 --slurm-init-seconds-before-status-checks 1"
SAMPLE = "results/toy/samples/garden.jsonl"


def test_a_queued_job_keeps_the_settings_that_its_run_started_with(unrun, write, tmp_path):
    project = unrun()
    project.folder = project.folder.rename(tmp_path / "my study é")  # Snakemake would expand a $
    for name, script in SLURM.items():
        write(f"slurm/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    path = {"PATH": f"{tmp_path / 'slurm'}{os.pathsep}{os.environ['PATH']}"}
    project.finish("--profile", "slurm", "--", SAMPLE, *OPTIONS.split(), environment=path)
    assert "size: 5" in (project.folder / "study.yaml").read_text()
    assert len(list(read_rows(project.folder / SAMPLE))) == 3 * 40


def test_a_job_knows_which_rules_its_run_has_forced(tmp_path):
    def workflow(is_job, *forced):
        return SimpleNamespace(
            remote_exec=is_job,
            resource_settings=SimpleNamespace(nodes=1),
            dag_settings=SimpleNamespace(forceall=False, forcerun=forced),
            sourcecache=SimpleNamespace(runtime_cache_path=tmp_path),
        )

    assert not handover.is_forced(job := workflow(True), "embed")
    handover.leave_forced_rules(workflow(False, "embed"))
    assert handover.is_forced(job, "embed") and not handover.is_forced(job, "states")
