"""Hard-wrapped books, with blank lines between paragraphs, from Project Gutenberg or not."""

import itertools
import re
from collections.abc import Iterator

from layershift.config import ReadOptions
from layershift.corpora.files import DataFile
from layershift.corpora.records import Record, Skip

_START = re.compile(r"\*\*\* ?START OF TH(E|IS) PROJECT GUTENBERG", re.IGNORECASE)
_END = re.compile(r"(\*\*\* ?)?END OF (THE |THIS )?PROJECT GUTENBERG", re.IGNORECASE)
_CREDITS = re.compile(r"(Produced|E-?text prepared) by ")
# A heading stands alone: "Chapter 3", "CHAPTER IV. The Storm", "XII.", "ADVENTURE I. A TITLE".
_HEADING = re.compile(
    r"(?i:chapter) (\d+|[IVXLC]+)([.:—–-].*|[^a-z]*)|([A-Z]+ )?[IVXLC]+(\.[^a-z]*)?"
)
_ITALICS = re.compile(r"(?<!\w)_([^_]+)_(?!\w)")
_LONGEST_HEADER = 1000  # lines


def read_book(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    """Paragraphs, each with its chapter as its document."""
    head = itertools.islice(file.lines(), _LONGEST_HEADER)
    start = next((number for number, line in head if _START.match(line)), 0)
    chapter, ended = 0, False
    for number, last, paragraph in _paragraphs(file):
        ended = ended or _END.match(paragraph) is not None
        if number <= start or ended or (start and not chapter and _CREDITS.match(paragraph)):
            yield Skip("boilerplate")
        elif _HEADING.fullmatch(paragraph):
            chapter += 1
            yield Skip("heading")
        else:
            text = _ITALICS.sub(r"\1", paragraph)
            yield Record(text, number, group=f"{file.name}#{chapter}", last_line=last)


def _paragraphs(file: DataFile) -> Iterator[tuple[int, int, str]]:
    """Each with its first and last line."""

    def kind(numbered: tuple[int, str]) -> str:
        line = numbered[1].strip()
        return "marker" if _START.match(line) or _END.match(line) else "text" if line else "blank"

    for found, run in itertools.groupby(file.lines(), key=kind):
        if found != "blank":
            numbers, lines = zip(*run, strict=True)
            # A chapter's text may follow its heading with no blank line. "I" alone is a word.
            first = int(
                bool(lines[1:] and lines[0].strip()[1:] and _HEADING.fullmatch(lines[0].strip()))
            )
            if first:
                yield numbers[0], numbers[0], lines[0].strip()
            yield numbers[first], numbers[-1], " ".join(" ".join(lines[first:]).split())
