"""Download a corpus of the catalogue into the cache, and note what it is."""

from collections.abc import Iterator
from typing import Self

from layershift.corpora import catalogue
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage


class Fetch(Stage):
    wildcards = ("corpus",)
    is_light = True
    version = 1

    corpus: str
    files: list[catalogue.PinnedFile]

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for name in dict.fromkeys(name for reading in plan.readings() for name in reading.corpora):
            entry = catalogue.entry(name)
            yield cls(corpus=name, files=entry.files + entry.label_files)
