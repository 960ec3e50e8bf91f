"""Does the promise of `--target-accuracy` hold, and is its advice right where it makes none?

python benchmarks/assessment/review.py [probe] [head]

It reads the draws of learning.py. The baseline accepts as many texts as `error_probability` itself
says would keep the target.
"""

import numpy as np
import pandas as pd
from label_cases import by_family

from layershift.assessment.review import acceptance
from layershift.verdicts.review import Review
from learning import learnt_draws

TARGETS = (0.8, 0.9, 0.95)
CASE = ["kind", "source", "target", "condition", "accuracy"]


def of_draw(error, is_wrong, is_labelled, target):
    found = acceptance(error, np.where(is_labelled, is_wrong, np.nan), target)
    order, counts = np.argsort(error), np.arange(1, len(error) + 1)
    best, said = (counts[np.cumsum(x[order]) / counts <= 1 - target] for x in (is_wrong, error))

    def is_broken(rows):
        return rows.any() and is_wrong[rows].mean() > 1 - target

    accepted = error <= found.threshold
    return found._asdict() | {
        "accuracy": target,
        "promised": found.outcome == Review.THRESHOLD,
        "accepted": accepted.mean(),
        "possible": best.max(initial=0) / len(error),
        "broken": is_broken(accepted),
        "broken on the unlabelled": is_broken(accepted & ~is_labelled),
        "baseline broken": is_broken(np.argsort(order) < said.max(initial=0)),
    }


if __name__ == "__main__":
    rows = pd.DataFrame(
        of_draw(*draw, target) | keys for keys, *draw in learnt_draws() for target in TARGETS
    )
    columns = ["promised", "accepted", "possible", *rows.filter(like="broken")]
    print(len(rows) // len(TARGETS), "draws")
    for target, own in rows.groupby("accuracy"):
        print(f"\nTarget {target}\n{by_family(own, columns)}")
    print("Of the promises, broken:", rows[rows["promised"]].filter(like="broken").mean())
    later = rows[rows["labels"] == 300].groupby(CASE)["promised"].mean().rename("promised at 300")
    advice = rows[(rows["labels"] == 100) & ~rows["promised"]].join(later, on=CASE)
    asked = pd.cut(advice["more_labels"].fillna(np.inf), [0, 200, 400, 1e5, np.inf])
    print(
        advice.groupby(["outcome", asked])[["promised at 300", "possible"]].agg(["count", "mean"])
    )
