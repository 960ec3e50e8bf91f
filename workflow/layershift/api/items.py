"""The texts and labels of a tagger or a multi-label head, as Python gives them."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from layershift.corpora.items import joined_words
from layershift.encoding.strings import as_list, checked_strings, is_column
from layershift.errors import InputError


def with_words(texts: Iterable[Any], what: str) -> tuple[list[str], bool]:
    """The texts as strings, and whether they were given as lists of words."""
    texts = as_list(texts) if is_column(texts) else texts
    lists = [isinstance(text, list | tuple | np.ndarray) for text in texts]
    if not any(lists):
        return checked_strings(texts, what), False
    if not all(lists):
        raise InputError(f"{what} has both strings and lists of words. Give one of the two kinds.")
    joined = (joined_words(map(str, words)) for words in texts)
    return checked_strings(list(joined), what), True


def cells(labels: Iterable[Any], what: str) -> list[str]:
    """Each text's items as a file would have them, or empty if the text has no label.

    A DataFrame has a column of 0 and 1 for each class.
    """
    if isinstance(labels, pd.DataFrame):
        if not (labels.isin([0, 1]) | labels.isna()).all(axis=None):
            raise InputError(
                f"{what} is a DataFrame, so it needs a column of 0 and 1 for each class."
            )
        rows = (row for _, row in labels.iterrows())
        labels = [None if row.isna().all() else list(map(str, row.index[row == 1])) for row in rows]
    labels = labels.tolist() if isinstance(labels, np.ndarray) else labels
    if not is_column(labels):
        raise InputError(f"{what} is a {type(labels).__name__}. Pass the labels of each text.")
    return list(map(cell, as_list(labels)))


def cell(label: Any) -> str:
    if pd.api.types.is_scalar(label) or label is None:
        return "" if pd.isna(label) else str(label).strip()
    return json.dumps(label, ensure_ascii=False, default=_plain)


def _plain(value: Any) -> Any:
    """For sets, and NumPy's arrays and numbers."""
    return value.tolist() if hasattr(value, "tolist") else list(value)
