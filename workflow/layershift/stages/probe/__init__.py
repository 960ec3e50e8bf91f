"""Train a probe on each layer of a model, on the source domain only, and test it everywhere."""

from collections.abc import Iterator
from typing import Self

from layershift.config import Probe
from layershift.corpora.reading import Reading
from layershift.stages.check_sample import DATA_CHECKS
from layershift.stages.costs import Cost
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage
from layershift.tables import Table

PROBES = Table(
    "probes",
    probe=str,
    model=str,
    dataset=str,
    method=str,
    layer=int,
    seed=int,
    label=str,
    metric=str,
    value=float,
)
PROBE_INTERVALS = Table(
    "probe_intervals",
    probe=str,
    model=str,
    dataset=str,
    layer=int,
    metric=str,
    value=float,
    low=float,
    high=float,
    best=bool,
    tied=bool,
)
PROBE_DATA = Table(
    "probe_data",
    probe=str,
    dataset=str,
    sentences=int,
    also_in_train=int,
    size=int,
    label=str,
    status=str,
    targets=int,
)


class Probing(Stage):
    wildcards = ("model", "probe")
    reads_sources = True
    tables = (PROBES, PROBE_INTERVALS, PROBE_DATA, DATA_CHECKS)
    folder = "{model}/_probes/{probe}"

    model: str
    probe: str
    config: Probe
    datasets: dict[str, Reading]
    poolings: list[str]
    seed: int

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for name, probe in plan.probes.items():
            datasets = {role: plan.reading(source) for role, source in probe.sources.items()}
            for model in plan.study.models_of(probe):
                yield cls(
                    model=model,
                    probe=name,
                    config=probe.model_copy(update={"models": None}),
                    datasets=datasets,
                    poolings=plan.poolings(model) if probe.task == "classify" else [],
                    seed=plan.study.seed,
                )

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        probe, layers = self.config, plan.shape(self.model).layers + 1
        held = input_bytes if "layer_mix" in probe.controls else input_bytes / layers
        return Cost(1e4 * input_bytes * len(probe.seeds) * (1 + 2 * len(probe.controls)), 3 * held)
