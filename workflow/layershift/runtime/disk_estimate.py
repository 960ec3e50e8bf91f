"""What a dry run says of the disk that a study's results will take."""

from collections import defaultdict
from collections.abc import Iterator

from layershift.stages.plan import Plan
from layershift.stages.states import States


def disk_estimate(plan: Plan) -> Iterator[str]:
    datasets = {
        job.dataset: plan.results / f"datasets/{job.dataset}.jsonl" for job in plan.jobs(States)
    }
    built = {name: path.stat().st_size for name, path in datasets.items() if path.is_file()}
    sizes: dict[str, float] = defaultdict(float)
    for job in plan.all_jobs():
        input_bytes = built.get(job.names.get("dataset", ""), 0)
        sizes[job.stage_name()] += job.cost(plan, input_bytes).disk
    listed = ", ".join(f"{stage} {size / 1e9:.2f}" for stage, size in sizes.items() if size)
    total = f"Disk: about {sum(sizes.values()) / 1e9:.2f} GB in {plan.results}"
    yield f"{total} ({listed})." if listed else f"{total}."
    if unknown := [name for name in plan.models if not plan.shape(name).is_known]:
        yield f"Counted as BERT-base until the target `download` has run: {', '.join(unknown)}."
    if len(built) < len(datasets):
        yield "The probes' states are counted once the target `prepare` has run."
