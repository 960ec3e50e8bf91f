"""Which texts must stay out of training. Adaptations and selections both ask here.

A text is excluded with all of its source record and of its document, so that it makes no difference
how either side was cleaned or split.
"""

import functools
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from layershift.corpora.reading import Reading
from layershift.corpora.records import Text
from layershift.corpora.texts import TextStream
from layershift.corpora.tweets import normalise_tweet, without_placeholders


@functools.lru_cache(maxsize=64)  # a record's sentences come one after another
def dedup_key(text: str) -> str:
    """What makes two texts the same, however they are cased, spaced or normalised as tweets."""
    plain = without_placeholders(normalise_tweet(text))
    return "".join(unicodedata.normalize("NFC", plain).casefold().split())


class Exclusion:
    def __init__(self, keys: Iterable[str] = (), documents: Iterable[str] = ()) -> None:
        self._keys, self._documents = set(keys), set(documents)

    @classmethod
    def of_strings(cls, strings: Iterable[str]) -> Self:
        return cls(map(dedup_key, strings))

    @classmethod
    def of_records(cls, texts: Iterable[Text]) -> Self:
        return cls.of_strings({string for text in texts for string in _strings(text)})

    @classmethod
    def of_documents(cls, texts: Sequence[Text], source: Iterable[Text]) -> Self:
        """With their documents' other records in `source`: another reading may not name those."""
        documents = {text.document for text in texts if text.document}
        others = (text for text in source if text.document in documents) if documents else ()
        return cls(cls.of_records([*texts, *others])._keys, documents)

    def __or__(self, other: "Exclusion") -> "Exclusion":
        return Exclusion(self._keys | other._keys, self._documents | other._documents)

    def __contains__(self, text: Text) -> bool:
        is_known = self._keys and not self._keys.isdisjoint(map(dedup_key, _strings(text)))
        return text.document in self._documents or bool(is_known)


class Measured:
    """The texts of a study's samples and of its probes' test sets, each given with its source.

    A test set need only avoid these `texts`. Training also avoids their `documents`.
    """

    def __init__(self, sets: Iterable[tuple[Iterable[Mapping[str, Any]], Reading | None]]) -> None:
        self.texts, self.documents = Exclusion(), Exclusion()
        for rows, reading in sets:
            strings = {row.get("text") or " ".join(row["words"]) for row in rows}
            self.texts |= Exclusion.of_strings(strings)
            if reading:  # a sample keeps neither records nor the names of documents
                stream = TextStream(reading.source, reading.language_model)
                found = [text for text in stream.in_any_language() if text.text in strings]
                self.documents |= Exclusion.of_documents(found, stream.in_any_language())
        self.documents |= self.texts


def _strings(text: Text) -> set[str]:
    """Each text of a pair counts by itself."""
    return {string for string in (text.text, text.record, text.pair) if string}
