"""One word per line with its tags, by tabs or spaces, and a blank line after each sentence."""

import itertools
import re
from collections.abc import Iterator

from layershift.corpora.annotated.sentence import (
    Cell,
    Sentence,
    blocks,
    entity_targets,
    word_targets,
)
from layershift.corpora.files import DataFile
from layershift.errors import InputError
from layershift.study import ReadOptions

Rows = list[tuple[int, list[str]]]

# `#tbt O` and `# SYM` are words; `# sent_id = 3` is a comment.
_NOT_A_WORD = re.compile(r"-DOCSTART-|# [^\t]*=|# newdoc|# newpar")
_HEAD_SENTENCES = 50
_WORD_HEADERS = ("word", "words", "token", "tokens", "form")
_TAG_HEADERS = ("tag", "tags", "label", "labels", "pos", "upos", "ner")


def read_columns(file: DataFile, options: ReadOptions, task: str | None) -> Iterator[Sentence]:
    if task == "coref":
        raise InputError(
            f"{file.name}: word-and-tag columns hold no coreference. "
            "Set `format` to conllu, conll2012 or jiant."
        )
    sentences = _sentences(file)
    head = list(itertools.islice(sentences, _HEAD_SENTENCES))
    if not head:
        return
    width = len(head[0][0][1])
    word_column, tag_column = _find_columns(file, head, options, task)
    for rows in itertools.chain(head, sentences):
        for number, row in rows:
            if len(row) != width or width < 2:
                raise file.error(
                    number,
                    f"{len(row)} columns, where a word and its tags take {max(width, 2)}. "
                    "Mend the line, and put a blank line between sentences.",
                )
        tags = [Cell(number, row[tag_column]) for number, row in rows]
        targets = (
            word_targets(tags) if task == "pos" else entity_targets(file, tags) if task else []
        )
        yield Sentence([row[word_column] for _, row in rows], targets, f"{file.name}:{rows[0][0]}")


def _sentences(file: DataFile) -> Iterator[Rows]:
    for index, block in enumerate(blocks(file.lines())):
        rows = [(number, _split(line)) for number, line in block if not _NOT_A_WORD.match(line)]
        if index == 0 and rows and _is_header(rows[0][1]):
            del rows[0]
        if rows:
            yield rows


def _split(line: str) -> list[str]:
    line = line.rstrip(" \t")
    if "\t" in line:
        return [cell.strip(" ") for cell in line.split("\t")]
    return [cell for cell in line.split(" ") if cell]


def _is_header(row: list[str]) -> bool:
    names = {cell.lower() for cell in row}
    return not names.isdisjoint(_WORD_HEADERS) and not names.isdisjoint(_TAG_HEADERS)


def _find_columns(
    file: DataFile, head: list[Rows], options: ReadOptions, task: str | None
) -> tuple[int, int]:
    """The word's column, after any running number; then its part of speech, or its entity tag."""
    width = len(head[0][0][1])
    is_numbered = width > 2 and all(row[0].isdigit() for rows in head for _, row in rows)
    word = _numbered(file, options.text_column[0], width) if options.text_column else is_numbered
    if options.label_column:
        return word, _numbered(file, options.label_column, width)
    # CoNLL-2003 ends in the entities. Universal NER has them next to the word, and more after.
    ends_in_entities = any(row[-1] == "O" for rows in head for _, row in rows)
    is_last = task != "pos" and (ends_in_entities or not is_numbered)
    return word, -1 if is_last else min(word + 1, width - 1)


def _numbered(file: DataFile, column: str, width: int) -> int:
    if not column.isdigit() or not 1 <= int(column) <= width:
        raise InputError(f"{file.name} has no column {column!r}. Give a number from 1 to {width}.")
    return int(column) - 1
