"""The checks that a study makes of its texts, for a notebook's texts."""

from collections.abc import Iterable, Sequence
from typing import Any

from layershift.corpora import checks
from layershift.corpora.records import Text


def place(row: int) -> str:
    return f"row {row}"


def checked(
    texts: Sequence[str], rows: Iterable[int], groups: Any, tokenizer: Any, is_sample: bool
) -> checks.Rows:
    """Only a sample is checked for near copies, since an assessment allows for them."""
    documents = range(len(texts)) if groups is None else groups
    records = [
        Text(text, place(row), None, str(document))
        for text, row, document in zip(texts, rows, documents, strict=True)
    ]
    yield from checks.of_sample(records) if is_sample else checks.not_prose(records)
    if tokenizer is not None:
        yield from checks.of_tokens(texts, tokenizer)
