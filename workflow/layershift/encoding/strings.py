"""Checking that what a caller passes is a list of texts."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from layershift.errors import InputError

_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


def is_column(values: Any) -> bool:
    """Not a table of any library, since to iterate over one gives its columns or their names."""
    is_table = hasattr(values, "columns") or hasattr(values, "column_names")
    return not (isinstance(values, str | Mapping) or is_table or getattr(values, "ndim", 1) != 1)


def as_list(column: Iterable[Any]) -> list[Any]:
    """With Python's own values, also from Arrow."""
    return column.to_pylist() if hasattr(column, "to_pylist") else list(column)


def checked_strings(values: Iterable[Any], what: str) -> list[str]:
    if isinstance(values, str):
        raise InputError(f"{what} is one string. Pass a list of strings.")
    if not is_column(values):
        raise InputError(f"{what} is a {type(values).__name__}. Pass one column of strings.")
    strings = as_list(values)
    for index, value in enumerate(strings):
        if not isinstance(value, str) or _HALF_A_CHARACTER.search(value):
            raise InputError(f"{what}[{index}] is {value!r}, not valid text. Remove or fix it.")
    return strings
