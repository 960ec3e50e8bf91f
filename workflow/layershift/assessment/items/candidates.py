"""The items that some texts may have, as rows of marks, so that the usual counts apply to them.

A unit is what the head reads: a text or a word. Its tags are what the head chooses among.
"""

import abc
import functools
import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from layershift.assessment.predictions import Predictions
from layershift.assessment.tasks import SETS, WORD_TAGS, Task
from layershift.corpora.annotated.sentence import ENTITY_TAG, entity_spans
from layershift.corpora.items import Item
from layershift.registry.tasks import PROBED_DEPTH

TrueItems = Sequence[tuple[int, int, int, int]]  # each one's text, start, end and class number


class Candidates(abc.ABC):
    """`places` are [rows, 3]: each row's text, start and end. The rest is [rows, classes].

    `predicted` marks what the head says, and `chances` are its probabilities. Other cells may be
    missed items if they are `open`. `vectors` and `units` have each unit's vector and text.
    A text's `confidence` is the head's probability of the decision of which it is least sure.
    """

    task: Task = SETS
    has_several_tags = False  # for one unit
    places: np.ndarray
    predicted: np.ndarray
    chances: np.ndarray
    vectors: Any
    units: np.ndarray
    confidence: np.ndarray

    def __init__(self, said: Predictions, head: Sequence[str], classes: Sequence[str]) -> None:
        self.classes, self.count = classes, len(said.features[0])

    @staticmethod
    def classes_of(head: Sequence[str]) -> list[str]:
        return list(head)

    @property
    def open(self) -> np.ndarray:
        return ~self.predicted

    @abc.abstractmethod
    def row_of(self, text: int, start: int, end: int, number: int) -> Sequence[int]:
        """The rows that a true item of that class marks."""

    def truth(self, items: TrueItems, classes: int) -> np.ndarray:
        """[rows, classes], with the number of true items in each cell."""
        truth = np.zeros((len(self.places), classes), np.int16)
        for item in items:
            truth[self.row_of(*item), item[3]] += 1
        return truth

    def is_scored(self, truth: np.ndarray) -> np.ndarray:
        return np.full(len(truth), True)

    def tags(self, items: TrueItems) -> np.ndarray:
        """The true tags of each unit, as marks, for a probe to learn."""
        return self.truth(items, len(self.classes)) > 0

    def of_tags(self, probabilities: np.ndarray) -> np.ndarray:
        """From the probabilities of the `tags` to those of the cells."""
        return probabilities

    def expected_items(self, probabilities: np.ndarray) -> float:
        """How many items there are, by the probabilities of the `tags`."""
        return float(probabilities.sum())

    def room(self, chances: np.ndarray) -> np.ndarray:
        """For each row, the chance that no right prediction rules out a missed item there."""
        return np.ones(len(chances), np.float32)

    def items(self) -> Iterator[list[Item]]:
        """The predicted items of each text."""
        rows, numbers = np.nonzero(self.predicted)
        ends = np.searchsorted(self.places[rows, 0], np.arange(self.count + 1))
        cells = zip(numbers.tolist(), self.places[rows, 1:].tolist(), strict=True)
        found = [Item(self.classes[number], *span) for number, span in cells]
        return (found[start:end] for start, end in itertools.pairwise(ends))


class TextLabels(Candidates):
    """A row for each text."""

    has_several_tags = True

    def __init__(self, said: Predictions, head: Sequence[str], classes: Sequence[str]) -> None:
        super().__init__(said, head, classes)
        assert said.scores is not None
        self.units = np.arange(self.count)
        self.places = np.pad(self.units[:, None], [(0, 0), (0, 2)])
        self.predicted, self.chances = said.scores > 0, expit(said.scores)
        self.confidence = expit(np.abs(said.scores).min(axis=1))
        self.vectors = said.features[round(PROBED_DEPTH * (len(said.features) - 1))]

    def row_of(self, text: int, start: int, end: int, number: int) -> Sequence[int]:
        return [text]


class _OfWords(Candidates):
    def __init__(self, said: Predictions, head: Sequence[str], classes: Sequence[str]) -> None:
        super().__init__(said, head, classes)
        assert said.words
        self._words, logits, self.vectors = said.words
        self.units, self._probabilities = self._words[:, 0], softmax(logits, axis=1)
        self._firsts = np.searchsorted(self.units, np.arange(self.count + 1))
        self.confidence = np.ones(self.count)
        np.minimum.at(self.confidence, self.units, self._probabilities.max(axis=1))

    def _within(self, text: int, start: int, end: int) -> range:
        """The words that have a character in that range."""
        first, stop = self._firsts[text : text + 2]
        _, starts, ends = self._words[first:stop].T
        return range(first + ends.searchsorted(start, "right"), first + starts.searchsorted(end))


