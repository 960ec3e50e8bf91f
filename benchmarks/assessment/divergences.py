"""Do the shift and the divergences predict the drop in accuracy? Run domains.py first.

python benchmarks/assessment/divergences.py

A user has one classifier and several new domains. So each figure is Spearman's correlation over one
classifier's targets, with their natural class shares, averaged over the classifiers. Those with
fewer than three targets are left out. An assessment's estimates rank the targets for comparison.
"""

import numpy as np
import pandas as pd
from domains import FOLDER, NO_CLASS, classifiers
from pairs import labelled, numbers, scores_of, targets

from layershift.assessment.assessor import Assessor
from layershift.config import DEFAULT_MEASURES
from layershift.measures.curves import measure_layers
from layershift.measures.domain import DomainData, Split
from layershift.measures.explanation import explain

KEYS = ["kind", "family", "source", "target"]
OVERALL = -1  # in place of a layer


def distances(source, target):
    x, y = (Split(each.vectors, slice(0, len(each.keys))) for each in (source, target))
    by_layer = pd.DataFrame(measure_layers(x, y, DEFAULT_MEASURES)[0])
    yield from by_layer[["measure", "layer", "value"]].itertuples(index=False)
    for measure, mean in by_layer.query("layer > 0").groupby("measure")["value"].mean().items():
        yield measure, OVERALL, mean
    domains = {"source": DomainData(source.vectors), "target": DomainData(target.vectors)}
    [shift] = explain(domains, [("source", "target")], seed=0)["shift"]
    yield "shift", OVERALL, shift["value"]


def error_rates(assessor, source, target):
    """The true one, and that of each estimator."""
    found = assessor.assess(target.predictions)
    truth = scores_of(found, numbers(target.labels, source), found.new.predicted)
    for name, scores in (found.estimates | {"truth": truth}).items():
        if name != "no_change":
            yield name, OVERALL, 1 - scores["accuracy"]


def rows(classifier):
    source = labelled(classifier)
    assessor = Assessor(source.predictions, numbers(source.labels, source))
    for name, whole in targets(classifier):
        target = whole.take(~np.isin(whole.labels, list(NO_CLASS)))
        for row in (*distances(source, target), *error_rates(assessor, source, target)):
            yield classifier.kind, classifier.family, classifier.source, name, *row


def correlations(rankings, errors):
    """A ranking in which all targets tie counts as 0."""
    varying = rankings.loc[:, rankings.nunique() > 1]
    return varying.corrwith(errors, method="spearman").reindex(rankings.columns, fill_value=0)


def report(table):
    rankings = table.pivot(index=KEYS, columns=["measure", "layer"], values="value")
    rankings = rankings.dropna(axis=1)  # the layers that only one model has
    errors, of_classifier = rankings.pop(("truth", OVERALL)), rankings.groupby(KEYS[:3])
    print(f"{len(errors)} pairs of {of_classifier.ngroups} classifiers")
    figures = {
        "Spearman": of_classifier.apply(lambda x: correlations(x, errors[x.index])),
        "The furthest target is the worst": of_classifier.apply(
            lambda x: x.idxmax().apply(lambda target: target == errors[x.index].idxmax())
        ),
    }
    for title, found in figures.items():
        families = found.groupby(KEYS[:2]).mean().groupby("family").mean().T.sort_index()
        families["mean"] = families.mean(axis=1)
        print(f"\n{title}\n{families.round(2).to_string()}")
    print((1 / of_classifier.size()).groupby("family").mean().rename("by chance").round(2))


if __name__ == "__main__":
    if not (path := FOLDER / "divergences.csv").is_file():
        found = (row for each in classifiers() if len(each.targets) >= 3 for row in rows(each))
        pd.DataFrame(found, columns=[*KEYS, "measure", "layer", "value"]).to_csv(path, index=False)
    report(pd.read_csv(path))
