"""The method's constants, chosen on all families but one, and on all of them.

python benchmarks/assessment/constants.py

The best constants have the highest gain in accuracy by the correction, less the estimate's error.
Stance has no say in that, since there any pessimism is rewarded. Constants are ruled out if the
correction loses more than a point of either metric in any family and condition.
"""

import functools
import itertools
from dataclasses import replace

import pandas as pd
from domains import FOLDER, NEW_MEANING
from pairs import SAME_DOMAIN, SHIFTED, scores_of
from readings import readings

from layershift.assessment.estimators import default
from layershift.assessment.second_opinion import Constants

GRID = {"reach": (0.1, 0.2, 0.4), "agreement": (0.3, 0.4, 0.5), "discount": (1, 1.5)}
MARGINS, MOST_LOST = (0.4, 0.5, 0.6), 0.01
NAMES = list(Constants._fields)


def trials(assessor, truth, domain):
    for values in itertools.product(*GRID.values()):
        constants = Constants(**dict(zip(GRID, values, strict=True)))
        found = assessor.conclude(domain, constants)
        before = scores_of(found, truth, found.new.predicted)
        error = abs(default(found.labelled, found.new)["accuracy"] - before["accuracy"])
        for margin in MARGINS:  # which needs no new second opinion
            after = scores_of(found, truth, replace(found, margin=margin).corrected())
            gains = {metric: after[metric] - before[metric] for metric in after}
            yield constants._asdict() | {"margin": margin, "error": error} | gains


@functools.cache
def _by_condition():
    if not (path := FOLDER / "constants.csv").is_file():
        pd.DataFrame(
            keys | row
            for assessor, cases in readings()
            for keys, truth, domain in cases
            for row in trials(assessor, truth, domain)
        ).to_csv(path, index=False)
    rows = pd.read_csv(path).query(f"condition in {[*SHIFTED, *SAME_DOMAIN]}")
    cells = rows.groupby([*NAMES, "family", "condition", "kind"])[["error", "accuracy", "macro_f1"]]
    return cells.mean().groupby([*NAMES, "family", "condition"]).mean()


@functools.cache
def chosen_without(family):
    cells = _by_condition().query("family != @family")
    worst = cells[["accuracy", "macro_f1"]].min(axis=1).groupby(NAMES).min()
    scores = cells.drop(NEW_MEANING, level="family", errors="ignore").groupby(NAMES).mean()
    safe = scores[worst >= min(-MOST_LOST, worst.max())]
    return Constants(*map(float, (safe["accuracy"] - safe["error"]).idxmax()))


if __name__ == "__main__":
    for family in _by_condition().index.unique("family"):
        print(f"without {family}: {chosen_without(family)}")
    print(f"on all: {chosen_without('')}\nin use: {Constants()}")
    in_use = 100 * _by_condition().loc[tuple(Constants())]
    print(in_use.nsmallest(3, "macro_f1").round(1), in_use.nsmallest(3, "accuracy").round(1))
