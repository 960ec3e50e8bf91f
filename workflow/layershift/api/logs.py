"""Logged predictions as Python gives them."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from layershift.api import inputs, labelling
from layershift.assessment.logs.log import Log
from layershift.encoding.strings import as_list, is_column
from layershift.errors import InputError, suggest

Logs = dict[str, Log]  # by domain

_COLUMNS = ("predicted", "label"), ("score", "confidence", "probability")
_FORMS = (
    "must be a column of labels, a DataFrame of `predicted` and perhaps `score`, or a DataFrame "
    "that has only a column of probabilities for each class, under its name."
)


def logs_of(
    name: str, predictions: Any, new_predictions: Any, labelled: int, new: Mapping[str, int]
) -> dict[str, tuple[Log, Logs]]:
    """By classifier, the log of the labelled texts and those of the new ones, which are so many.

    A single classifier gets the `name`.
    """
    if predictions is None or new_predictions is None:
        raise InputError("Give both `predictions` and `new_predictions`, or neither.")
    by_domain = {str(key): own for key, own in inputs.by_key(new_predictions).items()}
    if missing := [domain for domain in new if domain not in by_domain]:
        raise InputError(
            f"`new_predictions` lacks the domain {missing[0]!r}. Give them by domain, as in "
            f"{{{missing[0]!r}: predictions}}."
        )

    def of_classifier(*key: Any) -> tuple[Log, Logs]:
        logs = {d: _log(by_domain[d], n, f"new_predictions[{d!r}]", *key) for d, n in new.items()}
        return _log(predictions, labelled, "predictions", *key), logs

    if isinstance(predictions, Mapping):
        return {str(key): of_classifier(key) for key in predictions}
    return {name: of_classifier()}


def _log(given: Any, count: int, what: str, *key: Any) -> Log:
    if key:
        if not isinstance(given, Mapping) or key[0] not in given:
            others = map(str, given) if isinstance(given, Mapping) else ()
            raise InputError(
                f"{what} lacks the classifier {key[0]!r}. {suggest(str(*key), others)}"
            )
        given, what = given[key[0]], f"{what}[{key[0]!r}]"
    table = _table(given, what)
    if len(table) != count:
        raise InputError(f"{what} has {len(table):,} rows for {count:,} texts. Give one for each.")
    places = [f"{what}[{row}]" for row in range(count)]
    answers, scores = (next((table[n] for n in names if n in table), None) for names in _COLUMNS)
    if answers is not None:
        cells = () if scores is None else list(scores)
        return Log.of(list(map(labelling.name_of, answers)), places, cells)
    if table.shape[1] < 2 or not all(map(pd.api.types.is_numeric_dtype, table.dtypes)):
        raise InputError(f"{what} {_FORMS}")
    return Log.of_probabilities(table, places)


def _table(given: Any, what: str) -> pd.DataFrame:
    """A list of records, as a pipeline gives them, is a table too."""
    if hasattr(given, "columns"):
        return given if isinstance(given, pd.DataFrame) else given.to_pandas()
    if not is_column(given):
        raise InputError(f"{what} {_FORMS}")
    rows = as_list(given)
    if all(isinstance(row, Mapping) for row in rows):
        return pd.DataFrame(rows)
    return pd.Series(labelling.one_each(rows, what), dtype=object).to_frame("predicted")
