"""What a multi-label head or a tagger says about a text, and the ways in which people write it.

An item is one of a text's labels, one of its entities, or the tag of one of its words.
"""

import ast
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from layershift.config import ReadOptions
from layershift.config.assessments import TaskName
from layershift.corpora.account import Account
from layershift.corpora.annotated.sentence import ENTITY_TAG, Sentence, Target, entity_spans
from layershift.corpora.labels import is_unsure, label_key, labels_in
from layershift.errors import InputError

NOTHING = "none"  # what people write for a text without items
_NOTHING = re.compile(r"none(.of.(these|them|the.above))?|nothing|no.(entit|label|class)\w*|\[+\]+")
_BETWEEN_LABELS = re.compile(r"[#,;|\n]")
_MARKED = re.compile(r"\[([^\[\]]+)\] ?\(([^()]+)\)")
HOW_TO_WRITE = {
    "multi_label": f"Write the labels with semicolons between them, or {NOTHING}.",
    "entities": f"Write the entities as in [Oslo](LOC) [Ada](PER), or {NOTHING}.",
    "word_tags": "Write one tag for each word, with spaces between them.",
}


class Item(NamedTuple):
    """`start` and `end` are a half-open range of characters. A text's label has none."""

    label: str
    start: int = 0
    end: int = 0


class UnreadableError(InputError):
    """A label that is no list of items."""


class DisagreementError(UnreadableError):
    """The label holds the answers of several people, which differ."""


def of_sentence(sentence: Sentence) -> tuple[str, frozenset[Item]]:
    """The words with single spaces between them, and the targets."""
    text = joined_words(sentence.words)
    return text, frozenset(_of_targets(sentence.targets, text))


def joined_words(words: Iterable[str]) -> str:
    """A word that is empty, or has a space in it, stays one word.

    >>> joined_words(["New York", "", "!"])
    'New_York _ !'
    """
    return " ".join("_".join(word.split()) or "_" for word in words)


def says_nothing(cell: str) -> bool:
    """Whether it says that the text has no item."""
    return bool(_NOTHING.fullmatch(label_key(cell)))


def of_word_list(cell: str) -> str:
    """pandas writes a list of words into a table's cell as Python spells it."""
    return joined_words(map(str, words)) if isinstance(words := _literal(cell), list) else cell


def written(items: Iterable[Item]) -> str:
    """As JSON, in the form that doccano takes.

    >>> written([Item("b"), Item("a")]), written([Item("LOC", 3, 7)])
    ('["a", "b"]', '[[3, 7, "LOC"]]')
    """
    ordered = sorted((start, end, label) for label, start, end in items)
    return json.dumps([each if each[1] else each[2] for each in ordered], ensure_ascii=False)


def items_in(
    cell: str, text: str, task: TaskName, classes: Collection[str] = ()
) -> frozenset[Item]:
    """The items that a label names. The keys of the `classes` are never split or taken for none.

    >>> sorted(items_in("[Oslo](LOC)", "in Oslo", "entities"))
    [Item(label='LOC', start=3, end=7)]
    """
    value = _literal(cell := cell.strip())
    if _has_an_answer_each(value):
        answers = {items_in(json.dumps(each), text, task, classes) for each in value}
        if len(answers) > 1:
            raise DisagreementError("people disagree on this text. Keep one of their answers.")
        return answers.pop()
    if task == "multi_label":
        return frozenset(map(Item, _labels(cell, classes)))
    if says_nothing(cell):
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


def renamed(items: Iterable[Item], names: Mapping[str, str | None]) -> frozenset[Item]:
    """As the option `labels` says, where None drops an item."""
    labels = ((item, names.get(item.label, item.label)) for item in items)
    return frozenset(item._replace(label=label) for item, label in labels if label is not None)


def relabelled(
    cell: str, text: str, task: TaskName, options: ReadOptions, account: Account, place: str
) -> str:
    """A file's label under its option `labels`, with offsets into the text as it is kept."""
    if task == "multi_label" and not options.labels:
        return cell  # until the head's classes are known, which may have commas in their names
    if task != "multi_label" and (options.tweets or options.bare or options.sentences):
        raise InputError(
            f"{place}: `tweets`, `bare` and `sentences` change a text, so its tags would no longer "
            "fit. Remove those options."
        )
    if is_unsure(cell) and cell not in options.labels and cell.upper() != "X":
        return cell
    found = items_at(place, cell, text, task, set(map(label_key, options.labels)))
    for item in found:
        account.see(item.label)
    skipped = 0 if task == "multi_label" else len(text) - len(text.lstrip())
    moved = (Item(label, start - skipped, end - skipped) for label, start, end in found)
    return written(renamed(moved, options.labels))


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
    if label_key(cell) in classes:
        return [cell]
    marks = _literal(cell)
    if isinstance(marks, list) and len(marks) > 2 and all(each in (0, 1) for each in marks):
        return [str(number) for number, mark in enumerate(marks) if mark]
    if (names := labels_in(cell)) == [cell]:
        names = [name.strip() for name in _BETWEEN_LABELS.split(cell) if name.strip()]
    return [n for n in names if label_key(n) in classes or not says_nothing(n)]


def _literal(cell: str) -> Any:
    """A JSON cell is JSON in a table, and Python's spelling of it once a reader has seen it."""
    for parse in (json.loads, ast.literal_eval) if cell.startswith("[") else ():
        try:
            return parse(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None


def _of_targets(targets: Iterable[Target], text: str) -> Iterator[Item]:
    words = list(re.finditer(r"\S+", text))
    for [(first, stop)], label in targets:
        yield Item(label, words[first].start(), words[stop - 1].end())


def _of_tags(tags: Sequence[str], text: str, task: TaskName) -> Iterator[Item]:
    odd = [tag for tag in tags if tag != "O" and not ENTITY_TAG.fullmatch(tag)]
    if task == "entities" and odd:
        advice = "Give the tags' names." if odd[0].isdigit() else HOW_TO_WRITE[task]
        raise UnreadableError(f"{odd[0]!r} is no entity, and no tag such as O or B-PER. {advice}")
    if len(tags) != (words := len(text.split())):
        raise UnreadableError(
            f"there are {len(tags)} tags for {words} words. {HOW_TO_WRITE['word_tags']}"
        )
    of_words = [Target(((n, n + 1),), tag) for n, tag in enumerate(tags) if tag != "_"]
    return _of_targets(entity_spans(tags) if task == "entities" else of_words, text)


def _of_offsets(span: Any, text: str, task: TaskName) -> Iterator[Item]:
    """From doccano's [start, end, label], or the objects of Label Studio, spaCy and Prodigy."""
    if isinstance(span, dict):
        span = span.get("start"), span.get("end"), span.get("labels", span.get("label"))
    match span:
        case [int(start), int(end), (str() | [*_]) as labels]:
            marked = text[start:end] if 0 <= start < end <= len(text) + 1 else ""
        case _:
            raise UnreadableError(f"{span!r} is no span. {HOW_TO_WRITE[task]}")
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
    if re.search(r"[\[\]()]", _MARKED.sub("", cell)):
        raise UnreadableError(f"a bracket is out of place. {HOW_TO_WRITE['entities']}")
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
    """As whole words if there are any such, and else in any case and anywhere."""
    pattern = r"\s*".join(map(re.escape, mention.split()))
    whole = rf"(?<!\w){pattern}(?!\w)"
    for each in (whole, f"(?i){whole}", pattern):
        if found := [match.span() for match in re.finditer(each, text)]:
            return found
    return []


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _times(count: int) -> str:
    return {0: "nowhere", 1: "once", 2: "twice"}.get(count, f"{count} times")
