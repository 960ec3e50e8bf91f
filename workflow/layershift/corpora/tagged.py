"""The texts that a tagger is assessed on, from files of tagged words or from tables."""

import itertools
from collections.abc import Iterator

from layershift.config import Source
from layershift.corpora import items
from layershift.corpora.account import Account
from layershift.corpora.annotated.sentence import ENTITY_TAG
from layershift.corpora.annotations import read_sentences
from layershift.corpora.download import locate
from layershift.corpora.files import DataFile
from layershift.corpora.records import Text
from layershift.corpora.texts import TextStream
from layershift.errors import InputError
from layershift.registry.formats import ANNOTATED_FORMATS, ANNOTATED_SUFFIXES, TEXT_FORMATS
from layershift.registry.tasks import TaskName

_LINES, _TEXTS = 200, 20  # by which a file is judged
_WORD_COLUMNS = ("tokens", "words")


def has_word_rows(source: Source) -> bool:
    """Whether it has one word on each line, as CoNLL files do."""
    file, options = locate(source)[0]
    if options.format or source.dataset:
        return options.format in ANNOTATED_FORMATS
    # A .tsv file may be either a table or columns of words.
    if any(file.suffix in {*each.suffixes} - {".tsv"} for each in TEXT_FORMATS.values()):
        return False
    return file.suffix in ANNOTATED_SUFFIXES or _looks_like_columns(file)


def with_word_lists(source: Source) -> Source:
    """With a column of lists of words as its texts, if it has one."""
    stated = source.model_dump(exclude_unset=True)
    for column in source.text_column[:1] or _WORD_COLUMNS:
        plain = Source(**stated | {"text_column": column, "label_column": None})
        words = _first_texts(plain.model_copy(update={"tokenised": True}))
        if words and words != _first_texts(plain):
            return Source(**{"text_column": column, "tokenised": True} | stated)
    return source


class SentenceStream:
    """Reads word rows as a `TextStream` reads texts. A file without any tag has no labels."""

    def __init__(self, source: Source, task: TaskName) -> None:
        self.account, self._source, self._task = Account(source.labels), source, task

    def __iter__(self) -> Iterator[Text]:
        source = self._source
        is_bare = "label_column" in source.model_fields_set and not source.label_column
        is_bare |= all(len(line.split()) < 2 for line in _head(locate(source)[0][0]))
        task = None if is_bare else "ner" if self._task == "entities" else "pos"
        sentences = list(read_sentences(source, task, self.account))
        has_tags = bool(self.account.labels_as_read)
        for sentence in sentences:
            text, found = items.of_sentence(sentence)
            yield Text(text, sentence.source, items.written(found) if has_tags else None, text)


def _first_texts(source: Source) -> list[str]:
    try:
        return [each.text for each in itertools.islice(TextStream(source), _TEXTS)]
    except InputError:
        return []


def _head(file: DataFile) -> list[str]:
    lines = (line for _, line in itertools.islice(file.lines(), _LINES))
    return [line for line in lines if not line.startswith(("# ", "-DOCSTART-"))]


def _looks_like_columns(file: DataFile) -> bool:
    """Nearly all lines have an entity tag, or all have as many cells and come in blocks."""
    rows = [line.split("\t") if "\t" in line.strip() else line.split() for line in _head(file)]
    filled = [row for row in rows if row]
    tagged = sum(any(c == "O" or ENTITY_TAG.fullmatch(c) for c in row[1:]) for row in filled)
    is_even = (
        len({len(row) for row in filled}) == 1 and 0 < len(rows) - len(filled) < len(filled) / 2
    )
    has_prose = any(len(cell.split()) > 3 for row in filled for cell in row)
    return not has_prose and (is_even or tagged >= max(1, 0.9 * (len(filled) - 1)))
