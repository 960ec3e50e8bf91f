"""The ways in which people and labelling tools write a text's items into a cell."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from layershift.corpora.annotated.sentence import ENTITY_TAG, Target, entity_spans
from layershift.corpora.items import Item, of_targets
from layershift.corpora.labels import NO_CLASS_FITS, label_key, labels_in, literal
from layershift.errors import InputError
from layershift.registry.tasks import TASKS, TaskName
from layershift.segmentation import is_within_word

NOTHING = "none"  # what people write for a text without items
_NOTHING = re.compile(rf"({NO_CLASS_FITS.pattern}|nothing|no|o|no.(entit|label)\w*)\.?|\[+\]+")
_BETWEEN_LABELS = re.compile(r"[,;|\n]")
_MARKED = re.compile(r"\[([^\[\]]+)\] ?\(([^()]+)\)")
_SPAN_KEYS = ("start", "start_offset"), ("end", "end_offset"), ("labels", "label", "entity_group")


class UnreadableError(InputError):
    """A label that is no list of items."""


class DisagreementError(UnreadableError):
    """The label holds the answers of several people, which differ."""


def says_nothing(cell: str) -> bool:
    """Whether it says that the text has no item."""
    return bool(_NOTHING.fullmatch(label_key(cell)))


def may_hold_items(cell: str) -> bool:
    """False for what looks like the class of a whole text."""
    return cell.startswith("[") or "](" in cell or len(cell.split()) > 2 or cell == NOTHING


def items_in(
    cell: str, text: str, task: TaskName, classes: Collection[str] = ()
) -> frozenset[Item]:
    """The items that a label names. The keys of the `classes` are never split or taken for none.

    >>> sorted(items_in("[Oslo](LOC)", "in Oslo", "entities"))
    [Item(label='LOC', start=3, end=7)]
    """
    value = literal(cell := cell.strip())
    if _has_an_answer_each(value):
        answers = {items_in(json.dumps(each), text, task, classes) for each in value}
        if len(answers) > 1:
            raise DisagreementError("people disagree on this text. Keep one of their answers.")
        return answers.pop()
    if task == "multi_label":
        return frozenset(map(Item, _labels(cell, classes)))
    if says_nothing(cell) and (task == "entities" or cell == "[]"):
        return frozenset()
    if isinstance(value, list):
        if value and all(isinstance(each, str | int) for each in value):
            return frozenset(_of_tags(list(map(str, value)), text, task))
        return frozenset(i for each in value for i in _of_offsets(each, text, task))
    if task == "entities" and _MARKED.search(cell):
        return frozenset(_of_marks(cell, text))
    return frozenset(_of_tags(cell.split(), text, task))


def items_at(
    place: str, cell: str, text: str, task: TaskName, classes: Collection[str] = ()
) -> frozenset[Item]:
    """As `items_in`, with an error that names the label's `place`."""
    try:
        return items_in(cell, text, task, classes)
    except UnreadableError as error:
        raise type(error)(f"{place}: {error}") from None


def _has_an_answer_each(value: Any) -> bool:
    """Label Studio has a list for each person, which unlike a span starts with no number."""
    return (
        isinstance(value, list)
        and bool(value)
        and all(
            isinstance(each, list) and not isinstance(next(iter(each), None), int) for each in value
        )
    )


def _labels(cell: str, classes: Collection[str]) -> list[str]:
    """A row of 0s and 1s names the head's outputs, as transformers does until they have names."""
    if label_key(cell) in classes:
        return [cell]
    if isinstance(row := literal(cell), list) and len(row) > 2 and all(n in (0, 1) for n in row):
        return [f"LABEL_{number}" for number, is_marked in enumerate(row) if is_marked]
    if (names := labels_in(cell)) == [cell]:
        parts = map(str.strip, _BETWEEN_LABELS.split(cell))
        names = [n for p in parts for n in ([p] if label_key(p) in classes else p.split("#"))]
        names = list(filter(None, map(str.strip, names)))
    return [n for n in names if label_key(n) in classes or not says_nothing(n)]


