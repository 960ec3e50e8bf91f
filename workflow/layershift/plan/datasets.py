"""A probe's dataset as a model sees it: what decides its words, and nothing of its labels.

Probes whose sources come to the same dataset share one run of the model.
"""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from layershift.corpora import catalogue
from layershift.study import ReadOptions, Source


@dataclass(frozen=True)
class Dataset:
    """`pooled` is true for whole texts, and false for annotated words."""

    name: str
    source: Source
    pooled: bool


def dataset_of(source: Source, pooled: bool) -> Dataset:
    options = source.model_dump(
        exclude={"name", "tags", "labels", "label_column"}, exclude_unset=True
    )
    if source.files:
        options["files"] = [os.path.normpath(path) for path in source.files]
    if pooled:
        options |= _dropping(source)
    name = source.corpus[0] if source.corpus else Path(source.origins[0]).name.split(".")[0]
    if options != {"corpus": [name]}:
        digest = hashlib.sha256(json.dumps([options, pooled], sort_keys=True).encode()).hexdigest()
        stem = re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")[:40] or "files"
        name = f"{stem}-{digest[:8]}"
    return Dataset(name + "-pooled" * pooled, Source(**options), pooled)


def _dropping(source: Source) -> dict[str, object]:
    """A text goes when its label is dropped, so that much of the label options does matter."""
    maps = [ReadOptions(**catalogue.entry(name).options).labels for name in source.corpus]
    dropped = {old for own in (*maps, source.labels) for old, new in own.items() if new is None}
    labels = {old: new and old for old, new in source.labels.items() if old in dropped}
    column = source.label_column if dropped else None
    return {key: value for key, value in (("labels", labels), ("label_column", column)) if value}
