"""One text per line, with or without labels."""

import itertools
from collections.abc import Iterator

from layershift.config import ReadOptions
from layershift.corpora.files import DataFile
from layershift.corpora.records import BLANK, Record, Skip


def read_lines(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    if file.labels is None:
        yield from (Record(line, number, last_line=number) for number, line in file.lines())
        return
    rows = itertools.zip_longest(file.lines(), file.labels.lines(), fillvalue=(0, ""))
    for (number, text), (label_number, label) in rows:
        if (label.strip() and not number) or (text.strip() and not label_number):
            raise file.error(
                number or label_number,
                f"this file and {file.labels.name} differ in length. Give one label per line.",
            )
        yield Record(text, number, label.strip() or None, last_line=number)


def read_labelled_lines(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    """Lines of a label, white space and the text."""
    for number, line in file.lines():
        parts = line.split(maxsplit=1)
        yield Record(parts[1], number, parts[0], last_line=number) if len(parts) == 2 else BLANK


def read_whole_file(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    """One text per file, with the name of its folder as its label."""
    lines = [line for _, line in file.lines()]
    yield Record("\n".join(lines), 1, file.path.absolute().parent.name, last_line=len(lines))
