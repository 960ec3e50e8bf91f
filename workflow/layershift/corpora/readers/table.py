"""CSV and TSV files. Every cell stays the text that it is: NA and 007 too."""

import contextlib
import csv
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from layershift.corpora.files import DataFile
from layershift.corpora.readers.columns import (
    USUAL_TEXT_NAMES,
    find_text_column,
    fold,
    missing_column,
    named_columns,
    to_records,
)
from layershift.corpora.records import BLANK, Record, Skip
from layershift.errors import InputError
from layershift.study import ReadOptions

_DELIMITERS = ",\t;|"
_HEAD_LINES = 200
_LONGEST_NAME = 4  # words


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def read_table(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    csv.field_size_limit(2**31 - 1)
    head = list(itertools.islice((n for n in file.lines() if n[1].strip()), _HEAD_LINES))
    delimiter = options.delimiter or _find_delimiter(file, head, options)
    if not (first_rows := _head_rows(file, head, delimiter, options)):
        list(_rows(file, head, delimiter, options))  # says why, if the quoting is the cause
        return
    header = _find_header(first_rows, options)
    text_columns = options.text_column or [_infer_text_column(file, header, first_rows)]
    index = {name: _index(file, header, name) for name in (*text_columns, *named_columns(options))}
    width = len(header.cells)
    for row in _rows(file, file.lines(), delimiter, options):
        if row.line == header.line:
            continue
        if not row.filled:
            yield BLANK
        elif row.line < header.line:
            yield Skip("above_header")
        elif row.cells == header.cells:
            yield Skip("repeated_header")
        elif any(cell.strip() for cell in row.cells[width:]):
            raise file.error(
                row.line,
                f"{len(row.cells)} cells under a header of {width}. Put quotes around texts that "
                f"hold {delimiter!r}, or set `delimiter`; for one text per line, `format: lines`.",
            )
        else:
            cells = {name: row.cells[i] if i < len(row.cells) else "" for name, i in index.items()}
            texts = [cells[name] for name in text_columns]
            yield from to_records(cells.__getitem__, texts, row.line, options)


def _rows(
    file: DataFile, lines: Iterable[tuple[int, str]], delimiter: str, options: ReadOptions
) -> Iterator[Row]:
    numbers: list[int] = []  # of the lines in the row being read

    def feed() -> Iterator[str]:
        for number, line in lines:
            numbers.append(number)
            yield f"{line}\n"

    reader = csv.reader(
        feed(),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if options.quoted else csv.QUOTE_NONE,
        skipinitialspace=delimiter != " ",
        strict=True,
    )
    try:
        for cells in reader:
            yield Row(numbers[0], cells)
            numbers.clear()
    except csv.Error:
        raise file.error(
            numbers[0],
            "a cell opens with a quotation mark but does not end with one. Mend the cell, or set "
            "`quoted: false` if quotation marks are ordinary characters in this file.",
        ) from None


def _head_rows(
    file: DataFile, head: list[tuple[int, str]], delimiter: str, options: ReadOptions
) -> list[Row]:
    rows = []
    with contextlib.suppress(InputError):  # a wrong delimiter, or the head ends inside a cell
        for row in _rows(file, head, delimiter, options):
            rows += [row] if row.filled else []
    return rows


def _find_delimiter(file: DataFile, head: list[tuple[int, str]], options: ReadOptions) -> str:
    """The delimiter that gives a header with the text's name, and most rows of its width."""

    def fit(delimiter: str) -> tuple[bool, float, int]:
        if not (rows := _head_rows(file, head, delimiter, options)):
            return False, 0, 0
        header = _find_header(rows, options)
        width = len(header.cells)
        agreeing = sum(len(row.cells) == width for row in rows) if width > 1 else 0
        return _names_text(header, options), agreeing if 2 * agreeing > len(rows) else 0, width

    return "\t" if file.suffix in (".tsv", ".tab") else max(_DELIMITERS, key=fit)


def _find_header(rows: list[Row], options: ReadOptions) -> Row:
    """The first row that fills most of the table's width; titles and notes above it do not."""
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    full = [row for row in rows if row.filled >= min(2, width) and 2 * row.filled >= width]
    # A lone `text` on top heads one column, even if stray commas make the rows below look wider.
    near_top = rows if options.text_column else [r for r in rows[:1] if not r.cells[1:]] + full[:4]
    named = [row for row in near_top if _names_text(row, options)]
    return next(itertools.chain((row for row in named if row in full), named, full, rows))


def _names_text(row: Row, options: ReadOptions) -> bool:
    names = {fold(cell) for cell in row.cells}
    if options.text_column:
        return fold(options.text_column[0]) in names
    is_data = any(name.isdigit() or len(name.split()) > _LONGEST_NAME for name in names)
    return not is_data and not names.isdisjoint(USUAL_TEXT_NAMES)


def _infer_text_column(file: DataFile, header: Row, rows: list[Row]) -> str:
    below = [row.cells for row in rows if row.line > header.line]
    cells = {name: [row[i] for row in below if i < len(row)] for i, name in enumerate(header.cells)}
    name = find_text_column(file, cells)
    if len(name.split()) >= _LONGEST_NAME - 1:
        raise file.error(
            header.line,
            f"{name!r} looks like a text, not a column's name. Add a header row, set "
            "`text_column` if this is one, or set `format: lines` for one text per line.",
        )
    return name


def _index(file: DataFile, header: Row, name: str) -> int:
    exact = [i for i, cell in enumerate(header.cells) if cell == name]
    found = exact or [i for i, cell in enumerate(header.cells) if fold(cell) == fold(name)]
    if not found:
        raise missing_column(file, name, [cell.strip() for cell in header.cells if cell.strip()])
    if len(found) > 1:
        raise file.error(header.line, f"{len(found)} columns are called {name!r}. Rename one.")
    return found[0]
