"""Which texts must stay out of training. Adaptations and selections both ask here.

A text is excluded with all of its source record and of its document, so that it makes no difference
how either side was cleaned or split.
"""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from layershift.corpora.duplicates import dedup_key
from layershift.corpora.reading import Reading
from layershift.corpora.records import Text
from layershift.corpora.texts import TextStream
from layershift.disk import read_json, write_json
from layershift.hashing import file_hash, text_key

_UNFILTERED: dict[str, Any] = {"where": {}, "max_texts": None, "language": None}


class Exclusion:
    """Its keys are hashes, so that storing them stores no text."""

    def __init__(self, keys: Iterable[int] = ()) -> None:
        self._keys = set(keys)

    @classmethod
    def of_records(cls, texts: Iterable[Text]) -> "Exclusion":
        return cls(key for text in texts for key in _record_keys(text))

    @classmethod
    def of_documents(cls, texts: Sequence[Text], reading: Reading | None) -> "Exclusion":
        """With their documents' other records in the files: another reading may not name those."""
        documents = {text.origin.document for text in texts} - {None}
        others: Iterable[Text] = ()
        if documents and reading:
            whole = reading.source.model_copy(update=_UNFILTERED)
            others = (text for text in TextStream(whole) if text.origin.document in documents)
        return cls.of_records([*texts, *others]) | cls(map(_document_key, documents))

    def within(self, reading: Reading | None) -> "Exclusion":
        """With the groups in which a source's `group_column` puts the excluded texts."""
        if not (reading and reading.source.group_column):
            return self
        texts = TextStream(reading.source.model_copy(update=_UNFILTERED))
        found = {text.origin.document for text in texts if text in self} - {None}
        return self | Exclusion(map(_document_key, found))

    def __or__(self, other: "Exclusion") -> "Exclusion":
        return Exclusion(self._keys | other._keys)

    def __contains__(self, text: Text) -> bool:
        if not self._keys:
            return False
        is_in_document = _document_key(text.origin.document) in self._keys
        return is_in_document or not self._keys.isdisjoint(_record_keys(text))


class Measured:
    """The texts of a study's samples and of its probes' test sets, each given with its source.

    A test set need only avoid these `texts`. Training also avoids their `documents`.
    """

    def __init__(self, sets: Iterable[tuple[Iterable[Mapping[str, Any]], Reading | None]]) -> None:
        self.texts, self.documents = Exclusion(), Exclusion()
        for rows, reading in sets:
            strings = {row.get("text") or " ".join(row["words"]) for row in rows}
            self.texts |= Exclusion(map(_text_key, strings))
            if reading:  # a sample does not keep its texts' origins
                stream = TextStream(reading.source, reading.language_model).in_any_language()
                found = [text for text in stream if text.text in strings]
                self.documents |= Exclusion.of_documents(found, reading)
        self.documents |= self.texts

    def save(self, path: Path) -> None:
        write_json(path, [sorted(each._keys) for each in (self.texts, self.documents)])

    @classmethod
    def load(cls, path: Path) -> "Measured":
        measured = cls([])
        measured.texts, measured.documents = map(Exclusion, read_json(path))
        return measured


@functools.cache
def _content(file: str) -> str:
    """A file goes by its bytes, so that stored keys still hold after the study has moved."""
    return file_hash(Path(file))


def _text_key(text: str) -> int:
    return text_key(dedup_key(text))


def _document_key(name: str | None) -> int:
    return text_key(repr(name), salt="document\0")


def _record_keys(text: Text) -> Iterator[int]:
    """Each text of a pair counts by itself."""
    yield from (text_key(f"{_content(text.origin.file)}\0{n}") for n in text.origin.lines)
    yield from map(_text_key, filter(None, {text.text, text.pair, *text.origin.versions}))
