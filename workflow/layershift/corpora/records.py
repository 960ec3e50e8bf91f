"""What readers yield."""

from collections import Counter
from typing import NamedTuple


class Record(NamedTuple):
    """A text, the line where it starts, and its label, document and second text if it has them."""

    text: str
    line: int
    label: str | None = None
    group: str | None = None
    pair: str | None = None


class Skip(NamedTuple):
    """Something that was read and is not a text. Nothing is dropped without one."""

    reason: str
    label: str | None = None


class Text(NamedTuple):
    """A cleaned text. `source` is file:line, and `group` names its document, or else its record.

    `record` is the whole text as the file has it, before any option changed or split it. `document`
    names a document across files, where the source has such names.
    """

    text: str
    source: str
    label: str | None
    group: str
    pair: str | None = None
    record: str = ""
    document: str | None = None


BLANK = Skip("blank")


def account_of(dropped: Counter[str]) -> str:
    """
    >>> account_of(Counter(blank=2, too_short=1200))
    '1,200 too short, 2 blank'
    """
    return (
        ", ".join(f"{n:,} {why.replace('_', ' ')}" for why, n in (+dropped).most_common()) or "none"
    )
