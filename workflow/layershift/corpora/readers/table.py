"""CSV and TSV files. Every cell stays the text that it is: NA and 007 too."""

import contextlib
import csv
import itertools
import re
from collections.abc import Iterable, Iterator

from layershift.config import ReadOptions
from layershift.corpora.account import MULTILINE_CELL, TOTALS
from layershift.corpora.files import LONGEST_TEXT, DataFile
from layershift.corpora.readers.columns import named_columns, to_records
from layershift.corpora.readers.header import (
    Row,
    column_index,
    find_header,
    infer_text_column,
    names_text,
    with_footer_marked,
)
from layershift.corpora.records import BLANK, Record, Skip
from layershift.errors import InputError

_DELIMITERS = ",\t;|"
HEAD_ROWS = 200


def read_table(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    csv.field_size_limit(LONGEST_TEXT)
    head = list(itertools.islice((n for n in file.lines() if n[1].strip()), HEAD_ROWS))
    delimiter = options.delimiter or _find_delimiter(file, head, options)
    if not (first_rows := _head_rows(file, head, delimiter, options)):
        list(_rows(file, head, delimiter, options))  # says why, if the quoting is the cause
        return
    rows = _rows(file, file.lines(), delimiter, options)
    yield from read_rows(file, first_rows, rows, options, delimiter)


def read_rows(
    file: DataFile,
    first_rows: list[Row],
    rows: Iterable[Row],
    options: ReadOptions,
    delimiter: str = "",
) -> Iterator[Record | Skip]:
    """From any table's rows, of which `first_rows` are the first that are not empty."""
    header = find_header(first_rows, options)
    text_columns = options.text_column or [infer_text_column(file, header, first_rows)]
    index = {
        name: column_index(file, header, name) for name in (*text_columns, *named_columns(options))
    }
    width = len(header.cells)
    for row in with_footer_marked(rows, [row for row in first_rows if row.line > header.line]):
        if row.line == header.line:
            continue
        is_in_doubt = delimiter and options.quoted is None and _has_swallowed_rows(row, delimiter)
        # CSV defines such a cell. Most files with tabs have no quoting, so there it is refused.
        if is_in_doubt and delimiter == "\t" and not any("\n\n" in cell for cell in row.cells):
            raise file.error(
                row.line,
                "a quoted cell runs over lines that look like rows. Set `quoted: false` if "
                "quotation marks are plain characters here, or else `quoted: true`.",
            )
        if not row.filled:
            yield BLANK
        elif row.line < header.line:
            yield Skip("above_header")
        elif row.is_footer:
            yield Skip("footer", doubt="" if row.is_fence else TOTALS, line=row.line)
        elif options.header and row.cells == header.cells:
            yield Skip("repeated_header")
        elif delimiter and any(cell.strip() for cell in row.cells[width:]):
            raise file.error(
                row.line,
                f"{len(row.cells)} cells under a header of {width}. Put quotes around texts that "
                f"hold {delimiter!r}, or set `delimiter`; for one text per line, `format: lines`.",
            )
        elif all(index[name] >= len(row.cells) for name in text_columns):
            yield Skip("too_few_cells")  # a footer, or the rest of a text that was not quoted
        else:
            cells = {name: row.cells[i] if i < len(row.cells) else "" for name, i in index.items()}
            texts = [cells[name] for name in text_columns]
            for item in to_records(cells.__getitem__, texts, row.line, options):
                if is_in_doubt and isinstance(item, Record):
                    item = item._replace(doubt=MULTILINE_CELL)
                yield item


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
        quoting=csv.QUOTE_NONE if options.quoted is False else csv.QUOTE_MINIMAL,
        skipinitialspace=delimiter != " ",
        strict=True,
    )
    try:
        for cells in reader:
            yield Row(numbers[0], cells)
            numbers.clear()
    except csv.Error as error:
        if "field limit" in str(error):
            raise file.too_long(numbers[0]) from None
        raise file.error(
            numbers[0],
            "a cell opens with a quotation mark but does not end with one. Fix the cell, or set "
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

    def fit(delimiter: str) -> tuple[bool, int, int]:
        if not (rows := _head_rows(file, head, delimiter, options)):
            return False, 0, 0
        header = find_header(rows, options)
        width = len(header.cells)
        agreeing = sum(len(row.cells) == width for row in rows)
        is_table = width > 1 and 2 * agreeing > len(rows)
        return options.header and names_text(header, options), agreeing * is_table, width * is_table

    usual = "," if file.suffix == ".csv" else "\t"
    tabs = [line.count("\t") for _, line in head[:5]]
    # Tabs in every line of a TSV file settle it, even if its quoting then turns out to be broken.
    return usual if usual == "\t" and all(tabs) else max(usual + _DELIMITERS, key=fit)


def _has_swallowed_rows(row: Row, delimiter: str) -> bool:
    """Whether an opening quotation mark that was only text made one cell of several rows."""
    lines = [line for line in delimiter.join(row.cells).split("\n") if line]
    if len(lines) < 2 or len(row.cells) == 1:
        return False
    if delimiter == "\t":
        return {line.count("\t") for line in lines} == {len(row.cells) - 1}
    # Prose has commas too, but before a space or inside a number, and not after an id each time.
    border = re.compile(rf"{re.escape(delimiter)}(?! |(?<=\d,)\d{{3}}\b)")
    rows = [border.split(line) for line in lines]
    others = [index for index, cell in enumerate(row.cells) if "\n" not in cell]
    return all(len(cells) == len(row.cells) for cells in rows) and all(
        len({(cells[i].isdigit(), " " in cells[i]) for cells in rows if cells[i]}) <= 1
        for i in others
    )
