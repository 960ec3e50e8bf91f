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
PROSE_WORDS = 3
# Something with a letter between spaces, or two characters of a script that has no spaces.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\W\d]\S*")


def fold(name: str) -> str:
    """Names and `where` values match whatever their letter case and spacing."""
    return " ".join(name.split()).casefold()


def named_columns(options: ReadOptions) -> list[str]:
    optional = (options.label_column, options.group_column, options.pair_column)
    return [*options.text_column, *filter(None, optional), *options.where]


def missing_column(file: DataFile, name: str, columns: Sequence[str]) -> InputError:
    return InputError(f"{file.name} has no column {name!r}. {suggest(name, columns)}")


def find_text_column(
    file: DataFile, cells: Mapping[str, Sequence[str]], nested: Mapping[str, Sequence[str]] = {}
) -> str:
    """The one column that holds the text, judged from its name and its first cells.

    `nested` columns hold lists or objects. They are given with all the strings inside them.
    """
    prose = [name for name, values in cells.items() if _is_prose(values)]
    prose += [name for name, values in nested.items() if any(_is_prose([v]) for v in values)]
    usual = [name for name in cells if fold(name) in USUAL_TEXT_NAMES]
    plain = [name for name in usual if fold(name) == "text"]
    candidates = plain or [name for name in usual if name in prose] or prose or usual
    candidates = list(dict.fromkeys(candidates or [*cells, *nested]))
    if len(candidates) != 1:
        raise InputError(
            f"{file.name}: cannot tell which column holds the text. "
            f"Set `text_column` to one of: {', '.join(map(repr, candidates))}."
        )
    return candidates[0]


def _is_prose(values: Sequence[str]) -> bool:
    counts = [len(_WORD.findall(value)) for value in values if value.strip()]
    return bool(counts) and statistics.median(counts) >= PROSE_WORDS


def to_records(
    cell: Callable[[str], str], texts: Sequence[str], line: int, options: ReadOptions
) -> Iterator[Record | Skip]:
    """A row's texts with its label and group, if `where` lets the row through."""
    if any(fold(cell(name)) != fold(wanted) for name, wanted in options.where.items()):
        yield Skip("where")
        return
    label, group, pair = (
        (cell(name).strip() or None) if name else None
        for name in (options.label_column, options.group_column, options.pair_column)
    )
    for text in texts:
        yield Record(text, line, label, group or (texts[0] if len(texts) > 1 else None), pair)