class WordTags(_OfWords):
    """A row for each word. A word without a true tag is not scored."""

    task = WORD_TAGS

    def __init__(self, said: Predictions, head: Sequence[str], classes: Sequence[str]) -> None:
        super().__init__(said, head, classes)
        self.places, self.chances = self._words, self._probabilities
        self.predicted = self.chances.argmax(axis=1)[:, None] == np.arange(len(classes))

    def row_of(self, text: int, start: int, end: int, number: int) -> Sequence[int]:
        """A raw word such as "end." is several of the tagger's, and its tag is the first one's."""
        return self._within(text, start, end)[:1]

    def is_scored(self, truth: np.ndarray) -> np.ndarray:
        return truth.sum(axis=1) > 0


class Entities(_OfWords):
    """A row for each predicted span, and then one for each word, at which a missed span may start.

    Only the types among the `classes` count. Their tags are O, and then B and I of each.
    """

    def __init__(self, said: Predictions, head: Sequence[str], classes: Sequence[str]) -> None:
        super().__init__(said, head, classes)
        names = np.array(list(map(_as_bio, head)))
        tags = names[self._probabilities.argmax(axis=1)].tolist()
        spans = [
            (first + start, first + end, classes.index(label))
            for first, stop in itertools.pairwise(self._firsts.tolist())
            for [(start, end)], label in entity_spans(tags[first:stop])
            if label in classes
        ]
        self._spans = starts, ends, numbers = np.array(spans, int).reshape(-1, 3).T
        self.places = np.r_[np.c_[self._words[starts, :2], self._words[ends - 1, 2]], self._words]
        self.predicted = np.zeros((len(self.places), len(classes)), bool)
        self.predicted[np.arange(len(spans)), numbers] = True
        merged = np.eye(1 + 2 * len(classes), dtype=np.float32)[[_tag(n, classes) for n in names]]
        self.chances = self.of_tags(self._probabilities @ merged, has_starts=_has_starts(head))

    @staticmethod
    def classes_of(head: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(tag[2:] for tag in map(_as_bio, head) if tag != "O"))

    @property
    def open(self) -> np.ndarray:
        is_word = np.arange(len(self.places)) >= len(self._spans[0])
        return np.broadcast_to(is_word[:, None], self.predicted.shape)

    def row_of(self, text: int, start: int, end: int, number: int) -> Sequence[int]:
        if (row := self._rows.get((text, start, end, number))) is not None:
            return [row]
        return [len(self._spans[0]) + word for word in self._within(text, start, end)[:1]]

    def tags(self, items: TrueItems) -> np.ndarray:
        numbers = np.zeros(len(self._words), int)
        for text, start, end, number in items:
            words = self._within(text, start, end)
            numbers[words], numbers[words[:1]] = 2 + 2 * number, 1 + 2 * number
        return numbers[:, None] == np.arange(1 + 2 * len(self.classes))

    def of_tags(self, probabilities: np.ndarray, has_starts: bool = True) -> np.ndarray:
        """A span is as likely as the least likely of its tags, the one after its end among them."""
        begins, inside = probabilities[:, 1::2], probabilities[:, 2::2]
        is_first = np.r_[True, np.diff(self.units) > 0][: len(self.units)]
        if not has_starts:  # the first I after another tag starts a span
            begins = begins + inside * (
                1 - np.roll(begins + inside, 1, axis=0) * ~is_first[:, None]
            )
        after = np.pad(inside * ~is_first[:, None], [(0, 1), (0, 0)])
        of_spans = np.zeros((len(self._spans[0]), len(self.classes)), begins.dtype)
        for row, (start, end, n) in enumerate(self._spans.T.tolist()):
            of_spans[row, n] = min(begins[start, n], *inside[start + 1 : end, n], 1 - after[end, n])
        return np.r_[of_spans, begins]

    def expected_items(self, probabilities: np.ndarray) -> float:
        return float(probabilities[:, 1::2].sum())

    def room(self, chances: np.ndarray) -> np.ndarray:
        room, count = super().room(chances), len(self._spans[0])
        for row, (start, end, number) in enumerate(self._spans.T.tolist()):
            room[count + start : count + end] = 1 - chances[row, number]
        return room

    @functools.cached_property
    def _rows(self) -> dict[tuple[int, ...], int]:
        keys = np.c_[self.places[: len(self._spans[2])], self._spans[2]].tolist()
        return {tuple(key): row for row, key in enumerate(keys)}


CANDIDATES: dict[str, type[Candidates]] = {
    "multi_label": TextLabels,
    "word_tags": WordTags,
    "entities": Entities,
}


def _as_bio(tag: str) -> str:
    """A tag that names only a type goes on for as long as that type does."""
    return tag if tag == "O" or ENTITY_TAG.fullmatch(tag) else f"I-{tag}"


def _tag(name: str, classes: Sequence[str]) -> int:
    if name == "O" or name[2:] not in classes:
        return 0
    return 2 * classes.index(name[2:]) + (1 if name[0] in "BSU" else 2)


def _has_starts(head: Collection[str]) -> bool:
    return all(f"B{tag[1:]}" in head for tag in map(_as_bio, head) if tag[0] == "I")
