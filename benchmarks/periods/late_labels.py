"""Whether labels that people chose are told from a random sample, on real periods.

python benchmarks/periods/late_labels.py

A third of each period's texts get their label. Each way of choosing makes some texts five times as
likely to be labelled as the others.
"""

import numpy as np
import pandas as pd
from exports import FOLDER, labels_of
from series import is_right, series

from layershift.verdicts.classifier import Labelling, classifier_verdicts

SHARE, ODDS, FEWEST_TEXTS = 1 / 3, 5, 120
FAVOURED = {
    "at random": lambda rows: np.zeros(len(rows), bool),
    "the least confident third": lambda rows: rows["confidence"].rank(pct=True) <= 1 / 3,
    "the commonest true class": lambda rows: rows["label"] == rows["label"].mode()[0],
    "the longest third": lambda rows: rows["text"].str.len().rank(pct=True) > 2 / 3,
    "the errors": lambda rows: ~rows["is_right"],
}


def drawn(rows, is_favoured, rng):
    weights = np.where(is_favoured, ODDS, 1)
    count = round(SHARE * len(rows))
    return rng.choice(rows.index, count, replace=False, p=weights / weights.sum())


def trials():
    rng = np.random.default_rng(0)
    for keys, _, new, found in series():
        right, unlabelled = is_right(found, new), found.tables({})["predictions"]
        confidence = unlabelled.set_index(["domain", "row"])["confidence"]
        periods = {
            name: rows.reset_index().assign(is_right=right[name], confidence=confidence[name])
            for name, (rows, _) in new.items()
            if len(rows) == len(right[name]) >= FEWEST_TEXTS
        }
        for way, favoured in FAVOURED.items():
            chosen = {name: drawn(rows, favoured(rows), rng) for name, rows in periods.items()}
            tables = found.tables(
                {n: labels_of(rows, rows.index.isin(chosen[n])) for n, rows in periods.items()}
            )
            verdicts = classifier_verdicts(tables, "it")
            kinds = tables["assessed"].set_index("domain")["label_sample"]
            for name, rows in periods.items():
                truth = rows["is_right"].mean()
                yield keys | {
                    "way": way,
                    "texts": len(rows),
                    "not random": kinds[name] == Labelling.NOT_RANDOM,
                    "measured without a warning": kinds[name] in (Labelling.ALL, Labelling.SHEET),
                    "error": verdicts[name].now["accuracy"].value - truth,
                    "error of the labels alone": rows["is_right"][chosen[name]].mean() - truth,
                }


if __name__ == "__main__":
    table = pd.DataFrame(trials())
    table.to_csv(FOLDER / "late_labels.csv", index=False)
    print(len(table) // len(FAVOURED), "periods, with a median of", table["texts"].median())
    figures = table.drop(columns=["cut", "texts"]).set_index(["way", "export"]).abs()
    for keys in ("way", ["way", "export"]):
        print((100 * figures.groupby(keys, sort=False).mean()).round(1).to_string())
