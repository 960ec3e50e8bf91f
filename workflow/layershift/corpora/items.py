"""An item is one of a text's labels, one of its entities, or the tag of one of its words."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from layershift.corpora.annotated.sentence import Sentence, Target


class Item(NamedTuple):
    """`start` and `end` are a half-open range of characters. A text's label has none."""

    label: str
    start: int = 0
    end: int = 0


def of_sentence(sentence: Sentence) -> tuple[str, frozenset[Item]]:
    """The words with single spaces between them, and the targets."""
    text = joined_words(sentence.words)
    return text, frozenset(of_targets(sentence.targets, text))


def joined_words(words: Iterable[str]) -> str:
    """A word that is empty, or has a space in it, stays one word.

    >>> joined_words(["New York", "", "!"])
    'New_York _ !'
    """
    return " ".join("_".join(word.split()) or "_" for word in words)


def of_targets(targets: Iterable[Target], text: str) -> Iterator[Item]:
    words = list(re.finditer(r"\S+", text))
    for [(first, stop)], label in targets:
        yield Item(label, words[first].start(), words[stop - 1].end())


def written(items: Iterable[Item]) -> str:
    """As JSON, in the form that doccano takes.

    >>> written([Item("b"), Item("a")]), written([Item("LOC", 3, 7)])
    ('["a", "b"]', '[[3, 7, "LOC"]]')
    """
    ordered = sorted((start, end, label) for label, start, end in items)
    return json.dumps([each if each[1] else each[2] for each in ordered], ensure_ascii=False)


def renamed(items: Iterable[Item], names: Mapping[str, str | None]) -> frozenset[Item]:
    """As the option `labels` says, where None drops an item."""
    labels = ((item, names.get(item.label, item.label)) for item in items)
    return frozenset(item._replace(label=label) for item, label in labels if label is not None)
