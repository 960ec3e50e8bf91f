"""What the Snakefile does around its jobs. `workflow` is Snakemake's."""

import atexit
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from layershift.config.files import load_study
from layershift.errors import InputError
from layershift.runtime import handover, locks, outcome, records, workers
from layershift.runtime.disk_estimate import disk_estimate
from layershift.runtime.interrupts import Interrupts
from layershift.runtime.stamp import stamp_file
from layershift.stages.encoding import PREVIOUS, files_of_vectors
from layershift.stages.plan import Plan


def plan_of(config: Mapping[str, Any], workflow: Any) -> Plan:
    files = [Path(path) for path in workflow.overwrite_configfiles]
    try:
        plan = handover.plan_of_the_run(workflow, lambda: Plan(load_study(config, files)))
        if not workflow.remote_exec:
            records.reconcile(plan.results, workflow)
    except InputError as error:
        sys.exit(str(error))
    if workflow.output_settings.dryrun:
        atexit.register(print, *disk_estimate(plan), sep="\n", file=sys.stderr)
    return plan


def on_start(plan: Plan, workflow: Any) -> None:
    if Interrupts.is_armed:  # Snakemake has just put its own handler in its place
        Interrupts.arm()
    try:
        locks.hold(plan.results, workflow.local_exec)
    except (InputError, OSError) as error:
        sys.exit(outcome.explain(error) or str(error))
    records.leave_token(plan.results, workflow)
    stamp_file(plan.results).unlink(missing_ok=True)
    outcome.forget_messages(plan.results / "logs")
    if workflow.touch:
        return
    _move_stale_vectors_aside(plan, workflow.dag)
    if not workflow.local_exec:
        os.environ[outcome.ON_A_CLUSTER] = "1"
        handover.leave_forced_rules(workflow)
    elif not workflow.deployment_settings.deployment_method:
        workers.offer_to_jobs()


def on_success(plan: Plan, workflow: Any) -> None:
    """After a partial run, findings on the disk may be those of other settings."""
    findings = str(plan.results / "findings.txt")
    if not outcome.is_watched() and any(findings in job.output for job in workflow.dag.jobs):
        outcome.print_findings(plan.results)


def on_error(plan: Plan) -> None:
    if not outcome.is_watched():  # at exit, after Snakemake's last words and in another folder
        atexit.register(outcome.print_failures, plan.results.resolve() / "logs")


def _move_stale_vectors_aside(plan: Plan, dag: Any) -> None:
    """Snakemake would delete them, and their jobs may find most of their rows in them."""
    stale = {
        Path(p) for job in dag.needrun_jobs() if not dag.reason(job).forced for p in job.output
    }
    for name in files_of_vectors(plan):
        if (path := plan.results / name) in stale and path.is_file():
            (aside := plan.results / PREVIOUS / name).parent.mkdir(parents=True, exist_ok=True)
            path.replace(aside)
