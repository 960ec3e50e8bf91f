"""A source as a job's settings hold it: with a hash of all that stands behind it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from layershift.config import Domain, ReadOptions, Section, Source, Study
from layershift.corpora import catalogue
from layershift.corpora.files import expand
from layershift.hashing import digest, file_hash
from layershift.locations import workflow_root


class Slice(NamedTuple):
    """The texts of a source with one value of `split_by`. A `size` of 0 per split skips them.

    A period runs from `start` to `end`, and its texts until `last_day`. Those are ISO dates.
    """

    domain: str
    value: str
    usable: int  # counted as far as a sample could use them
    size: int
    start: str = ""
    end: str = ""
    last_day: str = ""


def sources_of(study: Study, slices: Mapping[str, Sequence[Slice]]) -> list[tuple[str, Domain]]:
    """Each domain's name and source. A source that has `slices` gives several."""
    names = {source: [s.domain for s in found if s.size] for source, found in slices.items()}
    return [(name, d) for d in study.domains for name in names.get(d.name, [d.name])]


class Reading(Section):
    """`content` changes with the files' bytes, and with the source's catalogue entries."""

    source: Source
    language_model: str | None = None
    content: str = ""

    @classmethod
    def of(cls, source: Source, language_model: str | None = None) -> Self:
        source = Source(**source.model_dump(include=set(Source.model_fields), exclude_unset=True))
        entries = [catalogue.entry(name) for name in source.corpus]
        pinned = [file for entry in entries for file in entry.files + entry.label_files]
        paths = expand(source.files + source.label_files)
        if source.dataset and Path(source.dataset).expanduser().is_dir():
            paths += [p for p in expand([source.dataset]) if not p.name.startswith("cache-")]
        paths += [workflow_root() / "resources" / f.path for f in pinned if f.origin == "bundled"]
        language_model = language_model if _filters_language(source) else None
        paths += [Path(language_model).expanduser()] if language_model else []
        content = [
            [str(path) for path in expand(source.files)],
            [file_hash(path) for path in paths],
            [(file.path, file.sha256, file.members, file.encoding) for file in pinned],
            [options.model_dump() for options in effective_options(source)],
        ]
        return cls(source=source, language_model=language_model, content=digest(content))

    @property
    def corpora(self) -> list[str]:
        """The catalogue entries that have to be fetched first."""
        needs_default = _filters_language(self.source) and not self.language_model
        return [*self.source.corpus, *([catalogue.LANGUAGE_MODEL] if needs_default else [])]


def effective_options(source: Source) -> list[ReadOptions]:
    """For each of a source's catalogue entries, or else once: its options under the source's."""
    stated = source.model_dump(include=source.model_fields_set & set(ReadOptions.model_fields))
    defaults = [ReadOptions(**catalogue.entry(name).options) for name in source.corpus]
    return [
        options.model_copy(update=stated | {"labels": options.labels | source.labels})
        for options in defaults or [ReadOptions()]
    ]


def _filters_language(source: Source) -> bool:
    return any(options.language for options in effective_options(source))
