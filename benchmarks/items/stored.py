"""What each system says of each corpus. Run it after models.py: it runs them, in bfloat16.

python benchmarks/items/stored.py
"""

import functools
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import data
import numpy as np
from models import FOLDER, SYSTEMS

from layershift.assessment.groups import groups_of
from layershift.assessment.inputs import Labelled, New
from layershift.assessment.items.candidates import CANDIDATES
from layershift.assessment.items.results import AssessedItems
from layershift.assessment.predictions import Predictions
from layershift.corpora.items import written
from layershift.encoding.words import TaggedWords


class Side(NamedTuple):
    """The `labels` have only the classes that the `head` has."""

    predictions: Predictions
    texts: np.ndarray
    labels: np.ndarray
    head: list[str]

    def take(self, rows):
        return Side(self.predictions.take(rows), self.texts[rows], self.labels[rows], self.head)


@functools.lru_cache(maxsize=1)
def _load(model, task):
    from layershift.encoding.encoder import Encoder
    from layershift.encoding.heads.finding import head_or_tagger

    encoder = Encoder(model, precision="bfloat16")
    return encoder, head_or_tagger(encoder, task, None)


def _run(system, texts):
    encoder, head = _load(system.model, system.task)
    pooled = encoder.pool(encoder.tokenise(texts).ids, ["mean", head.pooling])
    arrays = {"features": pooled["mean"], "head": head.labels}
    if system.task == "multi_label":
        return arrays | {"scores": head.logits(texts, pooled[head.pooling][-1])}
    return arrays | head.read(texts, is_tokenised=True)._asdict()


@functools.lru_cache(maxsize=14)
def _stored(path):
    with np.load(path) as stored:
        return dict(stored)


def side(system, corpus):
    examples = data.examples(system.read, corpus)[1]
    texts = [each.text for each in examples]
    if not (path := FOLDER / "vectors" / Path(system.model).name / f"{corpus}.npz").is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, **_run(system, texts))
    stored = _stored(path)
    said, head = Predictions(stored["features"], stored.get("scores")), stored["head"].tolist()
    if "places" in stored:
        said = replace(said, words=TaggedWords(*map(stored.get, TaggedWords._fields)))
    classes = CANDIDATES[system.task].classes_of(head)
    labels = [written(item for item in each.items if item.label in classes) for each in examples]
    return Side(said, np.array(texts, object), np.array(labels, object), head)


def assessed(system, old, new):
    """`new` has the sides of the new domains by name."""
    predictions = replace(old.predictions, groups=groups_of(old.texts))
    labelled = Labelled(predictions, old.labels, old.texts, [""] * len(old.texts))
    domains = [(name, New(own.predictions, own.texts, {}, 0)) for name, own in new.items()]
    return AssessedItems("it", labelled, domains, old.head, system.task)


if __name__ == "__main__":
    for each in SYSTEMS:
        for name in each.targets:
            side(each, name)
        print(each.model, flush=True)
