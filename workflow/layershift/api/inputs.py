"""From what a notebook has (lists, columns, arrays) to checked texts and vectors."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from layershift.encoding.strings import as_list, checked_strings, is_column
from layershift.errors import InputError

_LARGEST = 1e9  # so that sums of products stay within float32


def by_name(given: Any, what: str) -> dict[str, Any]:
    """A mapping, or what pandas' `groupby` gives, under names that are text."""
    if not isinstance(given, Mapping) and not hasattr(given, "ngroups"):
        raise InputError(
            f'Give `{what}` by name, as in {{"old": a, "new": b}} or '
            'table.groupby("month")["text"].'
        )
    items = by_key(given).items()
    named = {_name(key): value for key, value in items}
    if len(named) < len(items):
        raise InputError(f"Two names in `{what}` are the same as text. Rename one.")
    return named


def by_key(given: Any) -> dict[Any, Any]:
    """A mapping, or what pandas' `groupby` gives, under its own keys. Anything else is empty."""
    if isinstance(given, Mapping):
        return dict(given)
    groups = iter(given) if hasattr(given, "ngroups") else ()
    return {key[0] if isinstance(key, tuple) and not key[1:] else key: own for key, own in groups}


def are_periods(given: Any) -> bool:
    return all(isinstance(key, pd.Period) for key in by_key(given))


def _name(key: Any) -> str:
    parts = key if isinstance(key, tuple) else [key]
    return "-".join(str(part).removesuffix(" 00:00:00") for part in parts)


def texts_or_vectors(values: Any, what: str) -> list[str] | np.ndarray:
    """Vectors come as float32 [layers, texts, hidden]."""
    if hasattr(values, "detach"):  # a tensor
        values = values.detach().float().cpu().numpy()
    if hasattr(values, "columns") or hasattr(values, "column_names"):
        values = _numbers_of(values, what)
    if isinstance(values, str | Mapping):
        return checked_strings(values, what)
    if not hasattr(values, "__iter__") or hasattr(values, "toarray"):
        raise InputError(f"{what} is a {type(values).__name__}. Pass texts, or a dense array.")
    if getattr(values, "ndim", 1) == 1:
        values = as_list(values)
        if not values or any(isinstance(value, str | bytes) for value in values):
            return checked_strings(values, what)
    return _vectors(values, what)


def _numbers_of(table: Any, what: str) -> np.ndarray:
    if not isinstance(table, pd.DataFrame):
        table = table.to_pandas()
    if not all(map(pd.api.types.is_numeric_dtype, table.dtypes)):
        raise InputError(f"{what} is a DataFrame. Pass its column of texts, or only numbers.")
    return table.to_numpy()


def _vectors(values: Any, what: str) -> np.ndarray:
    shapes = "Pass [texts, hidden] or [layers, texts, hidden]."
    try:
        vectors = np.asarray(values, dtype=np.float32)
    except (TypeError, ValueError):
        raise InputError(f"{what} is neither texts nor vectors of one length. {shapes}") from None
    if vectors.ndim not in (2, 3) or vectors.shape[-1] == 0:
        raise InputError(f"{what} has the shape {vectors.shape}. {shapes}")
    vectors = vectors[None] if vectors.ndim == 2 else vectors
    if not (finite := np.isfinite(vectors.sum(axis=(0, 2), dtype=np.float64))).all():
        raise InputError(
            f"{what} has a NaN or an infinity in row {finite.argmin()}. Remove or recompute it."
        )
    if vectors.size and max(vectors.max(), -vectors.min()) > _LARGEST:
        raise InputError(f"{what} has values beyond {_LARGEST:g}. Scale all domains down alike.")
    return vectors


def documents(values: Any, what: str) -> np.ndarray:
    """A number for each text's document. A text without one is its own."""
    if not is_column(values):
        raise InputError(f"{what} is a {type(values).__name__}. Pass one value for each text.")
    codes = pd.factorize(pd.Series(as_list(values), dtype=object))[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]
