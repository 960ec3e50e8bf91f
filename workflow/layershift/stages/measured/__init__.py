"""Find the records and documents of the texts that a study measures, to keep them from training."""

from collections.abc import Iterator
from typing import Self

from layershift.corpora.reading import Reading
from layershift.stages.plan import Plan
from layershift.stages.probe_dataset import ProbeDataset, tested_datasets
from layershift.stages.stage import Stage


class Measuring(Stage):
    """`sets` has each source with the files of its measured texts.

    Annotated words have no records behind them, and so no source.
    """

    reads_sources = True

    sets: list[tuple[Reading | None, list[str]]]

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        if not (plan.adaptations or plan.selections):
            return
        sets: list[tuple[Reading | None, list[str]]] = [
            (
                plan.reading(source),
                [f"samples/{name}.jsonl" for name, own in plan.sources.items() if own is source],
            )
            for source in plan.study.domains
        ]
        for name in tested_datasets(plan):
            job = plan.job(ProbeDataset, {"dataset": name})
            sets.append((job.reading if job.pooled else None, [f"datasets/{name}.jsonl"]))
        yield cls(sets=sets)
