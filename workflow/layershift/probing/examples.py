"""A probe's datasets as arrays, and the ways that they are cut."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from layershift.corpora.annotated.sentence import Sentence, Span
from layershift.errors import InputError

DEV_SHARE = 0.15

Labels = tuple[str, ...]


@dataclass(frozen=True)
class Example:
    """What a probe classifies: spans in a sentence, or a whole text, which has no spans.

    `sentence` is the row in the dataset, `text` all of that row, and `words` the part to classify.
    Rows of one `document` are never divided between train and dev. `labels` may be empty.
    """

    sentence: int
    spans: tuple[Span, ...]
    words: str
    labels: Labels
    text: str = ""
    document: str = ""


@dataclass(frozen=True)
class Examples:
    """Examples from the dataset `origin`, whose states they index."""

    origin: str
    items: Sequence[Example]

    def __len__(self) -> int:
        return len(self.items)

    def label_counts(self) -> Counter[str]:
        return Counter(label for item in self.items for label in item.labels)

    def class_counts(self) -> Counter[Labels]:
        """The same for whole sets of labels, the empty one too."""
        return Counter(item.labels for item in self.items)

    def indicator(self, labels: Sequence[str]) -> np.ndarray:
        """[examples, labels]: which of the labels each example has."""
        column = {label: index for index, label in enumerate(labels)}
        matrix = np.zeros((len(self), len(labels)), dtype=bool)
        for row, item in enumerate(self.items):
            matrix[row, [column[label] for label in item.labels if label in column]] = True
        return matrix

    def by_sentence(self) -> list[np.ndarray]:
        """The examples' indices, for each sentence that has any."""
        numbers = [item.sentence for item in self.items]
        return np.split(np.arange(len(self)), np.flatnonzero(np.diff(numbers)) + 1)

    def shuffled_sentences(self, seed: int) -> list[np.ndarray]:
        sentences = self.by_sentence()
        return [sentences[i] for i in np.random.default_rng(seed).permutation(len(sentences))]

    def only(self, sentences: Iterable[np.ndarray]) -> Self:
        return replace(self, items=[self.items[i] for i in np.sort(np.concatenate([*sentences]))])


def from_sentences(origin: str, sentences: Iterable[Sentence]) -> Examples:
    """Targets on the same spans become one example with several labels."""
    items = []
    for number, sentence in enumerate(sentences):
        text = " ".join(sentence.words)
        labels: dict[tuple[Span, ...], dict[str, None]] = {}
        for spans, label in sentence.targets:
            labels.setdefault(spans, {})[label] = None
        for spans, found in labels.items():
            words = "\t".join(" ".join(sentence.words[start:stop]) for start, stop in spans)
            named = tuple(sorted(filter(None, found)))
            items.append(Example(number, spans, words.casefold(), named, text, document=text))
    return Examples(origin, items)


def arrange(datasets: Mapping[str, Examples], match_tests: bool, seed: int) -> dict[str, Examples]:
    """Train, dev and the tests: dev cut from train if there is none, the tests matched if asked."""
    train, tests = (
        datasets["train"],
        {k: v for k, v in datasets.items() if k not in ("train", "dev")},
    )
    if (dev := datasets.get("dev")) is None:
        train, dev = _cut_dev(train, seed)
    if match_tests:
        size = min(map(len, tests.values()))
        tests = {name: _about(size, test, seed) for name, test in tests.items()}
    return {"train": train, "dev": dev, **tests}


def _cut_dev(examples: Examples, seed: int) -> tuple[Examples, Examples]:
    documents: dict[str | int, list[np.ndarray]] = {}
    for sentence in examples.by_sentence():
        first = examples.items[sentence[0]]
        documents.setdefault(first.document or first.sentence, []).append(sentence)
    if len(documents) < 2:
        raise InputError("The training set is one sentence or group. Add more, or a `dev` set.")
    members = [np.concatenate(sentences) for sentences in documents.values()]
    shuffled = [members[i] for i in np.random.default_rng(seed).permutation(len(members))]
    cut = max(1, round(DEV_SHARE * len(members)))
    return examples.only(shuffled[cut:]), examples.only(shuffled[:cut])


def _about(size: int, examples: Examples, seed: int) -> Examples:
    """Random whole sentences, until they hold `size` examples."""
    sentences = examples.shuffled_sentences(seed)
    enough = np.searchsorted(np.cumsum([len(sentence) for sentence in sentences]), size) + 1
    return examples.only(sentences[:enough])
