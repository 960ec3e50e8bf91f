"""Sample one domain, or all of them at once when their lengths are matched."""

from collections.abc import Iterator
from typing import Self

from layershift.config import Sample
from layershift.corpora.files import COMPRESSED_SUFFIXES, expand
from layershift.corpora.reading import Reading
from layershift.stages.costs import FLOPS, Cost
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage

_BYTES_READ_PER_SECOND = 2e6


class Sampling(Stage):
    wildcards = ("domain",)
    is_light = True
    reads_sources = True

    domain: str  # empty for all
    seed: int
    sample: Sample
    domains: dict[str, Reading]

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        study = plan.study
        readings = {domain.name: plan.reading(domain) for domain in study.domains}
        jobs = {name: {name: reading} for name, reading in readings.items()}
        for name, domains in (
            {"": readings} if study.sample.match_length and jobs else jobs
        ).items():
            yield cls(domain=name, seed=study.seed, sample=study.sample, domains=domains)

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        """A compressed file counts fourfold, and a JSON document is read whole."""
        sizes = {
            path: path.stat().st_size * (4 if path.suffix in COMPRESSED_SUFFIXES else 1)
            for reading in self.domains.values()
            for path in expand(reading.source.files)
        }
        whole = max((size for path, size in sizes.items() if ".json" in path.suffixes), default=0)
        return Cost(sum(sizes.values()) / _BYTES_READ_PER_SECOND * FLOPS, 8 * whole + 5e8)
