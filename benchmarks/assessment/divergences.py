"""Which divergence, at which layer, predicts the drop in accuracy? Run estimates.py first.

python benchmarks/assessment/divergences.py

A user has one classifier and several new domains. So each figure is Spearman's correlation over one
classifier's targets, as they are, averaged over the classifiers. Families with fewer than
three targets for a classifier are left out.
"""

import pandas as pd
from domains import FOLDER, classifiers
from pairs import labelled, targets

from layershift.config import DEFAULT_MEASURES
from layershift.measures.curves import measure_layers
from layershift.measures.domain import Split
from layershift.registry.estimators import ESTIMATORS

KEYS = ["kind", "family", "source", "target"]


def rows():
    for classifier in (each for each in classifiers() if len(each.targets) >= 3):
        source = labelled(classifier)
        for name, target in targets(classifier):
            keys = dict(
                zip(
                    KEYS, (classifier.kind, classifier.family, classifier.source, name), strict=True
                )
            )
            x, y = (Split(d.vectors, slice(0, len(d.keys))) for d in (source, target))
            yield from (keys | row for row in measure_layers(x, y, DEFAULT_MEASURES)[0])


def report(divergences):
    by_layer = divergences.pivot(index=KEYS, columns=["measure", "layer"], values="value")
    for measure in DEFAULT_MEASURES:  # as the findings rank domains
        by_layer[measure, "mean"] = by_layer[measure].drop(columns=0).mean(axis=1)
    scores = pd.read_csv(FOLDER / "estimates.csv").query("condition == @NATURAL").set_index(KEYS)
    scores = scores.loc[by_layer.index]
    for name in ESTIMATORS.keys() - {"no_change"}:
        by_layer[name, "estimate"] = -scores[f"{name} accuracy"]

    errors, of_classifier = 1 - scores["accuracy"], by_layer.groupby(KEYS[:3])
    figures = {
        "Spearman": of_classifier.apply(lambda x: x.corrwith(errors[x.index], method="spearman")),
        "The furthest target is the worst": of_classifier.apply(
            lambda x: x.idxmax().apply(lambda target: target == errors[x.index].idxmax())
        ),
    }
    for title, found in figures.items():
        table = found.groupby(KEYS[:2]).mean().T
        table["all", "mean"] = table.mean(axis=1)
        print(f"\n{title}\n{table.round(2).to_string()}")
    print((1 / of_classifier.size()).groupby(KEYS[:2]).mean().rename("by chance").round(2))


if __name__ == "__main__":
    if not (path := FOLDER / "divergences.csv").is_file():
        pd.DataFrame(rows()).to_csv(path, index=False)
    report(pd.read_csv(path))
