"""Excel workbooks. A sheet is read as the table that saving it as CSV would give."""

import contextlib
import datetime
import io
import itertools
import re
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape
from xopen import xopen

from layershift.config import ReadOptions
from layershift.corpora.files import DataFile
from layershift.corpora.readers.columns import MissingColumnError, fold, named_columns
from layershift.corpora.readers.header import Row
from layershift.corpora.readers.table import HEAD_ROWS, read_rows
from layershift.corpora.records import Record, Skip
from layershift.errors import InputError, suggest


def read_workbook(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    with (
        file.reading(),
        xopen(file.path, "rb", threads=0) as stream,
        contextlib.ExitStack() as stack,
    ):
        content = stream.read()
        computed, typed = (
            stack.enter_context(
                contextlib.closing(
                    openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=d)
                )
            )
            for d in (True, False)
        )
        name = _sheet_name(file, typed, options)
        if head := list(
            itertools.islice(
                filter(lambda row: row.filled, _rows(computed[name], typed[name])), HEAD_ROWS
            )
        ):
            width = max(len(row.cells) for row in head)

            def even(row: Row) -> Row:
                return row._replace(cells=row.cells + [""] * (width - len(row.cells)))

            rows = map(even, _rows(computed[name], typed[name]))
            yield from read_rows(file, list(map(even, head)), rows, options)


def _sheet_name(file: DataFile, workbook: Any, options: ReadOptions) -> str:
    """Of several, the one that has the columns which the options name."""
    names, wanted = [sheet.title for sheet in workbook.worksheets], options.sheet
    if wanted is not None:
        if found := [name for name in names if fold(name) == fold(wanted)]:
            return found[0]
        raise InputError(f"{file.name} has no sheet {wanted!r}. {suggest(wanted, names)}")
    names = [name for name in names if workbook[name].sheet_state == "visible"] or names
    filled = [
        name for name in names if any(row.filled for row in _rows(workbook[name], workbook[name]))
    ]
    if len(filled) < 2:
        return (filled or names)[0]
    columns = set(map(fold, named_columns(options)))
    fitting = [name for name in filled if _has_header(workbook[name], columns)]
    if len(fitting) != 1:
        raise (InputError if fitting else MissingColumnError)(
            f"{file.name} has several sheets. Set `sheet` to one of: "
            f"{', '.join(map(repr, fitting or filled))}."
        )
    return fitting[0]


def _has_header(sheet: Any, columns: set[str]) -> bool:
    rows = itertools.islice(_rows(sheet, sheet), HEAD_ROWS)
    return any(columns <= set(map(fold, row.cells)) for row in rows)


def _rows(computed: Any, typed: Any) -> Iterator[Row]:
    for sheet in (computed, typed):
        sheet.reset_dimensions()  # some programs state a size that leaves rows out
    for number, pair in enumerate(
        zip(computed.iter_rows(), typed.iter_rows(), strict=True), start=1
    ):
        # A program that writes the text =1+1 makes it a formula, one that was never computed.
        cells = [
            _text(b if a.value is None and a.data_type == "n" else a)
            for a, b in zip(*pair, strict=True)
        ]
        while cells and not cells[-1].strip():
            cells.pop()
        yield Row(number, cells)


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return re.sub(r"\r\n?", "\n", unescape(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    if type(value) is int and set(cell.number_format) == {"0"}:  # 7, shown as 007
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)
