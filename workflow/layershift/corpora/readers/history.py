"""The rows that a study has kept of its exports, each with its place in the user's file."""

import itertools
from collections.abc import Iterator

from layershift.config import ReadOptions
from layershift.corpora.files import DataFile
from layershift.corpora.history import StoredRows
from layershift.corpora.records import Record, Skip


def read_history(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    rows, dropped, _ = StoredRows.load(file.path)
    for line, (date, text, label, source, group, doubt, logged) in enumerate(rows, 1):
        yield Record(
            text, line, label, group, split_cell=date, doubt=doubt, source=source, logged=logged
        )
    for reason, count in dropped.items():
        yield from itertools.repeat(Skip(reason), count)
