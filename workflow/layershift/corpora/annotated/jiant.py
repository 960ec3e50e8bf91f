"""jiant's edge-probing JSON lines: {"text": ..., "targets": [{"span1", "span2", "label"}]}."""

import operator
from collections.abc import Iterator
from typing import Any

from layershift.config import ReadOptions
from layershift.corpora.annotated.sentence import Sentence, Target
from layershift.corpora.files import DataFile
from layershift.corpora.readers.json_records import parse


def read_jiant(file: DataFile, options: ReadOptions, task: str | None) -> Iterator[Sentence]:
    """A list of labels gives a target for each; an empty list gives one with the label ""."""
    for number, line in file.lines():
        if not line.strip():
            continue
        record = parse(file, line, number)
        try:
            words = record["text"].split()
            targets = [target for entry in record["targets"] for target in _targets(entry)]
        except (AttributeError, KeyError, TypeError, ValueError):
            raise file.error(
                number,
                'expected {"text": "words with spaces", "targets": [{"span1": [0, 1], '
                '"label": "X"}]} on each line, with whole numbers. Fix it.',
            ) from None
        if words != [word for word in record["text"].strip().split(" ") if word]:
            raise file.error(
                number,
                "the text has white space other than plain spaces, so its words could be counted "
                "in two ways. Replace it.",
            )
        for start, stop in (span for target in targets for span in target.spans):
            if not 0 <= start < stop <= len(words):
                raise file.error(
                    number,
                    f"the span [{start}, {stop}] is not within the {len(words)} words. "
                    "Count words from 0, and end a span after its last word.",
                )
        if words:
            yield Sentence(words, targets, f"{file.name}:{number}")


def _targets(entry: Any) -> list[Target]:
    ranges = [entry["span1"], *([entry["span2"]] if "span2" in entry else [])]
    spans = tuple((operator.index(start), operator.index(stop)) for start, stop in ranges)
    labels = entry["label"] if isinstance(entry["label"], list) else [entry["label"]]
    return [Target(spans, "" if label is None else str(label)) for label in labels or [None]]
