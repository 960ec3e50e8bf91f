"""The examples that an adaptation trains, validates and tests on."""

import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from layershift.corpora.account import Account
from layershift.corpora.annotated.sentence import Sentence
from layershift.corpora.annotations import read_sentences
from layershift.corpora.parts import Part, random_rank
from layershift.corpora.reading import Reading
from layershift.corpora.records import Text
from layershift.corpora.texts import TextStream
from layershift.errors import InputError
from layershift.registry.objectives import OBJECTIVES

# Has `text` and `group`; as its objective needs, `pair`, `label`, or `words` and `tags`.
# A training example may have a `weight`, and a `weak` model's log-probabilities.
Example = dict[str, Any]

_DEV_SHARE, _MOST_DEV = 0.1, 256


class SourcedExample(NamedTuple):
    """An example, and the text that says where it came from."""

    text: Text
    example: Example


def read(reading: Reading, kind: str, task: str) -> tuple[list[SourcedExample], Account]:
    """Without a `kind`, as unlabelled texts."""
    if kind and OBJECTIVES[kind].reads == "annotated words":
        account = Account(reading.source.labels)
        return [_tagged(s, task) for s in read_sentences(reading.source, task, account)], account
    stream = TextStream(reading.source, reading.language_model, is_verbatim=kind == "seq2seq")
    return [SourcedExample(text, _example(text, kind)) for text in stream], stream.account


def selected(
    rows: Sequence[Mapping[str, Any]], part: Part, kind: str
) -> tuple[list[SourcedExample], Account]:
    """From the rows of a selection's file, or of an assessment's corrected labels."""
    items, account = [], Account(part.labels)
    for row in rows[: part.max_texts]:
        if (label := row.get("label")) is not None:
            account.see(label)
            if (label := part.labels.get(label, label)) is None:
                continue
        group = f"{part.result}#{row['group']}" if "group" in row else row["text"]
        text = Text(row["text"], row["source"], label, group, row.get("pair"))
        weight = {"weight": row["weight"]} if part.weighted else {}
        items.append(SourcedExample(text, _example(text, kind) | weight))
    return items, account


def with_mean_weight_one(examples: list[Example]) -> list[Example]:
    if "weight" not in examples[0]:
        return examples
    mean = statistics.fmean(example["weight"] for example in examples)
    return [example | {"weight": example["weight"] / mean} for example in examples]


def shuffled(
    items: Iterable[SourcedExample], seed: int, by_group: bool = False
) -> list[SourcedExample]:
    def place(item: SourcedExample) -> bytes:
        text = item.text  # with its pair, since a premise has several hypotheses
        return random_rank(text.group if by_group else f"{text.text}{text.pair or ''}", seed)

    return sorted(items, key=place)


def cut_dev(items: list[SourcedExample], seed: int) -> list[SourcedExample]:
    """Whole groups that make a tenth of the examples, and of those at most 256 examples."""
    size = min(_MOST_DEV, max(1, round(_DEV_SHARE * len(items))))
    groups = {item.text.group for item in shuffled(items, seed, by_group=True)[:size]}
    return [item for item in items if item.text.group in groups][:_MOST_DEV]


def _example(text: Text, kind: str) -> Example:
    example = {"text": text.text, "group": text.group, "pair": text.pair}
    if not kind or OBJECTIVES[kind].reads == "texts":
        return example
    if text.label is None:
        raise InputError(
            f"{text.source}: this text has no label or target. Set `label_column` or "
            "`label_files`; if one is set, fill in the gap or remove the row."
        )
    return example | {"label": text.label}


def _tagged(sentence: Sentence, task: str) -> SourcedExample:
    """A tag per word. Entities become B- and I- tags, and a dropped part of speech None."""
    tags: list[str | None] = ["O" if task == "ner" else None] * len(sentence.words)
    for spans, label in sentence.targets:
        start, stop = spans[0]
        inside = [f"I-{label}"] * (stop - start - 1)
        tags[start:stop] = [f"B-{label}", *inside] if task == "ner" else [label] * (stop - start)
    text = " ".join(sentence.words)
    example = {"text": text, "group": text, "words": sentence.words, "tags": tags}
    return SourcedExample(Text(text, sentence.source, None, text), example)
