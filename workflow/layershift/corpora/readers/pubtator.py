"""PubTator: a title and an abstract per document, then a line per mention or relation."""

import re
from collections.abc import Iterator

from layershift.config import ReadOptions
from layershift.corpora.files import DataFile
from layershift.corpora.records import Record, Skip

PASSAGE = re.compile(r"\s*(\w+)\|[ta]\|(.*)", re.DOTALL)
_ANNOTATION = re.compile(r"\s*\w+\t.*\t")


def read_pubtator(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    for number, line in file.lines():
        if passage := PASSAGE.match(line):
            yield Record(passage[2], number, group=passage[1])
        elif _ANNOTATION.match(line):
            yield Skip("annotation")
        elif line.strip():
            raise file.error(
                number, "neither ID|t|title, ID|a|abstract nor an annotation. Fix or remove it."
            )
