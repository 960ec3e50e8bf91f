"""All texts of a source, held as columns, since there may be millions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from layershift.corpora.checks import spread
from layershift.corpora.records import Text

_NOTHING: Mapping[str, str] = {}  # shared, since an empty dict for each text adds up


@dataclass
class TextSet:
    """Each text with its place in the files, its label if it has one, and its document.

    `logged` has its cells in the columns of logged predictions.
    """

    texts: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    labels: list[str | None] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    logged: list[Mapping[str, str]] = field(default_factory=list)

    @classmethod
    def of(cls, texts: Iterable[Text]) -> Self:
        found = cls()
        for text in texts:
            found.add(text)
        return found

    def __len__(self) -> int:
        return len(self.texts)

    def add(self, text: Text) -> None:
        self.texts.append(text.text)
        self.sources.append(text.source)
        self.labels.append(text.label)
        self.groups.append(text.group)
        self.logged.append(text.logged or _NOTHING)

    def take(self, rows: Sequence[int]) -> "TextSet":
        return TextSet.of(map(self.row, rows))

    def row(self, number: int) -> Text:
        cells = self.texts[number], self.sources[number], self.labels[number], self.groups[number]
        return Text(*cells, logged=self.logged[number])

    def some(self) -> list[Text]:
        """As many as the checks look at, from all over."""
        return list(map(self.row, spread(range(len(self)))))
