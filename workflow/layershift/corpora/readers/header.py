"""Finding a table's header and footer, and the columns to read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from layershift.config import ReadOptions
from layershift.corpora.files import DataFile
from layershift.corpora.readers.columns import (
    USUAL_TEXT_NAMES,
    find_text_column,
    fold,
    missing_column,
)

_SENTENCE_WORDS = 3  # a name this long is more likely a text
_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)
_NUMBER = re.compile(r"\W*\d[\d\s.,']*\W*")


class Row(NamedTuple):
    line: int
    cells: list[str]
    is_footer: bool = False

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def is_fence(self) -> bool:
        return "".join(self.cells).strip() == "```"


def find_header(rows: list[Row], options: ReadOptions) -> Row:
    """The first row that fills most of the table's width; titles and notes above it do not."""
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    if not options.header:
        return Row(0, [str(number + 1) for number in range(width)])

    def is_full(row: Row) -> bool:
        filled = row.filled + (row.filled == width - 1 and not row.cells[0])  # pandas' index
        return filled >= min(2, width) and 2 * filled > width

    full = [row for row in rows if is_full(row)] or rows
    if options.text_column:
        candidates = full + rows
    elif width == 1 or not full[0].cells[-1].strip():  # the first full row may be a title too
        candidates = full[:4]
    else:  # a lone `text` on top heads one column, even if stray commas widen the rows below
        candidates = [full[0], *(row for row in rows[:1] if len(row.cells) == 1)]
    # A note in the margin can make a row of data the first full one, below the header.
    above = (row for row in rows if row.line < full[0].line)
    candidates += above if _has_sentence(full[0].cells) else []
    candidates += (row for row in full[1:4] if _is_unlike_data(row, rows))  # below a wide title
    return next((row for row in candidates if names_text(row, options)), full[0])


def with_footer_marked(rows: Iterable[Row], first_data: list[Row]) -> Iterator[Row]:
    """The footer is a row of totals or the end of a Markdown fence, with no data below it.

    In a table that has no sentences, "total" may be a text like the others.
    """
    has_sentences = any(_has_sentence(row.cells) for row in first_data)
    held: list[Row] = []
    for row in rows:
        is_like_footer = row.is_fence or (has_sentences and _is_like_totals(row, first_data))
        if is_like_footer or (held and not row.filled):
            held.append(row)
        else:
            yield from (*held, row)
            held.clear()
    yield from (row._replace(is_footer=True) for row in held)


def _is_like_totals(row: Row, data: list[Row]) -> bool:
    """Not if all its numbers stand in other rows too, as a label does."""
    first = next(filter(None, map(str.strip, row.cells)), "")
    if len(row.cells) == 1 or not _TOTAL.fullmatch(first):
        return False
    _, *numbers = ((i, cell) for i, cell in enumerate(row.cells) if cell.strip())
    seen = {each for other in data if other.line != row.line for each in enumerate(other.cells)}
    is_label = bool(numbers) and seen.issuperset(numbers)
    return not is_label and all(_NUMBER.fullmatch(cell) for _, cell in numbers)


def _is_unlike_data(row: Row, rows: list[Row]) -> bool:
    """Whether it has only short cells, none of which recurs in its column, above rows of prose."""
    below = [other.cells for other in rows if other.line > row.line and other.cells != row.cells]
    recurs = any(a == b != "" for other in below for a, b in zip(row.cells, other, strict=False))
    return not recurs and not _has_sentence(row.cells) and any(map(_has_sentence, below))


def _has_sentence(cells: list[str]) -> bool:
    return any(len(cell.split()) >= _SENTENCE_WORDS for cell in cells)


def names_text(row: Row, options: ReadOptions) -> bool:
    names = {fold(cell) for cell in row.cells}
    if options.text_column:
        return fold(options.text_column[0]) in names
    return not names.isdisjoint(USUAL_TEXT_NAMES) and not any(map(str.isdigit, names))


def infer_text_column(file: DataFile, header: Row, rows: list[Row]) -> str:
    below = [row.cells for row in rows if row.line > header.line and row.cells != header.cells]
    cells = {name: [row[i] for row in below if i < len(row)] for i, name in enumerate(header.cells)}
    name = find_text_column(file, cells)
    is_data = len(name.split()) >= _SENTENCE_WORDS or any(
        cell.strip().isdigit() or (cell and cell in values) for cell, values in cells.items()
    )
    if header.line and is_data and fold(name) not in USUAL_TEXT_NAMES:
        raise file.error(
            header.line,
            "this looks like data, not a header. Add a header row, or set `header: false` (the "
            "columns are then 1, 2, ...). If it is the header, set `text_column`.",
        )
    return name


def column_index(file: DataFile, header: Row, name: str) -> int:
    exact = [i for i, cell in enumerate(header.cells) if cell == name]
    found = exact or [i for i, cell in enumerate(header.cells) if fold(cell) == fold(name)]
    if not found:
        raise missing_column(file, name, [cell.strip() for cell in header.cells if cell.strip()])
    if len(found) > 1:
        raise file.error(header.line, f"{len(found)} columns are called {name!r}. Rename one.")
    return found[0]
