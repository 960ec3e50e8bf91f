"""Where the files of `assess` have their labels, and a tagger's files their words."""

import itertools
from collections.abc import Sequence

from layershift.cli.studies import name_of_file
from layershift.config import Source
from layershift.corpora.item_cells import may_hold_items
from layershift.corpora.readers.columns import MissingColumnError
from layershift.corpora.tagged import has_word_rows, with_word_lists
from layershift.corpora.texts import TextStream
from layershift.errors import InputError
from layershift.registry.tasks import TAGGING, TASKS, TaskName

_LOOKED_AT = 20  # labels, by which a column is judged


def with_label_column(source: Source, task: TaskName) -> Source:
    """The usual one, unless the user names another column or the format has none."""
    if task in TAGGING and has_word_rows(source):
        return source
    source = _with_words(source, task)
    if source.label_column or source.label_files or source.format == "labelled_lines":
        return source
    if (found := _with_labels(source, TASKS[task].label_columns, task)) == source:
        next(iter(TextStream(source)), None)  # says so, if the file cannot be read at all
        raise InputError(
            f"{source.origins[0]} has no column 'label'. Name its labels with --label-column."
        )
    return found


def as_export(source: Source, task: TaskName) -> Source:
    """The export with its labels. If it holds only new rows, it may lack their column."""
    columns = [source.label_column] if source.label_column else TASKS[task].label_columns
    bare = Source(**source.model_dump(exclude={"label_column"}, exclude_unset=True))
    bare = _with_words(bare, task)
    if (found := _with_labels(bare, columns, task)) == bare:
        next(iter(TextStream(bare)), None)  # says so, if the file cannot be read at all
        print(f"{source.origins[0]} has no column {columns[0]!r}, so it brings no labels.")
    return found


def new_domains(new: Sequence[Source], column: str | None, task: TaskName) -> dict[str, Source]:
    """By name, each with the labelled texts' `column` of labels if it has that."""
    domains: dict[str, Source] = {}
    columns = [*filter(None, [column]), *(TASKS[task].label_columns if task in TAGGING else ())]
    for number, source in enumerate(new, 1):
        name = name_of_file(source)
        name += f"-{number}" if name in domains else ""
        if task in TAGGING and has_word_rows(source):
            domains[name] = source
            continue
        source = _with_words(source, task)
        domains[name] = found = _with_labels(source, columns, task)
        if found != source:
            print(
                f"Taking the column {found.label_column!r} of {source.origins[0]} as true labels. "
                "If they are not, add --new-option label_column="
            )
    return domains


def _with_words(source: Source, task: TaskName) -> Source:
    return with_word_lists(source) if task in TAGGING else source


def _with_labels(source: Source, columns: Sequence[str], task: TaskName) -> Source:
    """With the first of these columns that it has as its labels."""
    for column in () if "label_column" in source.model_fields_set else columns:
        labelled = source.model_copy(update={"label_column": column})
        if _has_column(labelled, task):
            return labelled
    return source


def _has_column(source: Source, task: TaskName) -> bool:
    """A tagger's column must hold tags, since a `label` may well be the text's class."""
    try:
        first = next(texts := iter(TextStream(source, task=task, is_verbatim=True)), None)
    except InputError:
        return False
    labels = (each.label for each in itertools.chain(filter(None, [first]), texts) if each.label)
    try:  # JSON records have no header, so only their end shows that none has the key
        some = list(itertools.islice(labels, _LOOKED_AT if task in TAGGING else 1))
    except MissingColumnError:
        return False
    return task not in TAGGING or not some or any(map(may_hold_items, some))
