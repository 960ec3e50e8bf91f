"""CoNLL-U: UPOS or Penn tags, and `Entity=`, `NER=` or `ner=` in the last column."""

import re
from collections.abc import Iterator

from layershift.config import ReadOptions
from layershift.corpora.annotated.sentence import (
    Cell,
    Sentence,
    Span,
    blocks,
    bracketed,
    coreference,
    entity_targets,
    word_targets,
)
from layershift.corpora.files import DataFile

_TAG_COLUMN = {"upos": 3, "penn": 4}
_ID = re.compile(r"\d+([-.]\d+)?")


def read_conllu(file: DataFile, options: ReadOptions, task: str | None) -> Iterator[Sentence]:
    for block in blocks(file.lines()):
        words: list[str] = []
        tags, names = [], []
        brackets: list[tuple[Span, Cell]] = []
        rows = [(number, line.split("\t")) for number, line in block if not line.startswith("#")]
        for number, row in rows:
            if len(row) < 10 or not _ID.fullmatch(row[0]):
                raise file.error(
                    number,
                    "expected a CoNLL-U row: a word number and nine more columns, with tabs "
                    "between them. Fix the line, or set `format: columns`.",
                )
            start = len(words)
            misc = dict(item.partition("=")[::2] for item in row[9].strip().split("|"))
            if row[0].isdigit():  # 3-4 spans words and 8.1 is an elided one: neither is a word
                if int(row[0]) != start + 1:
                    problem = f"word {row[0]} follows word {start}. Is a blank line missing?"
                    raise file.error(number, problem)
                words.append(row[1])
                tags.append(Cell(number, row[_TAG_COLUMN[options.tags]].strip()))
                names.append(Cell(number, misc.get("NER") or misc.get("ner", "O")))
            brackets.append(((start, len(words)), Cell(number, misc.get("Entity", ""))))
        if not words:
            continue
        source = f"{file.name}:{rows[0][0]}"
        if task == "coref":
            yield coreference(words, source, bracketed(file, brackets))
        elif task in ("ner", "spans"):
            yield Sentence(words, entity_targets(file, names), source)
        else:
            yield Sentence(words, word_targets(tags) if task else [], source)
