"""Whether to deploy a corrected model, from its tests beside the old one."""

from enum import StrEnum
from typing import NamedTuple

import pandas as pd
from scipy.stats import binom

FEWEST_TESTED = 10
_LEVEL_OF_A_GAIN, _LEVEL_OF_A_LOSS = 0.1, 0.05
_TOLERATED_LOSS = 0.02  # of accuracy on the original texts


class Deployment(StrEnum):
    """All but the first say to keep the old model."""

    DEPLOY = "deploy"
    UNTESTED = "untested"
    NO_CLEAR_GAIN = "no clear gain"
    WORSE = "worse"
    FORGETS = "worse on the original texts"


class PairedTest(NamedTuple):
    """Two models on held-back texts: their accuracies, and the texts that only one gets right."""

    texts: int
    before: float
    after: float
    fixed: int
    broken: int

    @property
    def has_gained(self) -> bool:
        return _sign_test(self.fixed, self.broken) <= _LEVEL_OF_A_GAIN

    @property
    def has_lost(self) -> bool:
        return _sign_test(self.broken, self.fixed) <= _LEVEL_OF_A_LOSS


class DeploymentVerdict(NamedTuple):
    """`new` is on labels of the new texts, and `old` on the original ones."""

    new: PairedTest
    old: PairedTest

    @property
    def decision(self) -> Deployment:
        if self.new.texts < FEWEST_TESTED:
            return Deployment.UNTESTED
        if not self.new.has_gained:
            return Deployment.WORSE if self.new.has_lost else Deployment.NO_CLEAR_GAIN
        forgets = self.old.has_lost and self.old.before - self.old.after > _TOLERATED_LOSS
        return Deployment.FORGETS if forgets else Deployment.DEPLOY


def deployment_of(rows: pd.DataFrame) -> DeploymentVerdict:
    """From one assessment's rows of `retrained`."""
    tests = rows.set_index("dataset")[list(PairedTest._fields)].to_dict("index")
    return DeploymentVerdict(**{name: PairedTest(**test) for name, test in tests.items()})


def _sign_test(more: int, fewer: int) -> float:
    """One-sided, which is McNemar's exact test."""
    return float(binom.sf(more - 1, more + fewer, 0.5))
