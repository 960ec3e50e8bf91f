"""What readers yield."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple


class Record(NamedTuple):
    """A text, the line where it starts, and its label, document and second text if it has them."""

    text: str
    line: int
    label: str | None = None
    group: str | None = None
    pair: str | None = None
    last_line: int | None = None  # of a format that reads a plain text file
    split_cell: str = ""  # in the column of `split_by`
    doubt: str = ""  # one of `DOUBTS`, if the record may have been misread
    source: str = ""  # its place, if that is not its line in the file that is read
    logged: Mapping[str, str] = {}  # its cells in the columns of logged predictions


class Skip(NamedTuple):
    """Something that was read and is not a text. Nothing is dropped without one."""

    reason: str
    label: str | None = None
    doubt: str = ""  # one of `DOUBTS`, if what stands on that `line` may have been a text
    line: int = 0


class Origin(NamedTuple):
    """What ties a text to those that other options would make of the same data.

    `versions` are its whole record as the file has it, and the text before `bare`. `document` names
    a document across files. `file` and `lines` are its place in a plain text file.
    """

    versions: tuple[str, ...] = ()
    document: str | None = None
    file: str = ""
    lines: range = range(0)


class Text(NamedTuple):
    """A cleaned text. `source` is file:line, and `group` names its document or record."""

    text: str
    source: str
    label: str | None
    group: str
    pair: str | None = None
    origin: Origin = Origin()
    split_cell: str = ""
    logged: Mapping[str, str] = {}


BLANK = Skip("blank")


def account_of(dropped: Counter[str]) -> str:
    """
    >>> account_of(Counter(blank=2, too_short=1200))
    '1,200 too short, 2 blank'
    """
    return (
        ", ".join(f"{n:,} {why.replace('_', ' ')}" for why, n in (+dropped).most_common()) or "none"
    )
