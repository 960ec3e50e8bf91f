"""The examples that an adaptation trains, validates and tests on."""

import hashlib
import statistics
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from layershift.adaptation.sources import Part
from layershift.corpora.annotated.sentence import Sentence
from layershift.corpora.annotations import read_sentences
from layershift.corpora.reading import Reading
from layershift.corpora.texts import TextStream
from layershift.corpora.tweets import normalise_tweet, without_placeholders
from layershift.errors import InputError
from layershift.registry.objectives import OBJECTIVES

# Has `text` and `group`; as its objective needs, `pair`, `label`, or `words` and `tags`.
# A training example may have a `weight`, and a `weak` model's log-probabilities.
Example = dict[str, Any]

_DEV_SHARE, _MOST_DEV = 0.1, 256


def dedup_key(text: str) -> str:
    """What makes two texts the same, however they are cased, spaced or normalised as tweets."""
    plain = without_placeholders(normalise_tweet(text))
    return "".join(unicodedata.normalize("NFC", plain).casefold().split())


def read(reading: Reading, kind: str, task: str) -> list[Example]:
    if kind and OBJECTIVES[kind].reads == "annotated words":
        return [_tagged(sentence, task) for sentence in read_sentences(reading.source, task)]
    stream = TextStream(reading.source, reading.language_model)
    return [_example(text._asdict(), kind) for text in stream]


def selected(rows: Sequence[Example], part: Part, kind: str) -> list[Example]:
    """From the rows of a selection's file."""
    examples = []
    for row in rows[: part.max_texts]:
        label = part.labels.get(row["label"], row["label"]) if "label" in row else None
        if label is not None or "label" not in row:
            group = f"{part.selection}#{row['group']}" if "group" in row else row["text"]
            weight = {"weight": row["weight"]} if part.weighted else {}
            examples.append(_example(row | {"label": label, "group": group}, kind) | weight)
    return examples


def with_mean_weight_one(examples: list[Example]) -> list[Example]:
    if "weight" not in examples[0]:
        return examples
    mean = statistics.fmean(example["weight"] for example in examples)
    return [example | {"weight": example["weight"] / mean} for example in examples]


def _example(row: Mapping[str, Any], kind: str) -> Example:
    example = {"text": row["text"], "group": row["group"], "pair": row.get("pair")}
    if not kind or OBJECTIVES[kind].reads == "texts":
        return example
    if row["label"] is None:
        raise InputError(
            f"{row['source']}: this text has no label or target. Set `label_column` or "
            "`label_files`; if one is set, fill in the gap or remove the row."
        )
    return example | {"label": row["label"]}


def _tagged(sentence: Sentence, task: str) -> Example:
    """A tag per word. Entities become B- and I- tags, and a dropped part of speech None."""
    tags: list[str | None] = ["O" if task == "ner" else None] * len(sentence.words)
    for spans, label in sentence.targets:
        start, stop = spans[0]
        inside = [f"I-{label}"] * (stop - start - 1)
        tags[start:stop] = [f"B-{label}", *inside] if task == "ner" else [label] * (stop - start)
    text = " ".join(sentence.words)
    return {"text": text, "group": text, "words": sentence.words, "tags": tags}


def dedup_keys(examples: Iterable[Example]) -> set[str]:
    """Each text of a pair counts by itself."""
    texts = (example.get(side) for example in examples for side in ("text", "pair"))
    return {dedup_key(text) for text in texts if text}


def without(examples: Iterable[Example], withheld: set[str]) -> list[Example]:
    return [example for example in examples if withheld.isdisjoint(dedup_keys([example]))]


def shuffled(examples: Iterable[Example], seed: int, by: str = "text") -> list[Example]:
    """In the order of a hash, so that withholding one text leaves the others where they were."""

    def place(example: Example) -> bytes:
        pair = example.get("pair") if by == "text" else None  # a premise has several hypotheses
        return hashlib.blake2b(f"{seed}\0{example[by]}{pair or ''}".encode()).digest()

    return sorted(examples, key=place)


def cut_dev(examples: list[Example], seed: int) -> list[Example]:
    """Whole groups that make a tenth of the examples, and of those at most 256 examples."""
    ordered = shuffled(examples, seed, by="group")
    size = min(_MOST_DEV, max(1, round(_DEV_SHARE * len(ordered))))
    groups = {example["group"] for example in ordered[:size]}
    return [example for example in examples if example["group"] in groups][:_MOST_DEV]
