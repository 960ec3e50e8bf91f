"""A probe's dataset as a model sees it: what decides its words, and nothing of its labels.

Probes whose sources come to the same dataset share one run of the model.
"""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from layershift.config import ReadOptions, Source
from layershift.corpora import catalogue
from layershift.corpora.reading import effective_options


class Dataset(NamedTuple):
    """`pooled` is true for whole texts, and false for annotated words."""

    name: str
    source: Source
    pooled: bool


def dataset_of(source: Source, pooled: bool) -> Dataset:
    of_labels = {"name", "tags", "labels", "label_column"}
    options = source.model_dump(exclude=of_labels | _idle_keys(source), exclude_unset=True)
    if source.files:
        options["files"] = [os.path.normpath(path) for path in source.files]
    if pooled:
        options |= _dropping(source)
    name = source.corpus[0] if source.corpus else Path(source.origins[0]).name.split(".")[0]
    if options != {"corpus": [name]}:
        digest = hashlib.sha256(json.dumps([options, pooled], sort_keys=True).encode()).hexdigest()
        stem = re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")[:40] or "files"
        name = f"{stem}-{digest[:8]}"
    return Dataset(f"{name}-pooled" if pooled else name, Source(**options), pooled)


def _idle_keys(source: Source) -> set[str]:
    """The keys that only write out a default."""
    origins = set(Source.model_fields) - set(ReadOptions.model_fields)
    defaults = effective_options(Source(**source.model_dump(include=origins)))
    return {key for key in origins if not getattr(source, key)} | {
        key
        for key in ReadOptions.model_fields
        if all(getattr(options, key) == getattr(source, key) for options in defaults)
    }


def _dropping(source: Source) -> dict[str, object]:
    """A text goes when its label is dropped, so that much of the label options does matter."""
    maps = [ReadOptions(**catalogue.entry(name).options).labels for name in source.corpus]
    dropped = {
        old for labels in (*maps, source.labels) for old, new in labels.items() if new is None
    }
    labels = {old: new and old for old, new in source.labels.items() if old in dropped}
    column = source.label_column if dropped else None
    return {key: value for key, value in (("labels", labels), ("label_column", column)) if value}
