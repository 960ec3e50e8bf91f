"""Logged predictions as Python gives them."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from layershift.api import inputs, labelling
from layershift.assessment.logged import Log
from layershift.errors import InputError, suggest

Logs = dict[str, Log]  # by domain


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
    if hasattr(given, "columns") and not isinstance(given, pd.DataFrame):
        given = given.to_pandas()
    table = (
        given
        if isinstance(given, pd.DataFrame)
        else pd.DataFrame({"predicted": pd.Series(labelling.one_each(given, what), dtype=object)})
    )
    if len(table) != count:
        raise InputError(f"{what} has {len(table):,} rows for {count:,} texts. Give one for each.")
    places = [f"{what}[{row}]" for row in range(count)]
    if "predicted" in table:
        answers = list(map(labelling.name_of, table["predicted"]))
        return Log.of(answers, places, list(table.get("score", ())))
    if not all(map(pd.api.types.is_numeric_dtype, table.dtypes)):
        raise InputError(
            f"{what} needs a column `predicted` and perhaps `score`, or else only a column of "
            "probabilities for each class."
        )
    return Log.of_probabilities(table, places)
