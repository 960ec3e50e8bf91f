"""How often --fail-below fails a good period or passes a bad one, on real periods.

python benchmarks/periods/gate.py

The truth is the accuracy on all texts of a period. The labels that the gate gets are a random
sample in the export's own column.
"""

import numpy as np
import pandas as pd
from exports import FOLDER, labels_of
from series import is_right, series

import layershift
from layershift.verdicts.classifier import classifier_verdicts

ALLOWED_LOSSES = (0.05, 0.1, 0.2)  # the threshold is so far below the accuracy on the reference
LABELS, CLEAR = (20, 50), 0.05
SHIFT = "any significant shift"


def has_shifted(labelled, new):
    sides = {"old": labelled[1][:, -1000:], "new": new[1]}
    return layershift.analyse(sides, measures=[]).tables["shift"]["p_value"][0] <= 0.005


def accuracies(found, new, right, rng):
    """By method and period, the accuracy that a gate would go by."""
    verdicts = classifier_verdicts(found.tables({}), "it")
    yield "no labels", {name: own.now["accuracy"].value for name, own in verdicts.items()}
    yield "ATC", {name: own.accuracies["atc"] for name, own in verdicts.items()}
    for count in LABELS:
        drawn = {name: rng.choice(own.index, count, replace=False) for name, own in right.items()}
        labels = {n: labels_of(r, np.isin(range(len(r)), drawn[n])) for n, (r, _) in new.items()}
        verdicts = classifier_verdicts(found.tables(labels), "it")
        yield f"{count} labels", {n: own.now["accuracy"].value for n, own in verdicts.items()}
        yield f"{count} labels alone", {n: own[drawn[n]].mean() for n, own in right.items()}


def periods():
    rng = np.random.default_rng(0)
    for keys, labelled, new, found in series():
        right = is_right(found, new)
        [verdict, *_] = classifier_verdicts(found.tables({}), "it").values()
        table = pd.DataFrame(dict(accuracies(found, new, right, rng)))
        table[SHIFT] = pd.Series({n: 1.0 - has_shifted(labelled, own) for n, own in new.items()})
        table["truth"] = pd.Series({name: own.mean() for name, own in right.items()})
        yield table.assign(**keys, before=verdict.before["accuracy"].value)


def rates(rows):
    rows = pd.concat([rows.assign(threshold=rows["before"] - loss) for loss in ALLOWED_LOSSES])
    methods = rows.columns[: rows.columns.get_loc("truth")]
    gap, fails = rows["truth"] - rows["threshold"], rows[methods].lt(rows["threshold"], axis=0)
    print(f"{(gap >= 0).sum()} good and {(gap < 0).sum()} bad; clearly so:", end=" ")
    print((gap >= CLEAR).sum(), (gap < -CLEAR).sum())
    return (
        100
        * pd.DataFrame(
            {
                "false alarms": fails[gap >= 0].mean(),
                "misses": 1 - fails[gap < 0].mean(),
                "clear false alarms": fails[gap >= CLEAR].mean(),
                "clear misses": 1 - fails[gap < -CLEAR].mean(),
                "bias": rows[methods.drop(SHIFT)].sub(rows["truth"], axis=0).mean(),
                "error": rows[methods.drop(SHIFT)].sub(rows["truth"], axis=0).abs().mean(),
            }
        ).loc[methods]
    )


if __name__ == "__main__":
    table = pd.concat(periods(), ignore_index=True)
    table.to_csv(FOLDER / "gate.csv", index=False)
    for name, rows in [("all", table), *table.groupby("export")]:
        print(name, len(rows), "periods", rows[["before", "truth"]].mean().round(3).to_dict())
        print(rates(rows).round(1).to_string(), "\n")
