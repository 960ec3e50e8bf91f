"""How much of the score is lost by following the ranking of taggers or of multi-label heads?

python benchmarks/items/rivals.py [--calibrate]

The rivals are the models of one family, or all three for entities, which are assessed from the same
source. Each task gets the range that the other two give, and --calibrate stores the wider
of that and its own.
"""

import json
import sys
from collections import defaultdict

import numpy as np
import pandas as pd
from models import SYSTEMS
from stored import assessed, side

from layershift.assessment import ranges, ranking
from layershift.assessment.new_labels import Label

COUNTS, DRAWS = (0, 30, 100), 5


def _groups():
    """The intents are left out, since each of their heads has classes of its own."""
    groups = defaultdict(list)
    for system in SYSTEMS:
        groups[system.task, system.read.__name__].append(system)
    return {keys: own for keys, own in groups.items() if keys[1] != "intents"}


def contests():
    """Each case's task, and by rival its opinions of the source and of the labelled target."""
    for (task, _), systems in _groups().items():
        corpora = systems[-1].targets
        for source in corpora[:3]:
            targets, opinions = [name for name in corpora if name != source], {}
            for system in systems:
                new = {name: side(system, name) for name in targets}
                results = assessed(system, side(system, source), new)
                labels = {name: [Label(x, "") for x in own.labels] for name, own in new.items()}
                opinions[system.model] = results.opinions(results.with_labels(labels))
            for number in range(1, len(targets) + 1):
                yield task, {name: (own[0], own[number]) for name, own in opinions.items()}


def ranked(rivals, is_labelled, quantile):
    old = {name: own for name, (own, _) in rivals.items()}
    new = {
        name: own._replace(outcomes=np.where(is_labelled, own.outcomes, np.nan))
        for name, (_, own) in rivals.items()
    }
    table = pd.DataFrame(ranking.ranking(old, new, quantile)).set_index("assessment")
    true = pd.Series({name: own.outcomes.mean() for name, (_, own) in rivals.items()})
    return table.assign(true=true, by_labels={n: np.nansum(x.outcomes) for n, x in new.items()})


def needed_quantiles(rivals):
    table = ranked(rivals, False, 0)
    best, narrow = table["true"].iloc[0], table[1:]
    shift = np.mean([own.shift for _, own in rivals.values()])
    doubts = map(
        ranges.Uncertainty, narrow["high"] - narrow["difference"], shift * narrow["disagreement"]
    )
    errors = narrow["true"] - best - narrow["difference"]
    return [abs(doubt.in_units(error)) for doubt, error in zip(doubts, errors, strict=True)]


def quantile_of(needed):
    weights = 1 / needed.groupby("task")["needed"].transform("size")
    return round(
        float(np.quantile(needed["needed"], ranges.LEVEL, weights=weights, method="inverted_cdf")),
        3,
    )


def of_draw(table):
    best, first, others = table["true"].max(), table.index[0], table[1:]
    choices = {"ranking": first, "old score": table["before"].idxmax()}
    choices["labels alone"] = (table["by_labels"] + table["before"] / 1e6).idxmax()
    true, is_clear = others["true"] - table.at[first, "true"], (others["high"] < 0).all()
    return {name: best - table.at[choice, "true"] for name, choice in choices.items()} | {
        "covered": true.between(others["low"], others["high"]).mean(),
        "names one": is_clear,
        "wrongly": is_clear and table.at[first, "true"] < best,
    }


if __name__ == "__main__":
    every, rng, rows = list(contests()), np.random.default_rng(0), []
    needed = pd.DataFrame(
        {"task": t, "needed": x} for t, own in every for x in needed_quantiles(own)
    )
    for task, rivals in every:
        quantile = quantile_of(needed[needed["task"] != task])
        texts = len(next(iter(rivals.values()))[1].rows)
        for count in np.repeat(COUNTS, [1, DRAWS, DRAWS]):
            table = ranked(rivals, rng.permutation(texts) < count, quantile)
            rows.append({"task": task, "labels": count} | of_draw(table))
    table = pd.DataFrame(rows)
    print(table[table["labels"] == 0].groupby("task").size().to_string())
    print((100 * table.groupby(["labels", "task"]).mean()).round(2).to_string())
    if "--calibrate" in sys.argv:
        stored = ranges.quantiles_of()
        for task, own in needed.groupby("task"):
            widest = max(quantile_of(own), quantile_of(needed.drop(own.index)))
            stored["kinds"].setdefault(task, {})["difference"] = widest
        ranges.errors_file().write_text(json.dumps(stored) + "\n")
