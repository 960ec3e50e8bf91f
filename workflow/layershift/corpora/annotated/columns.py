"""One word per line with its tags, by tabs or spaces, and a blank line after each sentence."""

import itertools
import re
from collections.abc import Iterator

from layershift.config import ReadOptions
from layershift.corpora.annotated.column_roles import Rows, find_roles
from layershift.corpora.annotated.sentence import (
    Cell,
    Sentence,
    blocks,
    entity_targets,
    word_targets,
)
from layershift.corpora.files import DataFile
from layershift.errors import InputError

# `#tbt O` and `# SYM` are words; `# sent_id = 3` is a comment.
_NOT_A_WORD = re.compile(r"-DOCSTART-|# [^\t]*=|# newdoc|# newpar|# [^\t ]+ [a-z][^\t]*$")
_HEAD_SENTENCES = 200


def read_columns(file: DataFile, options: ReadOptions, task: str | None) -> Iterator[Sentence]:
    sentences = _sentences(file, fewest=2 if task else 1)
    if not (head := list(itertools.islice(sentences, _HEAD_SENTENCES))):
        return
    if task == "coref":
        raise InputError(
            f"{file.name}: word-and-tag columns hold no coreference. "
            "Set `format` to conllu, conll2012 or jiant."
        )
    roles = find_roles(file, head, options, task)
    head[0] = head[0][roles.has_header :]
    for rows in filter(None, itertools.chain(head, sentences)):
        tags = [Cell(number, row[roles.tag]) for number, row in rows]
        targets = (
            word_targets(tags) if task == "pos" else entity_targets(file, tags) if task else []
        )
        yield Sentence([row[roles.word] for _, row in rows], targets, f"{file.name}:{rows[0][0]}")


def _sentences(file: DataFile, fewest: int) -> Iterator[Rows]:
    width = 0
    for block in blocks(file.lines()):
        rows = [(number, _split(line)) for number, line in block if not _NOT_A_WORD.match(line)]
        for number, row in rows:
            if len(row) != (width := width or max(fewest, len(row))):
                raise file.error(
                    number,
                    f"{len(row)} columns, where a word and its tags take {width}. Put tabs or "
                    "spaces between the columns, and a blank line between sentences.",
                )
        if rows:
            yield rows


def _split(line: str) -> list[str]:
    line = line.rstrip(" \t")
    if "\t" in line:
        return [cell.strip(" ") for cell in line.split("\t")]
    return [cell for cell in line.split(" ") if cell]
