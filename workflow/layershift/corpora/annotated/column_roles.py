"""Which column of a word-and-tag file holds the word, and which the tag."""

from typing import NamedTuple

from layershift.config import ReadOptions
from layershift.corpora.annotated.sentence import ENTITY_TAG
from layershift.corpora.files import DataFile
from layershift.errors import InputError, suggest

Rows = list[tuple[int, list[str]]]

_WORD_NAMES = ("word", "words", "token", "tokens", "form")
_POS_NAMES = ("upos", "pos", "xpos")
_TAG_NAMES = ("tag", "tags", "label", "labels")
_CHUNK_TAGS = {"B-NP", "I-NP"}


class Roles(NamedTuple):
    word: int
    tag: int
    has_header: bool


def find_roles(file: DataFile, head: list[Rows], options: ReadOptions, task: str | None) -> Roles:
    """From the options, else a header's names, else the look of the first sentences."""
    first = [cell.lower() for cell in head[0][0][1]]
    has_header = any(n in first for n in _WORD_NAMES) and any(
        name in first for name in (*_POS_NAMES, *_TAG_NAMES, "ner")
    )
    names = first if has_header else [str(number + 1) for number in range(len(first))]
    sentences = [[row for _, row in rows] for rows in (head[0][has_header:], *head[1:]) if rows]
    for index, name in enumerate(names):
        if name.startswith("sent") and any(len({row[index] for row in s}) > 1 for s in sentences):
            raise InputError(f"{file.name}: put a blank line wherever {name!r} changes.")

    def named(column: str) -> int:
        if column.lower() in names:
            return names.index(column.lower())
        if column.isdigit() and 1 <= int(column) <= len(names):
            return int(column) - 1
        raise InputError(f"{file.name} has no column {column!r}. {suggest(column, names)}")

    wanted = options.text_column or [name for name in _WORD_NAMES if name in names]
    word = named(wanted[0]) if wanted else _word_column(file, sentences)
    if task is None:
        return Roles(word, word, has_header)
    if options.label_column:
        return Roles(word, named(options.label_column), has_header)
    columns = {i: {row[i] for s in sentences for row in s} for i in range(len(names)) if i != word}
    preferred = (*(_POS_NAMES if task == "pos" else ("ner",)), *_TAG_NAMES)
    by_name = [names.index(name) for name in preferred if name in names][:1]
    found = by_name or (_pos_columns(columns, word) if task == "pos" else _span_columns(columns))
    if len(found) != 1:
        raise InputError(
            f"{file.name}: cannot tell which column holds the tags for {task!r}. Check the task, "
            f"or set `label_column` to one of: {', '.join(names[i] for i in found or columns)}."
        )
    return Roles(word, found[0], has_header)


def _word_column(file: DataFile, sentences: list[list[list[str]]]) -> int:
    """The first, unless that is a running number."""
    if len(sentences[0][0]) <= 2:
        return 0
    longer = [{row[0] for row in sentence} for sentence in sentences if len(sentence) > 1]
    if longer and all(len(firsts) == 1 for firsts in longer):
        raise InputError(
            f"{file.name}: the first column names the sentence or document. Set `text_column` and "
            "`label_column` to the numbers of the word's and the tag's, or `format: conll2012`."
        )
    return int(all(row[0].isdigit() for sentence in sentences for row in sentence))


def _marks_spans(tags: set[str]) -> bool:
    return 2 * sum(bool(ENTITY_TAG.fullmatch(tag)) for tag in tags) > len(tags - {"O"})


def _pos_columns(columns: dict[int, set[str]], word: int) -> list[int]:
    """Those after the word with tags of their own. Beside capital tags, lemmas do not count."""
    found = [i for i, tags in columns.items() if i > word and not _marks_spans(tags)]
    found = [i for i in found if not columns[i] <= {"O", "-", "_"}]
    return [i for i in found if all(tag == tag.upper() for tag in columns[i])] or found


def _span_columns(columns: dict[int, set[str]]) -> list[int]:
    """Those with B- and I- tags. Beside entities, CoNLL-2003's chunks do not count."""
    found = [i for i, tags in columns.items() if _marks_spans(tags)]
    empty = [i for i, tags in columns.items() if tags == {"O"}]
    entities = [i for i in found if columns[i].isdisjoint(_CHUNK_TAGS)]
    return entities or empty[-1:] or found or list(columns)[-1:]
