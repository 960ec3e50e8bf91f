"""What must hold of every estimator, with every kind of classifier."""

import functools
from dataclasses import replace

import numpy as np
import pytest

from layershift.assessment.assessor import Assessor
from layershift.assessment.predictions import Predictions
from layershift.registry.estimators import ESTIMATORS
from simulated import domain

KINDS = {
    "head": lambda head: head,
    "probe": lambda head: Predictions(head.features),
    "scores alone": lambda head: Predictions(scores=head.scores),
    "labels and features": lambda head: Predictions(head.features, labels=head.predicted),
    "labels alone": lambda head: Predictions(labels=head.predicted),
}
SHARES = (0.4, 0.3, 0.2, 0.1)
OLD, NEW = (domain(240, SHARES, offset, seed, 3, True) for offset, seed in ((0, 0), (1, 1)))
ORDER = np.array([2, 0, 3, 1])

pytestmark = pytest.mark.parametrize(
    ("estimator", "kind"),
    [
        (name, kind)
        for name, estimator in ESTIMATORS.items()
        for kind, make in KINDS.items()
        if kind == "probe" or make(OLD[0]).offers.issuperset(estimator.needs)
    ],
)


def part(side, rows):
    return side[0].take(rows), side[1][rows]


def renumbered(side):
    return replace(side[0], scores=side[0].scores[:, np.argsort(ORDER)]), ORDER[side[1]]


def shuffled(side):
    return part(side, np.random.default_rng(0).permutation(len(side[1])))


def only(side, *classes, more=()):
    return part(side, np.r_[np.flatnonzero(np.isin(side[1], classes)), more].astype(int))


SAME = domain(600, SHARES, 0, 2, 3, True)
CASES = {
    "as it is": (OLD, NEW),
    "renumbered": (renumbered(OLD), renumbered(NEW)),
    "shuffled": (shuffled(OLD), shuffled(NEW)),
    "the labelled texts again": (OLD, OLD),
    "a class absent from the new texts": (OLD, only(SAME, 0, 1, 3)),
    "one class only": (OLD, only(SAME, 1)),
    "a class absent from the labelled texts": (only(OLD, 0, 2, 3), only(SAME, 0, 2, 3)),
    "a class with one example": (only(OLD, 0, 1, 2, more=OLD[1].argmax()), only(SAME, 0, 1, 2)),
    "one text many times": (OLD, part(SAME, np.zeros(40, int))),
}


@functools.cache
def assessed(case, kind):
    (old, labels), (new, _) = CASES[case]
    return Assessor(KINDS[kind](old), labels, len(SHARES)).assess(KINDS[kind](new))


@pytest.mark.parametrize("case", ["renumbered", "shuffled"])
def test_neither_the_order_of_the_classes_nor_of_the_rows_matters(estimator, kind, case):
    expected = assessed("as it is", kind).estimates[estimator]
    assert assessed(case, kind).estimates[estimator] == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("case", list(CASES)[3:])
def test_awkward_data_gives_scores_near_the_truth(estimator, kind, case):
    found = assessed(case, kind)
    assert all(0 <= value <= 1 for value in found.estimates[estimator].values())
    if not ESTIMATORS[estimator].assumes_shares and case != "one text many times":
        accuracy = np.mean(found.new.predicted == CASES[case][1][1])
        assert found.estimates[estimator]["accuracy"] == pytest.approx(accuracy, abs=0.1)
