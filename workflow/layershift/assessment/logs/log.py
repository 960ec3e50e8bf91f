"""The cells of a log, as answers with their scores or probabilities."""

import ast
import contextlib
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from layershift.errors import InputError

_MISSING = {"", "nan", "na", "<na>", "n/a", "#n/a", "null", "none"}
_ROUNDING = 1.02


class Log(NamedTuple):
    """Each text's answer and where the user has it.

    `scores` tell surer answers from others, on any scale. `probabilities` have a column for each
    class, and may add up to less than 1.
    """

    answers: Sequence[str]
    places: Sequence[str]
    scores: np.ndarray | None = None
    probabilities: pd.DataFrame | None = None

    @classmethod
    def of(cls, answers: Sequence[str], places: Sequence[str], cells: Sequence[Any] = ()) -> Self:
        """Each of the `cells` is a score, or an object of probabilities by class."""
        values = list(map(_score, cells, places))
        if any(isinstance(value, Mapping) for value in values):
            rows = [value if isinstance(value, Mapping) else {} for value in values]
            return cls.of_probabilities(pd.DataFrame(rows), places, answers)
        return cls(answers, places, None if np.isnan(values).all() else np.array(values))

    @classmethod
    def of_probabilities(
        cls, table: pd.DataFrame, places: Sequence[str], answers: Sequence[str] = ()
    ) -> Self:
        """Without `answers`, the likeliest class is the answer."""
        numbers = table.rename(columns=str).apply(pd.to_numeric, errors="coerce").astype(float)
        numbers /= 100 if np.isclose(numbers.sum(axis=1).median(), 100, rtol=0.02) else 1
        is_bad = table.notna().to_numpy() & ~((numbers >= 0) & (numbers <= _ROUNDING)).to_numpy()
        for row, column in np.argwhere(is_bad)[:1].tolist():
            raise InputError(
                f"{places[row]}: {table.iat[row, column]} under {numbers.columns[column]!r} is no "
                "probability. Give a number from 0 to 1 for each class, and nothing else."
            )
        numbers = numbers.fillna(0)
        answers = answers or numbers.idxmax(axis=1).where(numbers.sum(axis=1) > 0, "").tolist()
        return cls(answers, places, probabilities=numbers)

    def take(self, rows: Sequence[int]) -> "Log":
        return Log(
            [self.answers[row] for row in rows],
            [self.places[row] for row in rows],
            None if self.scores is None else self.scores[rows],
            None if self.probabilities is None else self.probabilities.iloc[rows],
        )

    def check_like(self, other: "Log") -> None:
        """Scores of another kind would look like another confidence."""
        (form, scale), (other_form, other_scale) = self._form(), other._form()
        if form != other_form or (scale and other_scale and scale != other_scale):
            raise InputError(
                f"The log at {other.places[0]} has {other_form}{other_scale}, and that at "
                f"{self.places[0]} has {form}{scale}. Give the same for all texts."
            )

    def _form(self) -> tuple[str, str]:
        """What it has, and the scale of its scores where that is beyond doubt."""
        if self.scores is None:
            return "no scores" if self.probabilities is None else "probabilities", ""
        low, middle, high = np.nanquantile(self.scores, [0, 0.5, 1], method="nearest")
        scales = {
            " from 0 to 1": 0 <= low < high <= 1,
            " in percent": low >= 0 and middle > 20 and high <= 100,
            " up to 0": middle < 0 and high <= 0,
        }
        return "scores", next((name for name, holds in scales.items() if holds), "")


def parsed(cell: str) -> Any:
    """An object or a list, as JSON or as Python writes it. Any other cell gives None."""
    for parse in (json.loads, ast.literal_eval) if cell.startswith(("{", "[")) else ():
        with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(cell)
    return None


def _score(cell: Any, place: str) -> Any:
    """
    >>> [_score(cell, "") for cell in ("0,93", "93%", "-0.07", '{"a": 1}')]
    [0.93, 0.93, -0.07, {'a': 1}]
    """
    if isinstance(cell, Mapping) or isinstance(cell := parsed(str(cell)) or cell, Mapping):
        return cell
    if (text := str(cell).strip()).casefold() in _MISSING:
        return np.nan
    try:
        return float(text.replace(",", ".").removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        raise InputError(
            f"{place}: the score {text[:60]!r} is no number, and no object of probabilities by "
            'class such as {"billing": 0.9, "delivery": 0.1}.'
        ) from None
