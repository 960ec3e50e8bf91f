"""Bring every model and Hugging Face dataset into the cache, for jobs without a network."""

from collections.abc import Iterator
from typing import Self

from layershift.config import Source
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage


class Download(Stage):
    version = 1

    datasets: list[Source]

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        sources = (reading.source for reading in plan.readings())
        yield cls(datasets=[source for source in sources if source.dataset])
