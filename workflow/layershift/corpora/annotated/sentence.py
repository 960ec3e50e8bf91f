"""Annotated sentences, and the ways from tags and brackets to targets."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from layershift.corpora.files import DataFile

Span = tuple[int, int]
COREFERENT, NOT_COREFERENT = "1", "0"

ENTITY_TAG = re.compile(r"([BIESLU])[-_](.+)")
_BRACKET = re.compile(r"\((?P<opens>[^-()|]+)[^()|]*(?P<alone>\))?|(?P<closes>[^()|]+)\)")


class Target(NamedTuple):
    """One span, or two, of words as half-open ranges, and its label."""

    spans: tuple[Span, ...]
    label: str


@dataclass(frozen=True)
class Sentence:
    """`source` is file:line. `mentions` is filled for coreference, where the file lists them."""

    words: list[str]
    targets: list[Target]
    source: str
    mentions: list[Span] = field(default_factory=list)


class Cell(NamedTuple):
    """What one column says of one word, and on which line."""

    line: int
    value: str


def blocks(lines: Iterable[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
    """Runs of numbered lines between blank ones. A line of only tabs or spaces is blank."""
    for filled, run in itertools.groupby(lines, key=lambda numbered: bool(numbered[1].strip())):
        if filled:
            yield list(run)


def word_targets(tags: Sequence[Cell]) -> list[Target]:
    return [
        Target(((i, i + 1),), tag.value) for i, tag in enumerate(tags) if tag.value not in ("", "_")
    ]


def entity_spans(tags: Sequence[str]) -> list[Target]:
    """From IOB1, IOB2, BIOES or BILOU tags.

    >>> [(target.spans[0], target.label) for target in entity_spans("I-PER I-PER O I-LOC".split())]
    [((0, 2), 'PER'), ((3, 4), 'LOC')]
    """
    targets: list[Target] = []
    continues = None
    for index, tag in enumerate(tags):
        if tag == "O":
            continues = None
            continue
        position, label = tag[0], tag[2:]
        start = targets.pop().spans[0][0] if position in "IEL" and label == continues else index
        targets.append(Target(((start, index + 1),), label))
        continues = label if position in "BI" else None
    return targets


def entity_targets(file: DataFile, tags: Sequence[Cell]) -> list[Target]:
    for line, tag in tags:
        if tag != "O" and not ENTITY_TAG.fullmatch(tag):
            raise file.error(
                line,
                f"{tag!r} is no entity tag like O, B-PER or I-PER. Fix it, or set `label_column` "
                "to the number of the column with the entities.",
            )
    return entity_spans([tag.value for tag in tags])


def bracketed(file: DataFile, cells: Iterable[tuple[Span, Cell]]) -> Iterator[tuple[Span, str]]:
    """The spans and names of brackets such as `(7(11)` and `3)|2)`, given each cell's own span."""
    unclosed: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for (start, stop), (line, value) in cells:
        for match in _BRACKET.finditer(value):
            if name := match["opens"]:
                unclosed[name].append((start, line))
            if match["opens"] and not match["alone"]:
                continue
            if not unclosed[name := name or match["closes"]]:
                raise file.error(line, f"mention {name} ends here but never began. Fix it.")
            entity, _, part = name.partition("[")  # a discontinuous one, e5[1/2], is its first part
            first = unclosed[name].pop()[0]
            if first < stop and part[:2] in ("", "1/"):  # an empty span is of elided words
                yield (first, stop), entity
    for name, places in unclosed.items():
        for _, line in places:
            raise file.error(line, f"mention {name} does not end in this sentence. Close it.")


def coreference(words: list[str], source: str, mentions: Iterable[tuple[Span, str]]) -> Sentence:
    """A target for each pair of mentions. A span that the file lists twice is paired once."""
    entities: dict[Span, set[str]] = defaultdict(set)
    listed = sorted(mentions)
    for span, entity in listed:
        entities[span].add(entity)
    targets = [
        Target((a, b), COREFERENT if entities[a] & entities[b] else NOT_COREFERENT)
        for a, b in itertools.combinations(entities, 2)
    ]
    return Sentence(words, targets, source, [span for span, _ in listed])
