import math
import os

from layershift.plan.costs import Costs

costs = Costs(plan)
CORES = workflow.resource_settings.cores or 1
if workflow.remote_exec:  # inside a cluster job, which parses all this again
    MOST_THREADS = int(os.environ.get("SLURM_CPUS_PER_TASK", min(16, CORES)))
elif workflow.resource_settings.nodes:
    MOST_THREADS = min(16, CORES)
else:  # two jobs at a time: one loads its libraries while the other computes
    MOST_THREADS = min(16, max(1, CORES // 2))
SECONDS_PER_THREAD = 60
THREADS_PER_GPU = 2
CORES_LIKE_A_GPU = 16  # a cautious guess


def sizes(paths):
    return {Path(path).stem: Path(path).stat().st_size for path in paths if Path(path).is_file()}


def cost_of(estimate, wildcards, input):
    input_bytes = sum(size for path in input for size in sizes([path]).values())
    return estimate(input_bytes, **dict(wildcards.items()))


def threads_for(estimate):
    def threads(wildcards, input):
        cost = cost_of(estimate, wildcards, input)
        wanted = THREADS_PER_GPU * cost.gpus or math.ceil(cost.core_seconds / SECONDS_PER_THREAD)
        return min(MOST_THREADS, max(1, wanted))

    return threads


def resources_for(estimate):
    """Three times the estimated time, since machines differ. Each retry doubles time and memory."""

    def mem_mb(wildcards, input, attempt):
        return cost_of(estimate, wildcards, input).megabytes * 2 ** (attempt - 1)

    def runtime(wildcards, input, threads, attempt):
        cost = cost_of(estimate, wildcards, input)
        minutes = cost.core_seconds / (CORES_LIKE_A_GPU if cost.gpus else threads) / 60
        return math.ceil(10 + 3 * minutes) * 2 ** (attempt - 1)

    def gpu(wildcards, input):
        return cost_of(estimate, wildcards, input).gpus or None

    return {"mem_mb": mem_mb, "runtime": runtime, "gpu": gpu}


if workflow.output_settings.dryrun:
    built = sizes(OUT / f"datasets/{name}.jsonl" for name in plan.datasets)
    atexit.register(print, *costs.disk(built), sep="\n", file=sys.stderr)
