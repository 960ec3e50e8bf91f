"""Predictions that a service or an LLM has logged: answers in words, and perhaps their scores."""

import ast
import contextlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from layershift.assessment.labels import class_numbers, classes_of, named
from layershift.assessment.predictions import Predictions
from layershift.corpora.labels import label_key, unwrapped
from layershift.errors import InputError
from layershift.verdicts.classifier import NO_CLASS

_LEAD = re.compile(r"^(label|class|category|answer|intent|topic|sentiment|prediction)\W*[:=]", re.I)
_AROUND = " \t\n\"'`“”‘’«»*_[](){}<>.,;:!。"
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none"}
_SMALLEST_PROBABILITY = 1e-6
_LEAST_MATCHED = 0.2  # of the labelled texts' answers


class Log(NamedTuple):
    """Each text's answer and where the user has it.

    `scores` are higher for surer answers, on any scale. `probabilities` have a column for each
    class. Either may have gaps.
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
        return cls(answers, places, np.array(values, float) if values else None)

    @classmethod
    def of_probabilities(
        cls, table: pd.DataFrame, places: Sequence[str], answers: Sequence[str] = ()
    ) -> Self:
        """Without `answers`, the likeliest class is the answer."""
        numbers = table.rename(columns=str).apply(pd.to_numeric, errors="coerce").astype(float)
        if (is_bad := (table.notna().to_numpy() & ~(numbers >= 0).to_numpy()).any(axis=1)).any():
            raise InputError(
                f"{places[is_bad.argmax()]}: these are no probabilities of classes. Give numbers "
                "from 0 on, and apply a softmax to logits."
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

    @property
    def form(self) -> str:
        if self.probabilities is not None:
            return "probabilities"
        return "no scores" if self.scores is None or np.isnan(self.scores).all() else "scores"


class LogReader:
    """Turns logs into predictions, by what the `labelled` texts' log and their `labels` show.

    The `classes` are those of the labels, any that is `declared` and answered or that has a column
    of probabilities, and last `NO_CLASS` if some answer is none of those.
    """

    def __init__(
        self,
        labelled: Log,
        labels: Sequence[str],
        new: Iterable[Log],
        declared: Sequence[str] = (),
        renamed: Mapping[str, str | None] = {},
    ) -> None:
        logs, own = [labelled, *new], classes_of(labels, (), None)
        if other := next((log for log in logs if log.form != labelled.form), None):
            raise InputError(
                f"The log at {labelled.places[0]} has {labelled.form}, and that at "
                f"{other.places[0]} has {other.form}. Give the same for all texts."
            )
        columns = [c for log in logs if log.probabilities is not None for c in log.probabilities]
        self._class_of = _matched(columns, [*own, *declared], renamed)
        further = [self._class_of[column] or column for column in columns]
        answers = {answer for log in logs for answer in {*log.answers}}
        self._class_of = _matched([*answers, *columns], [*own, *declared, *further], renamed)
        found = set(self._class_of.values())
        self.classes = [*own, *sorted(filter(None, found - {*own}))]
        self._count = len(self.classes)
        self.classes += [NO_CLASS] if None in found else []
        predicted = self._numbers(labelled.answers)
        is_matched = predicted < self._count
        if is_matched.mean() < _LEAST_MATCHED:
            raise _mismatch(labelled, is_matched, own)
        self._chance = None
        if labelled.scores is not None and labelled.form == "scores":
            is_right = predicted == class_numbers(labels, self.classes)
            self._chance = _Chance(labelled.scores[is_matched], is_right[is_matched])

    def read(self, log: Log, features: Predictions) -> Predictions:
        predicted, logits = self._numbers(log.answers), None
        if log.probabilities is not None:
            chosen = np.eye(len(self.classes))[self._numbers(log.probabilities.columns)]
            sums = log.probabilities.to_numpy() @ chosen
            logits = np.log(
                sums / sums.sum(axis=1, keepdims=True).clip(1e-30) + _SMALLEST_PROBABILITY
            )
        elif self._chance and log.scores is not None:
            # The other classes share the rest, and the answer stays the likeliest.
            odds = logit(self._chance.of(log.scores)) + np.log(self._count - 1)
            logits = np.eye(len(self.classes))[predicted] * odds.clip(min=1e-3)[:, None]
        abstains = len(self.classes) > self._count
        return replace(features, scores=logits, labels=predicted, abstains=abstains)

    def unmatched(self, log: Log) -> Iterator[dict[str, Any]]:
        """Rows of `unmatched`, with the commonest answer first."""
        first = dict(zip(reversed(log.answers), reversed(log.places), strict=True))
        for answer, count in Counter(log.answers).most_common():
            if self._class_of[answer] is None:
                yield {"answer": answer, "texts": count, "source": first[answer]}

    def _numbers(self, answers: Iterable[str]) -> np.ndarray:
        number = {name: n for n, name in enumerate(self.classes)}
        return np.array([number[self._class_of[answer] or NO_CLASS] for answer in answers])


class _Chance:
    """That an answer is right, from the rank of its score among those of the labelled texts."""

    def __init__(self, scores: np.ndarray, is_right: np.ndarray) -> None:
        self._sorted = np.sort(scores[~np.isnan(scores)])
        # One right and one wrong answer in the middle keep the fit finite.
        ranks, outcomes = np.r_[self._ranks(scores), 0, 0], np.r_[is_right, False, True]
        fit = LogisticRegression().fit(ranks[:, None], outcomes)
        self._slope, self._intercept = fit.coef_.item(), fit.intercept_.item()

    def of(self, scores: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-self._slope * self._ranks(scores) - self._intercept))

    def _ranks(self, scores: np.ndarray) -> np.ndarray:
        """From -2 to 2, and 0 where there is no score."""
        below = sum(np.searchsorted(self._sorted, scores, side) for side in ("left", "right"))
        return np.where(np.isnan(scores), 0, 2 * below / max(1, len(self._sorted)) - 2)


def _matched(
    answers: Iterable[str], classes: Sequence[str], renamed: Mapping[str, str | None]
) -> dict[str, str | None]:
    """Each answer's class, or None. A class that is only mentioned may be denied, and is no match.

    >>> answers = ["Billing.", "**Label:** late_delivery", '{"topic": "billing"}', "not billing"]
    >>> list(_matched(answers, ["billing", "late delivery"], {}).values())
    ['billing', 'late delivery', 'billing', None]
    """
    names = {name: name for name in classes}
    exact = {label_key(name): name for name in reversed(classes)}
    names |= {
        old: exact[key] for old, new in renamed.items() if (key := label_key(new or "")) in exact
    }
    exact = {label_key(name): own for name, own in names.items()} | exact
    loose: dict[str, set[str]] = {}
    for name, own in names.items():
        loose.setdefault(_loose_key(name), set()).add(own)
    unique = {key: own.pop() for key, own in loose.items() if key and len(own) == 1}
    return {
        answer: names.get(answer) or exact.get(label_key(answer)) or unique.get(_loose_key(answer))
        for answer in answers
    }


def _loose_key(answer: str) -> str:
    answer = answer.strip().removeprefix("```json").strip("`\n")
    if isinstance(parsed := _literal(answer), dict) and len(parsed) == 1:
        answer = str(*parsed.values())
    bare = _LEAD.sub("", (unwrapped(answer) or "").strip(_AROUND)).strip(_AROUND)
    return label_key(re.sub(r"(?<=[^\W\d])[_-](?=\w)", " ", label_key(bare)))


def _literal(cell: str) -> Any:
    with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(cell) if cell.startswith("{") else None


def _score(cell: Any, place: str) -> float | Mapping[str, Any]:
    """
    >>> [_score(cell, "") for cell in ("0,93", "93%", "-0.07", '{"a": 1}')]
    [0.93, 0.93, -0.07, {'a': 1}]
    """
    if isinstance(cell, Mapping):
        return cell
    if (text := str(cell).strip()).casefold() in _MISSING or cell is pd.NA:
        return np.nan
    if isinstance(parsed := _literal(text), dict):
        return parsed
    try:
        return float(text.replace(",", ".").removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        raise InputError(
            f"{place}: the score {text[:60]!r} is no number, and no object of probabilities by "
            'class such as {"billing": 0.9, "delivery": 0.1}.'
        ) from None


def _mismatch(log: Log, is_matched: np.ndarray, classes: Sequence[str]) -> InputError:
    others = Counter(a[:60] for a, ok in zip(log.answers, is_matched, strict=True) if not ok)
    place = log.places[int(is_matched.argmin())]
    return InputError(
        f"{place}: {1 - is_matched.mean():.0%} of the labelled texts' "
        f"predictions match none of their classes, {named(classes)}. They are "
        f"{named([answer for answer, _ in others.most_common()])}. Check the column, or rename "
        "them with the option `labels`."
    )
