"""Three exports of real tweets with their dates, and their MiniLM vectors. Run it first.

python benchmarks/periods/exports.py

It also writes each export as a CSV file, for `layershift assess`.
"""

import functools
from pathlib import Path

import numpy as np
import pandas as pd

from layershift.assessment.groups import groups_of
from layershift.assessment.new_labels import Label
from layershift.assessment.predictions import Predictions
from layershift.assessment.results import AssessedDomains, Labelled, New
from layershift.config import Source
from layershift.corpora.texts import TextStream

FOLDER = Path("results/periods-benchmark")
MINILM, MAX_LENGTH = "sentence-transformers/all-MiniLM-L6-v2", 128
MOST_OF_A_CORPUS = {"crisislex_t6": 2000}
_T6 = "sandy alberta boston oklahoma queensland west-texas"
_T26 = (
    "philippines pablo boston colorado manila new-york queensland russia savar singapore yolanda "
    "west-texas"
)
# The column that holds the date is read as the group.
SOURCES = {
    "crisislex_t26": [
        Source(corpus=f"crisislex-t26-{name}", group_column="Tweet ID") for name in _T26.split()
    ],
    "crisislex_t6": [
        Source(corpus=f"crisislex-t6-{name}", group_column="tweet id") for name in _T6.split()
    ],
    "election": [Source(corpus="election-tweets-2016", group_column="Time", label_column="Author")],
}
_TWITTER_EPOCH = 1288834974657  # a tweet's id begins with the milliseconds since then


def _created(cell):
    if (digits := cell.strip("' ")).isdigit():
        return pd.Timestamp((int(digits) >> 22) + _TWITTER_EPOCH, unit="ms")
    return pd.Timestamp(cell)


@functools.cache
def export(name):
    """The columns created, text and label, from the oldest row on."""
    parts = []
    for source in SOURCES[name]:
        rows = [(_created(t.group), t.text, t.label) for t in TextStream(source)]
        count = min(len(rows), MOST_OF_A_CORPUS.get(name, len(rows)))
        parts.append(
            pd.DataFrame(rows, columns=["created", "text", "label"]).sample(count, random_state=0)
        )
    return pd.concat(parts).sort_values(["created", "text"], ignore_index=True)


def vectors(name, texts):
    """[layers + 1, texts, hidden]. They are stored under that name."""
    if not (path := FOLDER / f"{name}.npy").is_file():
        from layershift import Encoder

        FOLDER.mkdir(parents=True, exist_ok=True)
        np.save(path, Encoder(MINILM, max_length=MAX_LENGTH).embed(list(texts), "mean"))
    return np.load(path)


def assessed(labelled, new):
    """Each side is a frame with its vectors, and `new` has one for each domain."""
    rows, layers = labelled
    predictions = Predictions(layers, groups=groups_of([*rows["text"]]))
    known = Labelled(predictions, [*rows["label"]], [*rows["text"]], [*rows.index])
    domains = [
        (name, New(Predictions(layers), [*rows["text"]], {}, 0))
        for name, (rows, layers) in new.items()
    ]
    return AssessedDomains("it", known, domains)


def labels_of(rows, is_labelled):
    pairs = zip(rows["label"], is_labelled, strict=True)
    return [Label(label, "") if has_one else None for label, has_one in pairs]


if __name__ == "__main__":
    for name in SOURCES:
        rows = export(name)
        vectors(name, rows["text"])
        rows.to_csv(FOLDER / f"{name}.csv", index=False)
        print(name, len(rows), "tweets from", *rows["created"].agg(["min", "max"]), flush=True)
