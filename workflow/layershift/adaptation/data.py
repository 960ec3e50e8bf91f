"""The examples that an adaptation trains, validates and tests on."""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from layershift.corpora.annotated.sentence import Sentence
from layershift.corpora.annotations import read_sentences
from layershift.corpora.texts import TextStream
from layershift.corpora.tweets import normalise_tweet, without_placeholders
from layershift.errors import InputError
from layershift.study import Source

# Has `text` and `group`; as its objective needs, `pair`, `label`, or `words` and `tags`.
Example = dict[str, Any]

_DEV_SHARE, _MOST_DEV = 0.1, 256


def identity(text: str) -> str:
    """What makes two texts the same, however they are cased, spaced or normalised as tweets."""
    plain = without_placeholders(normalise_tweet(text))
    return "".join(unicodedata.normalize("NFC", plain).casefold().split())


def read(reading: Mapping[str, Any], kind: str, task: str) -> list[Example]:
    source = Source(**reading["source"])
    if kind == "tag":
        return [_tagged(sentence, task) for sentence in read_sentences(source, task)]
    return list(
        _texts(TextStream(source, reading["language_model"]), kind in ("classify", "seq2seq"))
    )


def _texts(stream: TextStream, is_labelled: bool) -> Iterator[Example]:
    for text in stream:
        if is_labelled and text.label is None:
            raise InputError(
                f"{text.source}: this text has no label or target. Set `label_column` or "
                "`label_files`; if one is set, fill in the gap or remove the row."
            )
        labelled = {"label": text.label, "pair": text.pair} if is_labelled else {}
        yield {"text": text.text, "group": text.group, **labelled}


def _tagged(sentence: Sentence, task: str) -> Example:
    """A tag per word. Entities become B- and I- tags, and a dropped part of speech None."""
    tags: list[str | None] = ["O" if task == "ner" else None] * len(sentence.words)
    for spans, label in sentence.targets:
        start, stop = spans[0]
        inside = [f"I-{label}"] * (stop - start - 1)
        tags[start:stop] = [f"B-{label}", *inside] if task == "ner" else [label] * (stop - start)
    text = " ".join(sentence.words)
    return {"text": text, "group": text, "words": sentence.words, "tags": tags}


def identities(examples: Iterable[Example]) -> set[str]:
    """Each text of a pair counts by itself."""
    texts = (example.get(side) for example in examples for side in ("text", "pair"))
    return {identity(text) for text in texts if text}


def without(examples: Iterable[Example], withheld: set[str]) -> list[Example]:
    return [example for example in examples if withheld.isdisjoint(identities([example]))]


def shuffled(examples: Iterable[Example], seed: int, by: str = "text") -> list[Example]:
    """In the order of a hash, so that withholding one text leaves the others where they were."""
    return sorted(examples, key=lambda e: hashlib.blake2b(f"{seed}\0{e[by]}".encode()).digest())


def cut_dev(examples: list[Example], seed: int) -> list[Example]:
    """Whole groups that make a tenth of the examples, and of those at most 256 examples."""
    ordered = shuffled(examples, seed, by="group")
    size = min(_MOST_DEV, max(1, round(_DEV_SHARE * len(ordered))))
    groups = {example["group"] for example in ordered[:size]}
    return [example for example in examples if example["group"] in groups][:_MOST_DEV]
