"""Whether a classifier does worse on a new domain, from the tables of its assessment."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

import pandas as pd

from layershift.registry.estimators import COMPARABLE

METRICS = ("accuracy", "macro_f1")  # of a classifier that gives one label to a text
_DECIDING = (*METRICS, "f1")  # precision may fall while recall rises
SMALL_LOSS = 0.05
NO_CLASS = "(no class)"  # what is predicted where a logged answer matches none
_DISAGREEMENT = 0.1  # between the highest and the lowest estimate of accuracy


class Loss(StrEnum):
    """The first two go by labels of the new texts, and the others by the estimate."""

    MEASURED = "does worse"
    NO_CLEAR_LOSS = "no clear loss"
    PROBABLE = "probably does worse"
    UNCLEAR = "unclear"
    NO_SIGN = "no sign of a loss"

    @property
    def is_worse(self) -> bool:
        return self in (Loss.MEASURED, Loss.PROBABLE)

    @property
    def is_sure(self) -> bool:
        return self is not Loss.UNCLEAR


class Kind(StrEnum):
    """Where the predictions come from, unless that is a probe."""

    HEAD = "head"
    ZERO_SHOT = "zero-shot"
    LOGGED_SCORES = "logged scores"
    LOGGED_LABELS = "logged labels"


class Labelling(StrEnum):
    """How the new texts that have a label were chosen."""

    NONE = ""
    ALL = "all"
    SHEET = "sheet"
    ASSUMED_RANDOM = "assumed random"  # by the user, and they look like the other texts
    NOT_RANDOM = "not random"


class SetAside(StrEnum):
    """Why a label that the user gave is not used."""

    UNSURE = "cannot tell"
    SEVERAL = "several labels"
    GONE = "text is gone"


class Score(NamedTuple):
    value: float
    low: float
    high: float


Scores = Mapping[str, Score]  # by metric


@dataclass(frozen=True)
class ClassifierVerdict:
    """`before` is on the labelled texts. `accuracies` has each estimator's `headline` metric.

    `measured` is given only if the new texts have enough labels to go by.
    """

    before: Scores
    estimated: Scores
    accuracies: Mapping[str, float]
    measured: Scores | None = None

    @property
    def headline(self) -> str:
        """The accuracy, or for entities and several labels the F1."""
        return in_order(self.before)[0]

    @property
    def basis(self) -> Literal["measured", "estimated"]:
        return "measured" if self.measured else "estimated"

    @property
    def now(self) -> Scores:
        return self.measured or self.estimated

    @property
    def lower(self) -> list[str]:
        """The metrics that show a loss. An estimate's range has the labelled texts' noise in it."""
        old = {m: score.low if self.measured else score.value for m, score in self.before.items()}
        return [m for m in _DECIDING if m in old and self.now[m].high < old[m]]

    @property
    def loss(self) -> Loss:
        if self.measured:
            return Loss.MEASURED if self.lower else Loss.NO_CLEAR_LOSS
        if self.lower:
            return Loss.PROBABLE
        is_small = self.now[self.headline].low >= self.before[self.headline].value - SMALL_LOSS
        return Loss.NO_SIGN if is_small else Loss.UNCLEAR

    @property
    def comparable(self) -> dict[str, float]:
        """The accuracies of the estimators that allow for changed class shares."""
        return {name: self.accuracies[name] for name in COMPARABLE if name in self.accuracies}

    @property
    def estimators_disagree(self) -> bool:
        return max(self.comparable.values()) - min(self.comparable.values()) > _DISAGREEMENT

    def contradicts_estimate(self, metric: str) -> bool:
        now, estimated = self.now[metric], self.estimated[metric]
        return estimated.low > now.high or estimated.high < now.low


def in_order(metrics: Collection[str]) -> list[str]:
    """The one to quote comes first."""
    return [metric for metric in (*_DECIDING, "precision", "recall") if metric in metrics]


def classifier_verdicts(
    tables: Mapping[str, pd.DataFrame], assessment: str
) -> dict[str, ClassifierVerdict]:
    """By new domain, with the lowest score first."""
    assessed, estimates = (
        tables[name][tables[name]["assessment"] == assessment] for name in ("assessed", "estimates")
    )
    basis = dict(zip(assessed["domain"], assessed["basis"], strict=True))
    verdicts = {
        domain: verdict_of(rows, basis[domain] == "measured")
        for domain, rows in estimates.groupby("domain", sort=False)
    }
    return dict(sorted(verdicts.items(), key=lambda item: item[1].now[item[1].headline].value))


def verdict_of(rows: pd.DataFrame, is_measured: bool) -> ClassifierVerdict:
    """From one domain's rows of `estimates`."""
    scores: dict[str, dict[str, Score]] = {}
    for row in rows.itertuples():
        scores.setdefault(row.estimator, {})[row.metric] = Score(row.value, row.low, row.high)
    accuracies = {name: own[in_order(own)[0]].value for name, own in scores.items()}
    measured = scores["measured"] if is_measured else None
    return ClassifierVerdict(scores["no_change"], scores["default"], accuracies, measured)
