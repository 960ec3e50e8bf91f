"""From logs to `Predictions`, by what the labelled texts' log and their labels show."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from layershift.assessment.labels import class_numbers, classes_of, named
from layershift.assessment.logs.log import Log
from layershift.assessment.logs.matching import matched
from layershift.assessment.predictions import Predictions
from layershift.errors import InputError
from layershift.verdicts.classifier import NO_CLASS

_SMALLEST_PROBABILITY = 1e-6
_LEAST_MATCHED = 0.2  # of the labelled texts' answers


class LogReader:
    """Its `classes` start with those of the `labels`.

    Then come any that is `declared` and answered or that has a column of probabilities, and last
    `NO_CLASS` if some answer is none of those.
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
        self._given = labelled, labels, logs[1:], declared, renamed
        for log in logs[1:]:
            log.check_like(labelled)
        columns = [c for log in logs if log.probabilities is not None for c in log.probabilities]
        of_columns = matched(columns, [*own, *declared], renamed)
        if columns and len(set(of_columns.values()) & set(own)) < 2:
            raise InputError(
                f"{labelled.places[0]}: the probabilities are of {named(list(of_columns))}, and "
                f"the classes are {named(own)}. Name each probability after its class."
            )
        further = [of_columns[column] or column for column in columns]
        answers = {answer for log in logs for answer in {*log.answers}}
        self._class_of = matched([*answers, *columns], [*own, *declared, *further], renamed)
        found = set(self._class_of.values())
        self.classes = [*own, *sorted(filter(None, found - {*own}))]
        self._count = len(self.classes)
        self.classes += [NO_CLASS] if None in found else []
        predicted = self._numbers(labelled.answers)
        is_matched = predicted < self._count
        if is_matched.mean() < _LEAST_MATCHED:
            raise _mismatch(labelled, is_matched, own)
        self._odds = None
        if labelled.scores is not None:
            is_right = predicted == class_numbers(labels, self.classes)
            self._odds = _Odds(labelled.scores[is_matched], is_right[is_matched])

    def declaring(self, classes: Sequence[str]) -> "LogReader | None":
        """A reader that has these classes too, or None if no further answer would match."""
        labelled, labels, new, declared, renamed = self._given
        unmatched = (answer for answer, own in self._class_of.items() if own is None)
        if not (classes and any(matched(unmatched, classes, {}).values())):
            return None
        return LogReader(labelled, labels, new, [*declared, *classes], renamed)

    def read(self, log: Log, features: Predictions) -> Predictions:
        predicted, logits, one_hot = self._numbers(log.answers), None, np.eye(len(self.classes))
        if log.probabilities is not None:
            given = log.probabilities.to_numpy() @ one_hot[self._numbers(log.probabilities)]
            # The classes that a row leaves out share what it leaves over.
            is_left_out = (given == 0) & (np.arange(len(one_hot)) < self._count)
            rest = (1 - given.sum(axis=1)).clip(0) / is_left_out.sum(axis=1).clip(1)
            logits = np.log(given + is_left_out * rest[:, None] + _SMALLEST_PROBABILITY)
        elif self._odds and log.scores is not None:
            # The other classes share the rest, and the answer stays the likeliest.
            lead = self._odds.of(log.scores) + np.log(self._count - 1)
            logits = one_hot[predicted] * lead.clip(min=1e-3)[:, None]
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


class _Odds:
    """The log odds that an answer is right, from its score's rank among the labelled texts'."""

    def __init__(self, scores: np.ndarray, is_right: np.ndarray) -> None:
        self._sorted = np.sort(scores[~np.isnan(scores)])
        # One right and one wrong answer in the middle keep the fit finite.
        ranks, outcomes = np.r_[self._ranks(scores), 0, 0], np.r_[is_right, False, True]
        self._fit = LogisticRegression().fit(ranks[:, None], outcomes)

    def of(self, scores: np.ndarray) -> np.ndarray:
        return self._fit.decision_function(self._ranks(scores)[:, None])

    def _ranks(self, scores: np.ndarray) -> np.ndarray:
        """From -2 to 2, and 0 where there is no score."""
        below = sum(np.searchsorted(self._sorted, scores, side) for side in ("left", "right"))
        return np.where(np.isnan(scores), 0, 2 * below / max(1, len(self._sorted)) - 2)


def _mismatch(log: Log, is_matched: np.ndarray, classes: Sequence[str]) -> InputError:
    others = Counter(a[:60] for a, ok in zip(log.answers, is_matched, strict=True) if not ok)
    place = log.places[int(is_matched.argmin())]
    return InputError(
        f"{place}: {1 - is_matched.mean():.0%} of the labelled texts' predictions match none of "
        f"their classes, {named(classes)}. They are "
        f"{named([answer for answer, _ in others.most_common()])}. Check the column, or rename "
        "them. A file's option `labels` does that."
    )
