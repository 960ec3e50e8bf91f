"""How close is the estimate for logged predictions, pairs of texts and zero-shot classifiers?

python benchmarks/assessment/kinds.py [--calibrate]

Each family gets the range that its kind's other families give, or other sources if it is the only
one. --calibrate writes those of all to resources/, and which kinds need labels.
"""

import sys

import pandas as pd
from domains import NEW_MEANING
from estimates import quantiles, store, uncertainties
from pairs import SHIFTED
from systems import PAIRS, results

from layershift.assessment.ranges import quantiles_of
from layershift.verdicts.classifier import METRICS, Kind

KINDS = (Kind.LOGGED_SCORES, Kind.LOGGED_LABELS, PAIRS, Kind.ZERO_SHOT)
FEWEST_FAMILIES = 5
CLEARLY_BETTER = 0.9  # of the error of assuming no change


def ends_of(rows, metric):
    """A kind that was tried on few families gets no narrower a range than a head does."""
    (low, high), (usual_low, usual_high) = quantiles(rows, metric), quantiles_of()[metric]
    if rows["family"].nunique() < FEWEST_FAMILIES:
        return [min(low, usual_low), max(high, usual_high)]
    return [low, high]


def with_results(rows):
    held_out = "family" if rows["family"].nunique() > 1 else "source"
    for name, own in rows.groupby(held_out):
        ends = ends_of(rows[rows[held_out] != name], "accuracy")
        pairs = zip(uncertainties(own, "accuracy"), own["default accuracy"], strict=True)
        rows.loc[own.index, ["low", "high"]] = [doubt.around(x, ends) for doubt, x in pairs]
    errors = {
        name: (rows[f"{name} accuracy"] - rows["accuracy"]).abs()
        for name in ("no_change", "atc", "default")
    }
    says_worse, loss = (
        rows["high"] < rows["no_change accuracy"],
        rows["no_change accuracy"] - rows["accuracy"],
    )
    return rows[["kind", "family", "condition", "accuracy", "gain accuracy"]].assign(
        **errors,
        covered=rows["accuracy"].between(rows["low"], rows["high"]),
        width=rows["high"] - rows["low"],
        false_alarm=says_worse.where(loss <= 0),
    )


if __name__ == "__main__":
    every, stored = pd.DataFrame([row for row, *_ in results()]), {}
    for kind in KINDS:
        rows = every[every["kind"] == kind].copy()
        scored = with_results(rows).drop(columns="kind")
        alarms = scored.pop("false_alarm")
        cells = 100 * scored.groupby(["family", "condition"]).mean().astype(float)
        families = cells.query(f"condition in {SHIFTED}").groupby("family").mean()
        families.loc["mean"], families.loc["without stance"] = (
            families.mean(),
            families.drop(NEW_MEANING, errors="ignore").mean(),
        )
        print(f"\n{kind}: {len(rows)} cases\n{families.round(1).to_string()}")
        print(cells.query("family in ('hint3 services', 'taxinli')").round(1).to_string())
        print("Says worse without a loss:", alarms.sum(), "of", alarms.count())
        mean = families.loc["mean"]
        stored[str(kind)] = {metric: ends_of(rows, metric) for metric in METRICS}
        stored[str(kind)]["needs_labels"] = bool(
            mean["default"] > CLEARLY_BETTER * mean["no_change"]
        )
    if "--calibrate" in sys.argv:
        store({"kinds": stored})
