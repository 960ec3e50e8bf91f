"""Write what a model will read of a probe's dataset: its words or its texts, without labels."""

from collections.abc import Iterator
from typing import Self

from layershift.config import Probe
from layershift.corpora.reading import Reading
from layershift.stages.plan import Plan
from layershift.stages.probe_dataset.naming import Dataset, dataset_of
from layershift.stages.stage import Stage


class ProbeDataset(Stage):
    wildcards = ("dataset",)
    is_light = True
    reads_sources = True

    dataset: str
    pooled: bool
    reading: Reading

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        datasets = {
            d.name: d for probe in plan.probes.values() for d in datasets_of(probe).values()
        }
        for name, source, pooled in datasets.values():
            yield cls(dataset=name, pooled=pooled, reading=plan.reading(source))


def datasets_of(probe: Probe) -> dict[str, Dataset]:
    """By role, in the order train, dev if there is one, tests."""
    return {role: dataset_of(s, probe.task == "classify") for role, s in probe.sources.items()}


def tested_datasets(plan: Plan) -> list[str]:
    """Those that probes are tested on, which no model may be trained on."""
    tests = (datasets_of(p)[test.name] for p in plan.probes.values() for test in p.test)
    return list(dict.fromkeys(dataset.name for dataset in tests))