def _of_tags(tags: Sequence[str], text: str, task: TaskName) -> Iterator[Item]:
    odd = [tag for tag in tags if tag != "O" and not ENTITY_TAG.fullmatch(tag)]
    if task == "entities" and odd:
        of_numbers = "Give the tags' names, or name the numbers under `labels`, as in {0: O}."
        advice = of_numbers if odd[0].isdigit() else TASKS[task].how_to_write
        raise UnreadableError(f"{odd[0]!r} is no entity, and no tag such as O or B-PER. {advice}")
    if len(tags) != (words := len(text.split())):
        raise UnreadableError(
            f"the text has {words} words, and the label has tags for {len(tags)}. "
            + TASKS["word_tags"].how_to_write
        )
    of_words = [Target(((n, n + 1),), tag) for n, tag in enumerate(tags) if tag != "_"]
    return of_targets(entity_spans(tags) if task == "entities" else of_words, text)


def _of_offsets(span: Any, text: str, task: TaskName) -> Iterator[Item]:
    """From doccano's [start, end, label], or the objects of Label Studio, spaCy and `pipeline`."""
    parts = span
    if isinstance(span, dict):
        parts = [next((span[key] for key in keys if key in span), None) for keys in _SPAN_KEYS]
    match parts:
        case [int(start), int(end), (str() | [*_]) as labels]:
            marked = text[start:end] if 0 <= start < end <= len(text) + 1 else ""
        case _:
            raise UnreadableError(f"{span!r} is no span. {TASKS[task].how_to_write}")
    if not marked.strip():
        raise UnreadableError(f"the text has no word from character {start} to {end}.")
    # A selection by mouse often takes a space along.
    end = start + len(marked.rstrip())
    start += len(marked) - len(marked.lstrip())
    yield from (Item(str(n), start, end) for n in ([labels] if isinstance(labels, str) else labels))


def _of_marks(cell: str, text: str) -> Iterator[Item]:
    """The cell is the whole text with marks in it, or only lists its entities."""
    places = [n for n, character in enumerate(text) if not character.isspace()]
    if _squeezed(_MARKED.sub(r"\1", cell)) == _squeezed(text):
        for mark in _MARKED.finditer(cell):
            first = len(_squeezed(_MARKED.sub(r"\1", cell[: mark.start()])))
            last = first + max(1, len(_squeezed(mark[1]))) - 1
            yield Item(mark[2].strip(), places[first], places[last] + 1)
        return
    if stray := re.sub(r"\band\b|[\s,;|/.&+]+", " ", _MARKED.sub("", cell)).strip():
        raise UnreadableError(f"{stray!r} is in no mark. {TASKS['entities'].how_to_write}")
    listed: dict[str, list[str]] = {}
    for mention, label in _MARKED.findall(cell):
        listed.setdefault(" ".join(mention.split()), []).append(label.strip())
    taken: set[int] = set()
    for mention in sorted(listed, key=len, reverse=True):
        spans = [s for s in _occurrences(mention, text) if taken.isdisjoint(range(*s))]
        if len(spans) != len(labels := listed[mention]):
            raise UnreadableError(
                f"the label has {mention!r} {_times(len(labels))}, and the text has it "
                f"{_times(len(spans))}. List it as often as it occurs, or copy the whole text "
                "and mark the entities in it."
            )
        for span, label in zip(spans, labels, strict=True):
            taken.update(range(*span))
            yield Item(label, *span)


def _occurrences(mention: str, text: str) -> list[tuple[int, int]]:
    """As whole words. Letter case is ignored only if it would leave none."""
    pattern = r"\s*".join(map(re.escape, mention.split()))
    for each in (pattern, f"(?i){pattern}"):
        spans = (match.span() for match in re.finditer(each, text))
        if found := [span for span in spans if not any(is_within_word(text, n) for n in span)]:
            return found
    return []


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _times(count: int) -> str:
    return {0: "nowhere", 1: "once", 2: "twice"}.get(count, f"{count} times")
