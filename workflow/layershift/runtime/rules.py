"""From a stage's declaration to the params, threads and resources of its rule."""

import base64
import itertools
import json
import lzma
import math
import os
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import psutil

from layershift.locations import MIRROR_VARIABLE, PACKAGE
from layershift.runtime import handover
from layershift.runtime.fingerprints import code_hash, fingerprint
from layershift.runtime.machine import gpus_for
from layershift.stages.costs import Cost
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage

# The same for every rule and in every release, since Snakemake reruns a job whose text changed.
COMMAND = "{params.command:q} {log:q}"

_LONGEST_REQUEST = 20_000  # uncompressed. The paths of hundreds of domains would not fit a command
_MOST_THREADS = 16
_SECONDS_PER_THREAD = 60
_THREADS_PER_GPU = 2
_CORES_LIKE_A_GPU = 16  # a cautious guess
_GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")


class Rules:
    """`workflow` is Snakemake's."""

    def __init__(self, plan: Plan, workflow: Any) -> None:
        self._plan, self._workflow = plan, workflow
        is_local = handover.is_local(workflow)
        self._gpus = gpus_for(plan.study.embed.device) if is_local else []
        # Snakemake enforces only the resources that have a limit. The user's own limits stand.
        limits = {"mem_mb": psutil.virtual_memory().total // 10**6, "gpu": len(self._gpus)}
        for name, limit in limits.items() if is_local else ():
            if limit and name not in workflow.global_resources:
                workflow.register_resource(name, limit)

    def params(self, stage: type[Stage]) -> dict[str, Callable[..., Any]]:
        """Snakemake tracks no function of the input, so only `fingerprint` makes a job stale."""

        def command(wildcards: Any, input: Any, output: Any) -> list[str]:
            request = self._request(self._plan.job(stage, wildcards), input, output)
            if len(text := json.dumps(request)) > _LONGEST_REQUEST:
                text = base64.b64encode(lzma.compress(text.encode())).decode()
            return [*self._python(), text]

        return {"fingerprint": self.each(stage, fingerprint), "command": command}

    def each(self, stage: type[Stage], function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """A function of a job's settings, as one of its wildcards."""
        return lambda wildcards: function(self._plan.job(stage, wildcards))

    def parts(self, stage: type[Stage]) -> dict[str, Path]:
        """The outputs that hold a job's share of each table."""
        folder = self._plan.results / "parts" / self._plan.of_jobs(stage.folder)
        return {table.name: folder / f"{table.name}.csv" for table in stage.tables}

    def of_domains(self, stage: type[Stage], pattern: str) -> Callable[[Any], list[Path]]:
        """The input that has a file for each of a job's domains."""
        return self.each(
            stage,
            lambda job: [
                self._plan.results / pattern.format_map(job.names | {"domain": domain})
                for domain in job.domains
            ],
        )

    def log(self, pattern: str) -> Path:
        return self._plan.results / "logs" / self._plan.of_jobs(pattern)

    def threads(self, stage: type[Stage]) -> Callable[..., int]:
        def threads(wildcards: Any, input: Any) -> int:
            cost = self._cost(stage, wildcards, input)
            by_time = math.ceil(cost.core_seconds / _SECONDS_PER_THREAD)
            wanted = _THREADS_PER_GPU * cost.gpus or max(by_time, 2 * cost.is_alone)
            return max(1, min(_MOST_THREADS, self._cores(cost), wanted))

        return threads

    def resources(self, stage: type[Stage]) -> dict[str, Callable[..., int | None]]:
        """Three times the estimated time, since machines differ. A retry doubles it and memory."""

        def mem_mb(wildcards: Any, input: Any, attempt: int) -> int:
            return self._cost(stage, wildcards, input).megabytes * 2 ** (attempt - 1)

        def runtime(wildcards: Any, input: Any, threads: int, attempt: int) -> int:
            cost = self._cost(stage, wildcards, input)
            minutes = cost.core_seconds / (_CORES_LIKE_A_GPU if cost.gpus else threads) / 60
            return math.ceil(10 + 3 * minutes) * 2 ** (attempt - 1)

        def gpu(wildcards: Any, input: Any) -> int | None:
            return self._cost(stage, wildcards, input).gpus or None

        def nodes(wildcards: Any, input: Any) -> int | None:
            """Or Slurm might spread a training's GPUs over several."""
            return 1 if self._cost(stage, wildcards, input).gpus > 1 else None

        return {"mem_mb": mem_mb, "runtime": runtime, "gpu": gpu, "nodes": nodes}

    def _cost(self, stage: type[Stage], wildcards: Any, input: Iterable[str]) -> Cost:
        input_bytes = sum(path.stat().st_size for path in map(Path, input) if path.is_file())
        return self._on_this_device(self._plan.job(stage, wildcards)).cost(self._plan, input_bytes)

    def _on_this_device(self, job: Stage) -> Stage:
        """For its cost: here, `auto` and `mps` take a GPU as `cuda` does."""
        uses_gpu = self._gpus and hasattr(job, "device")
        return job.model_copy(update={"device": "cuda"}) if uses_gpu else job

    def _gpu_slots(self) -> list[str]:
        """With `--resources gpu=N`, several slots may share a GPU."""
        limit = self._workflow.global_resources["gpu"].value if self._gpus else 0
        return list(itertools.islice(itertools.cycle(self._gpus), limit))

    def _cores(self, cost: Cost) -> int:
        settings = self._workflow.resource_settings
        cores = settings.cores or 1
        if self._workflow.remote_exec:  # inside a cluster job, which parses the Snakefile again
            return int(os.environ.get("SLURM_CPUS_PER_TASK", cores))
        return cores if settings.nodes or cost.is_alone else cores // 2  # else two jobs at a time

    def _python(self) -> list[str]:
        """A conda environment holds the dependencies alone, so an edit here needs no new one."""
        if any(m.name == "CONDA" for m in self._workflow.deployment_settings.deployment_method):
            return ["python", "-P", str(PACKAGE / "runtime/launch.py")]
        return [sys.executable, "-P", "-m", "layershift.runtime"]

    def _request(self, job: Stage, input: Any, output: Any) -> dict[str, Any]:
        mirror = self._plan.study.mirror
        # A GPU cannot be used after a fork, if any import before it has asked about one.
        may_use_gpu = getattr(job, "device", "cpu") != "cpu" and any(
            map(os.path.exists, _GPU_DRIVERS)
        )
        return {
            "stage": job.stage_name(),
            "settings": job.model_dump(mode="json", exclude_unset=True),
            "inputs": _by_name(input),
            "outputs": _by_name(output),
            "results": str(self._plan.results),
            "code": "" if job.version else code_hash(type(job)),
            "is_forced": handover.is_forced(self._workflow, job.stage_name()),
            "may_fork": not (job.is_light or may_use_gpu),
            "gpu_slots": self._gpu_slots(),
            "gpus": self._on_this_device(job).cost(self._plan, 0).gpus if self._gpus else 0,
            "environment": {MIRROR_VARIABLE: mirror} if mirror else {},
        }


def one_of(names: Iterable[str]) -> str:
    """A wildcard's constraint."""
    return "|".join(map(re.escape, names)) or "(?!)"


def _by_name(files: Any) -> dict[str, list[str]]:
    return {k: [str(v)] if isinstance(v, str) else list(map(str, v)) for k, v in files.items()}
