"""CoNLL-2012, as OntoNotes, LitBank, TwiConv and OntoGUM's three-column files write it."""

import re
from collections.abc import Iterator, Sequence

from layershift.config import ReadOptions
from layershift.corpora.annotated.sentence import (
    Cell,
    Sentence,
    Target,
    blocks,
    bracketed,
    coreference,
    word_targets,
)
from layershift.corpora.files import DataFile

Rows = list[tuple[int, list[str]]]

_WORD, _POS, _ENTITIES = 3, 4, 10
_COREFERENCE_COLUMNS = (-1, 11, 10)  # the standard's, and those of TwiConv's two releases
_COREFERENCE = re.compile(r"[-_]?|(\(\d+\)?|\d+\)|\|)+")
_DOCUMENT_MARK = re.compile(r"# ?(begin|end) document")


def read_conll2012(file: DataFile, options: ReadOptions, task: str | None) -> Iterator[Sentence]:
    column = _coreference_column(file) if task == "coref" else -1
    for rows in _sentences(file):
        words = [row[1 if len(row) == 3 else _WORD] for _, row in rows]
        source = f"{file.name}:{rows[0][0]}"
        if task == "coref":
            cells = [((i, i + 1), cell) for i, cell in enumerate(_column(file, rows, column))]
            yield coreference(words, source, bracketed(file, cells))
        elif task in ("ner", "spans"):
            yield Sentence(words, _entities(file, _column(file, rows, _ENTITIES)), source)
        else:
            yield Sentence(words, word_targets(_column(file, rows, _POS)) if task else [], source)


def _sentences(file: DataFile) -> Iterator[Rows]:
    lines = ((n, "" if _DOCUMENT_MARK.match(line) else line) for n, line in file.lines())
    for block in blocks(lines):
        # Not stripped: LitBank leaves the last column empty where there is no mention.
        rows = [(n, line.split("\t") if "\t" in line else line.split()) for n, line in block]
        for number, row in rows:
            if len(row) < 3:
                raise file.error(number, "too few columns for CoNLL-2012. Check `format`.")
        yield rows


def _column(file: DataFile, rows: Rows, index: int) -> list[Cell]:
    for number, row in rows:
        if index >= len(row):
            raise file.error(
                number, f"this task needs column {index + 1}. Check the probe's `task`."
            )
    return [Cell(number, row[index].strip()) for number, row in rows]


def _coreference_column(file: DataFile) -> int:
    """The column with nothing but numbered brackets in it."""
    candidates = dict.fromkeys(_COREFERENCE_COLUMNS, False)
    for rows in _sentences(file):
        for number, row in rows:
            candidates = {
                index: has_brackets or "(" in row[index]
                for index, has_brackets in candidates.items()
                if index < len(row) and _COREFERENCE.fullmatch(row[index].strip())
            }
            if not candidates:
                raise file.error(number, "no column holds coreference like (3 or 3)|(4). Fix it.")
    return max(candidates, key=candidates.__getitem__)


def _entities(file: DataFile, cells: Sequence[Cell]) -> list[Target]:
    """From `(PERSON*`, `*`, `*)` and `(GPE)`."""
    targets, unclosed = [], []
    for index, (line, value) in enumerate(cells):
        unclosed += [(index, label) for label in re.findall(r"\(([^()*]+)", value)]
        for _ in range(value.count(")")):
            if not unclosed:
                raise file.error(line, "an entity ends here but never began. Fix it.")
            start, label = unclosed.pop()
            targets.append(Target(((start, index + 1),), label))
    for start, _ in unclosed:
        raise file.error(cells[start].line, "this entity does not end in its sentence. Close it.")
    return targets
