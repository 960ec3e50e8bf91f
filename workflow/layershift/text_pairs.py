"""A pair of texts as one string, so that all that handles a text handles a pair too."""

from collections.abc import Iterable

SEPARATOR = "\n|||\n"


def joined(text: str, pair: str | None) -> str:
    return f"{text}{SEPARATOR}{pair}" if pair else text


def parts(text: str) -> tuple[str, ...]:
    """One text or two, as a tokenizer takes them.

    >>> parts(joined("It rains.", "It is wet.")), parts(joined("It rains.", None))
    (('It rains.', 'It is wet.'), ('It rains.',))
    """
    return tuple(text.split(SEPARATOR, 1))


def are_among(texts: Iterable[str]) -> bool:
    return any(SEPARATOR in text for text in texts)


def as_example(text: str) -> dict[str, str]:
    """Under the keys that training reads."""
    return dict(zip(("text", "pair"), parts(text), strict=False))
