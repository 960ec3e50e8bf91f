"""The method's constants, chosen on all families but one, and on all of them.

python benchmarks/assessment/constants.py

The best constants have the highest gain of the correction less error of the estimate, among those
under which the correction costs at most 1% of the cases more than 3 points of accuracy. Stance
has no say, since there any pessimism is rewarded.
"""

import functools
import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
from domains import FOLDER, NEW_MEANING
from pairs import SAME_DOMAIN, SHIFTED
from readings import readings

from layershift.assessment.estimators import default
from layershift.assessment.second_opinion import Constants

GRID = {"reach": (0.1, 0.2, 0.4), "agreement": (0.3, 0.4, 0.5), "discount": (1, 1.5)}
CAUTIONS, MARGINS = (0, 0.5, 1), (0.4, 0.5, 0.6)
HARM, MOST_HARMED = 0.03, 0.01
NAMES = list(Constants._fields)


def trials(assessor, truth, domain):
    accuracy = np.mean(domain.predictions.predicted == truth)
    for values in itertools.product(*GRID.values()):
        constants = Constants(**dict(zip(GRID, values, strict=True)))
        found = assessor.conclude(domain, constants)
        # The other constants need no new second opinion, and the estimate is linear in caution.
        ends = [
            default(found.labelled, replace(found.new, caution=c * found.shift)) for c in (0, 1)
        ]
        for margin in MARGINS:
            gain = np.mean(replace(found, margin=margin).corrected() == truth) - accuracy
            for caution in CAUTIONS:
                estimate = np.interp(caution, (0, 1), [end["accuracy"] for end in ends])
                tried = constants._replace(caution=caution, margin=margin)._asdict()
                yield tried | {"error": abs(estimate - accuracy), "gain": gain}


@functools.cache
def _by_family():
    if not (path := FOLDER / "constants.csv").is_file():
        cases = ((a, *case) for a, its in readings() for case in its)
        pd.DataFrame(
            keys | row
            for assessor, keys, truth, domain in cases
            if keys["family"] != NEW_MEANING
            for row in trials(assessor, truth, domain)
        ).to_csv(path, index=False)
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
