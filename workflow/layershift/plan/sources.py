"""A source as a job's settings hold it: with all that stands behind it."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from layershift.corpora import catalogue
from layershift.corpora.files import expand
from layershift.fingerprints import file_hash
from layershift.locations import workflow_root
from layershift.study import Objective, Source, Study, TrainingSource

Settings = dict[str, Any]


class Sources:
    def __init__(self, study: Study) -> None:
        self._study = study

    def reading(self, source: Source) -> Settings:
        """The source's options, and a hash of its catalogue entries and its files' contents."""
        entries = [catalogue.entry(name) for name in source.corpus]
        pinned = [file for entry in entries for file in entry.files + entry.label_files]
        paths = expand(source.files + source.label_files)
        if source.dataset and Path(source.dataset).expanduser().is_dir():
            paths += [p for p in expand([source.dataset]) if not p.name.startswith("cache-")]
        paths += [workflow_root() / "resources" / f.path for f in pinned if f.origin == "bundled"]
        language_model = self._study.language_model if _filters_language(source) else None
        paths += [Path(language_model).expanduser()] if language_model else []
        content = [
            [str(path) for path in expand(source.files)],
            [file_hash(path) for path in paths],
            [(file.path, file.sha256, file.members, file.encoding) for file in pinned],
            [entry.options for entry in entries],
        ]
        return {
            "source": source.model_dump(exclude={"name"}, exclude_unset=True),
            "language_model": language_model,
            "content": hashlib.sha256(repr(content).encode()).hexdigest(),
        }

    def for_training(self, source: TrainingSource | None) -> Settings | None:
        if source is None:
            return None
        # Of a domain, `max_texts` takes a random part. Its first texts might be one document.
        limit = source.random_texts or (source.max_texts if source.domain else None)
        part = {"random_texts": limit, "is_domain": bool(source.domain)}
        if source.selection:
            return part | source.model_dump(
                include={"selection", "weighted", "labels", "max_texts"}
            )
        return part | self.reading(self._plain(source))

    def of_objective(self, objective: Objective) -> Settings:
        return {
            **objective.model_dump(include={"kind", "task"}),
            "train": self.for_training(objective.train),
            "dev": self.for_training(objective.dev),
            "tests": [(test.name, self.for_training(test)) for test in objective.test],
        }

    def with_files(self, sources: Iterable[Source]) -> list[Source]:
        """A source that names a domain takes that domain's files. A selection has none."""
        return [
            self._plain(source) if isinstance(source, TrainingSource) else source
            for source in sources
            if not getattr(source, "selection", None)
        ]

    def corpora(self, sources: Iterable[Source]) -> list[str]:
        """The catalogue entries that have to be fetched for these sources."""
        plain = self.with_files(sources)
        names = [catalogue.entry(name).name for source in plain for name in source.corpus]
        if not self._study.language_model and any(map(_filters_language, plain)):
            names.append(catalogue.LANGUAGE_MODEL)
        return list(dict.fromkeys(names))

    def _plain(self, source: TrainingSource) -> Source:
        options = source.model_dump(include=set(Source.model_fields), exclude_unset=True)
        for domain in self._study.domains:
            if domain.name == source.domain:
                options.pop("max_texts", None)
                options = domain.model_dump(exclude={"name"}, exclude_unset=True) | options
        return Source(**options)


def _filters_language(source: Source) -> bool:
    if "language" in source.model_fields_set:
        return bool(source.language)
    return any(catalogue.entry(name).options.get("language") for name in source.corpus)
