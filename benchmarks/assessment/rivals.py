"""How much accuracy is lost by following the ranking, and are its claims right?

python benchmarks/assessment/rivals.py [--calibrate]

Each family gets the range that the others give. --calibrate writes that of all to resources/.
The labels alone choose by their accuracy, and by the old accuracy where that is a tie.
"""

import sys

import numpy as np
import pandas as pd
from domains import NEW_MEANING
from estimates import store
from pairs import SHIFTED
from systems import results

from layershift.assessment import ranges, ranking
from layershift.assessment.labels import UNLABELLED

COUNTS, DRAWS = (0, 30, 100), 10
CASE = ("family", "source", "target", "condition")


def contests():
    """Each case's keys, and by classifier its row and its two opinions."""
    found = {}
    for row, *opinions in results():
        if row["is_rival"]:
            found.setdefault(tuple(row[key] for key in CASE), {})[row["system"]] = row, *opinions
    return [
        (dict(zip(CASE, keys, strict=True)), own) for keys, own in found.items() if len(own) > 1
    ]


def ranked(rivals, is_labelled, quantile):
    old = {name: own[1] for name, own in rivals.items()}
    new = {
        name: own[2]._replace(labels=np.where(is_labelled, own[2].labels, UNLABELLED))
        for name, own in rivals.items()
    }
    table = pd.DataFrame(ranking.ranking(old, new, quantile)).set_index("assessment")
    true = pd.Series({name: own[0]["accuracy"] for name, own in rivals.items()})
    by_labels = {name: np.sum(own.predicted == own.labels) for name, own in new.items()}
    own_estimate = {name: own[0]["default accuracy"] for name, own in rivals.items()}
    return table.assign(true=true, by_labels=by_labels, own_estimate=own_estimate)


def needed_quantiles(rivals):
    """For each difference from the best, the smallest quantile whose range holds the true one."""
    narrow = ranked(rivals, False, 0)
    true = narrow["true"] - narrow["true"].iloc[0]
    shift = np.mean([own[2].shift for own in rivals.values()])
    sampling, unit = narrow["high"] - narrow["difference"], shift * narrow["disagreement"]
    doubts = map(ranges.Uncertainty, sampling[1:], unit[1:])
    return [
        abs(d.in_units(e)) for d, e in zip(doubts, (true - narrow["difference"])[1:], strict=True)
    ]


def quantile_of(needed):
    rows = needed[needed["condition"].isin(SHIFTED) & (needed["family"] != NEW_MEANING)]
    weights = 1 / rows.groupby("family")["needed"].transform("size")
    found = np.quantile(rows["needed"], ranges.LEVEL, weights=weights, method="inverted_cdf")
    return round(float(found), 3)


def of_draw(table):
    best, (first, *_), others = table["true"].max(), table.index, table[1:]
    choices = {
        "ranking": first,
        "old accuracy": table["before"].idxmax(),
        "own estimates": table["own_estimate"].idxmax(),
        "labels alone": (table["by_labels"] + table["before"] / 2).idxmax(),
    }
    true, is_clear = others["true"] - table.at[first, "true"], (others["high"] < 0).all()
    return {name: best - table.at[choice, "true"] for name, choice in choices.items()} | {
        "covered": true.between(others["low"], others["high"]).mean(),
        "names one": is_clear,
        "wrongly": is_clear and table.at[first, "true"] < best,
    }


if __name__ == "__main__":
    every, rng, rows = contests(), np.random.default_rng(0), []
    needed = pd.DataFrame(k | {"needed": x} for k, own in every for x in needed_quantiles(own))
    if "--calibrate" in sys.argv:
        store({"difference": quantile_of(needed)})
    for keys, rivals in every:
        quantile = quantile_of(needed[needed["family"] != keys["family"]])
        texts = len(next(iter(rivals.values()))[2].rows)
        for count in np.repeat(COUNTS, [1, DRAWS, DRAWS]) if texts > max(COUNTS) else ():
            table = ranked(rivals, rng.permutation(texts) < count, quantile)
            rows.append(keys | {"labels": count} | of_draw(table))
    table = pd.DataFrame(rows).drop(columns=["source", "target"])
    print((table["labels"] == 0).sum(), "cases")
    cells = table.groupby(["labels", "family", "condition"]).mean()
    families = 100 * cells.groupby(["labels", "family"]).mean()
    for part in (
        families,
        families.groupby("labels").mean(),
        families.drop(NEW_MEANING, level=1).groupby("labels").mean(),
    ):
        print(part.round(2).to_string())
