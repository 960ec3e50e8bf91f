"""Splitting documents into sentences."""

import itertools

import sentencex

_QUOTES = '"“”'


def split_sentences(text: str, language: str = "en") -> list[str]:
    """Split a text, inside quotations too.

    >>> split_sentences('"It is late. Go home," said Mr. Hyde.')
    ['"It is late.', 'Go home," said Mr. Hyde.']
    """
    words = text.split()
    bare = [word.strip(_QUOTES) or word for word in words]
    segments = sentencex.segment(language, " ".join(bare))
    sizes = [len(segment.split()) for segment in segments]
    if sum(sizes) != len(words):  # a script without spaces between its sentences
        segments = sentencex.segment(language, " ".join(words))
        return [sentence for segment in segments if (sentence := segment.strip())]
    # sentencex never splits within quotation marks, which would make one sentence of a speech.
    # So it saw the words without them, and the words as written are cut in the same places.
    remaining = iter(words)
    return [" ".join(itertools.islice(remaining, size)) for size in sizes if size]
