"""What tables and JSON records share: finding the text column, and applying column options."""

import re
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence

from layershift.config import ReadOptions
from layershift.corpora.files import DataFile
from layershift.corpora.records import Record, Skip
from layershift.errors import InputError, suggest

USUAL_TEXT_NAMES = frozenset(
    ("text", "full_text", "body", "content", "sentence", "tweet", "message", "review", "comment")
)
_NAMES_OF_TITLES = ("title", "subject", "headline", "name", "url")
PROSE_WORDS = 3
# Something with a letter between spaces, or two characters of a script that has no spaces.
_WORD = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]{1,2}|[^\W\d]\S*")


class MissingColumnError(InputError):
    """A table or its records lack a column that the options name."""

    def __init__(self, message: str, column: str = "") -> None:
        super().__init__(message)
        self.column = column


def fold(name: str) -> str:
    """Names and `where` values match whatever their letter case and spacing."""
    return " ".join(name.split()).casefold()


def named_columns(options: ReadOptions) -> list[str]:
    optional = (
        options.label_column,
        options.group_column,
        options.pair_column,
        options.split_column,
    )
    return [*options.text_column, *filter(None, optional), *options.where, *options.logged_columns]


def missing_column(file: DataFile, name: str, columns: Sequence[str]) -> InputError:
    return MissingColumnError(f"{file.name} has no column {name!r}. {suggest(name, columns)}", name)


def find_text_column(
    file: DataFile, cells: Mapping[str, Sequence[str]], nested: Mapping[str, Sequence[str]] = {}
) -> str:
    """The one column that holds the text, judged from its name and its first cells.

    `nested` columns hold lists or objects. They are given with all the strings inside them.
    """
    prose = [name for name, values in cells.items() if is_prose(values)]
    prose += [name for name, values in nested.items() if any(is_prose([v]) for v in values)]
    usual = [name for name in cells if fold(name) in USUAL_TEXT_NAMES]
    plain = [name for name in usual if fold(name) == "text"]
    plain = plain or [name for name in usual if fold(name) == "full_text"]
    likely = [name for name in usual if name in prose]
    rivals = [name for name in cells if name in prose and likely and _rivals(name, likely, cells)]
    candidates = plain or [*likely, *rivals] or prose or usual
    candidates = list(dict.fromkeys(candidates or [*cells, *nested]))
    if len(candidates) != 1:
        raise InputError(
            f"{file.name}: cannot tell which column holds the text. "
            f"Set `text_column` to one of: {', '.join(map(repr, candidates))}."
        )
    return candidates[0]


def _rivals(name: str, likely: Sequence[str], cells: Mapping[str, Sequence[str]]) -> bool:
    """Another column of prose may as well be the text, unless it is a title or much shorter."""
    parts = set(re.findall("[a-z]+", fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))))
    if not parts.isdisjoint(USUAL_TEXT_NAMES):
        return True
    words = _median_words(cells[name])
    is_long = 2 * words > min(_median_words(cells[other]) for other in likely)
    is_date = statistics.median(len(cell.split()) for cell in cells[name]) >= 2 * words
    return is_long and not is_date and parts.isdisjoint(_NAMES_OF_TITLES)


def is_prose(values: Sequence[str]) -> bool:
    return _median_words(values) >= PROSE_WORDS


def _median_words(values: Sequence[str]) -> float:
    return statistics.median([len(_WORD.findall(v)) for v in values if v.strip()] or [0])


def to_records(
    cell: Callable[[str], str],
    texts: Sequence[str],
    line: int,
    options: ReadOptions,
    of_row: Sequence[str] = (),
) -> Iterator[Record | Skip]:
    """A row's texts with its label and group, if `where` lets the row through.

    `of_row` are all texts of the row, where `texts` are a part of it. Several are one document.
    """
    if any(fold(cell(name)) != fold(wanted) for name, wanted in options.where.items()):
        yield Skip("where")
        return
    label, group, pair = (
        (cell(name).strip() or None) if name else None
        for name in (options.label_column, options.group_column, options.pair_column)
    )
    first, *others = of_row or texts
    group = group or (first if others else None)
    split_cell = cell(column).strip() if (column := options.split_column) else ""
    logged = {name: cell(name).strip() for name in options.logged_columns}
    for text in texts:
        yield Record(text, line, label, group, pair, split_cell=split_cell, logged=logged)
