"""The method's constants, chosen on all families but one, and on all of them.

python benchmarks/assessment/constants.py

The best constants have the highest gain of the correction less error of the estimate, among those
under which the correction costs at most 1% of the cases more than 3 points of accuracy.
"""

import dataclasses
import functools
import itertools

import numpy as np
import pandas as pd
from domains import FOLDER
from pairs import SAME_DOMAIN, SHIFTED
from readings import readings

from layershift.assessment.estimators import default
from layershift.assessment.second_opinion import Constants

GRID = {"reach": (0.1, 0.2, 0.4), "evidence": (0.01, 0.02, 0.04), "discount": (1, 1.5)}
MARGINS = (0.4, 0.5, 0.6)
HARM, MOST_HARMED = 0.03, 0.01
NAMES = list(Constants._fields)


def trials():
    for assessor, cases in readings():
        for (keys, truth, domain), values in itertools.product(
            cases, itertools.product(*GRID.values())
        ):
            constants = Constants(**dict(zip(GRID, values, strict=True)))
            found = assessor.conclude(domain, constants)
            accuracy = np.mean(found.new.predicted == truth)
            error = abs(default(found.labelled, found.new)["accuracy"] - accuracy)
            for margin in MARGINS:
                gain = (
                    np.mean(dataclasses.replace(found, margin=margin).corrected() == truth)
                    - accuracy
                )
                yield keys | constants._asdict() | {"margin": margin, "error": error, "gain": gain}


@functools.cache
def _by_family():
    if not (path := FOLDER / "constants.csv").is_file():
        pd.DataFrame(trials()).to_csv(path, index=False)
    rows = pd.read_csv(path).query(f"condition in {[*SHIFTED, *SAME_DOMAIN]}")
    rows["harmed"] = rows["gain"] < -HARM
    cells = rows.groupby([*NAMES, "family", "kind", "condition"])[
        ["error", "gain", "harmed"]
    ].mean()
    return cells.groupby([*NAMES, "family"]).mean()


@functools.cache
def chosen_without(family):
    scores = _by_family().query("family != @family").groupby(NAMES).mean()
    safe = scores[scores["harmed"] <= max(MOST_HARMED, scores["harmed"].min())]
    return Constants(*map(float, (safe["gain"] - safe["error"]).idxmax()))


if __name__ == "__main__":
    for family in _by_family().index.unique("family"):
        print(f"without {family}: {chosen_without(family)}")
    print(f"on all: {chosen_without('')}\nin use: {Constants()}")
