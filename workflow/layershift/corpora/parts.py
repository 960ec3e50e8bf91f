"""A source of an adaptation, a selection or an assessment, as a job's settings hold it."""

import hashlib
from typing import Self

from layershift.config import Section, Source, Study, TrainingSource
from layershift.corpora.reading import Reading


class Part(Section):
    """The texts of a `reading`, a `selection` or an `assessment`, or `random_texts` of them."""

    name: str = ""
    reading: Reading | None = None
    is_domain: bool = False
    random_texts: int | None = None
    selection: str | None = None
    assessment: str | None = None
    weighted: bool = False
    labels: dict[str, str | None] = {}
    max_texts: int | None = None

    @property
    def result(self) -> str:
        """What names the rows of its selection or assessment among a job's inputs."""
        return self.selection or f"{self.assessment}/corrected"

    @classmethod
    def of(cls, study: Study, source: TrainingSource, name: str = "") -> Self:
        if source.is_result:
            keys = {"selection", "assessment", "weighted", "labels", "max_texts", "random_texts"}
            return cls(name=name, **source.model_dump(include=keys))
        options = source.model_dump(include=set(Source.model_fields), exclude_unset=True)
        count = source.random_texts
        for domain in study.domains:
            if domain.name == source.domain:
                # Here `max_texts` takes a random part. The first texts might be one document.
                count = count or source.max_texts
                options.pop("max_texts", None)
                options = (
                    domain.model_dump(exclude={"name", "split_by"}, exclude_unset=True) | options
                )
        reading = Reading.of(Source(**options), study.language_model)
        return cls(name=name, reading=reading, is_domain=bool(source.domain), random_texts=count)


def random_rank(text: str, seed: int) -> bytes:
    """Orders texts at random, so that leaving one out leaves the others where they were."""
    return hashlib.blake2b(f"{seed}\0{text}".encode()).digest()
