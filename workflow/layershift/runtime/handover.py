"""What a run hands to its jobs on a cluster. `workflow` is Snakemake's.

Such a job parses the Snakefile again, perhaps hours later and with fewer arguments. Left to itself,
it would follow the study and the files as they are by then, and its result would be recorded under
the settings that the run started with.
"""

import functools
import itertools
import pickle
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from layershift.stages.plan import Plan


def is_local(workflow: Any) -> bool:
    """While the Snakefile is parsed, its executor is not known. Only a cluster's takes nodes."""
    return not (workflow.remote_exec or workflow.resource_settings.nodes)


def plan_of_the_run(workflow: Any, make: Callable[[], Plan]) -> Plan:
    """The run makes the plan, and its jobs read it."""
    name = f"plan-{next(_study_numbers(workflow.sourcecache.runtime_cache_path))}"
    if (plan := _receive(workflow, name)) is None:
        _leave(workflow, name, plan := make())
    return plan


def leave_forced_rules(workflow: Any) -> None:
    """Snakemake knows them only after the Snakefile is parsed, and does not pass them on."""
    _leave(workflow, "forced", _forced_rules(workflow))


def is_forced(workflow: Any, stage_name: str) -> bool:
    """Whether the user asked for this stage anew, with `--forceall` or `--forcerun`."""
    forces_all, rules = _receive(workflow, "forced") or _forced_rules(workflow)
    return forces_all or any(rule.endswith(stage_name) for rule in rules)


def _forced_rules(workflow: Any) -> tuple[bool, list[str]]:
    return workflow.dag_settings.forceall, list(workflow.dag_settings.forcerun)


def _leave(workflow: Any, name: str, value: object) -> None:
    if not (workflow.remote_exec or is_local(workflow)):
        _file(workflow, name).write_bytes(pickle.dumps(value))


def _receive(workflow: Any, name: str) -> Any:
    if workflow.remote_exec and (path := _file(workflow, name)).is_file():
        return pickle.loads(path.read_bytes())
    return None


def _file(workflow: Any, name: str) -> Path:
    """In a private folder that Snakemake shares with the run's jobs, and deletes after the run."""
    return Path(workflow.sourcecache.runtime_cache_path, f"layershift-{name}.pickle")


@functools.cache
def _study_numbers(run_folder: object) -> Iterator[int]:
    """A Snakefile may hold several studies as modules, which its jobs parse in the same order."""
    return itertools.count()
