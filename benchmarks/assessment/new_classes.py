"""Are classes that were left out of the labelled texts proposed, and nothing else?

python benchmarks/assessment/new_classes.py

A class is recovered if it makes up over half of a candidate. A candidate is false if a class that
the classifier has does. The method was developed on CLINC150's other splits and on Curekart.
"""

import numpy as np
import pandas as pd
from domains import MINILM, MULTILINGUAL, NO_CLASS, WHOLE, embedded, texts
from sklearn.cluster import KMeans

from layershift.assessment.domain_results import Options
from layershift.assessment.inputs import Labelled, New
from layershift.assessment.new_labels import NONE_OF_THESE, Label, labelling_order, text_ids
from layershift.assessment.predictions import Predictions
from layershift.assessment.results import AssessedDomains

FEWEST_TEXTS = 10  # that a class must have among the new texts to be left out
# The model, the labelled and the new corpora, the classes to leave out, the labels and the draws.
_TRAIN, _TEST, _BOT = f"clinc150-train{WHOLE}", f"clinc150-test{WHOLE}", "hint3-sofmattress"
TRIALS = {
    "clinc150": (MINILM, _TRAIN, [_TEST], 10, 0, 3),
    "clinc150, from val": (MINILM, "clinc150-val", [_TEST], 10, 0, 5),
    "clinc150, 100 labels": (MINILM, "clinc150-val", [_TEST], 10, 100, 3),
    "clinc150 and oos": (MINILM, "clinc150-val", [_TEST, "clinc150-oos-test"], 10, 0, 3),
    "sofmattress": (MINILM, f"{_BOT}-train", [f"{_BOT}-test"], 3, 0, 5),
    "sofmattress, 100 labels": (MINILM, f"{_BOT}-train", [f"{_BOT}-test"], 3, 100, 5),
    "sib200": (MULTILINGUAL, "sib200-eng-train", ["sib200-deu-test"], 1, 0, 5),
    "sib200, 100 labels": (MULTILINGUAL, "sib200-eng-train", ["sib200-deu-test"], 1, 100, 5),
    "t26, 100 labels": (MINILM, "crisislex-t26-colorado", ["crisislex-t26-manila"], 1, 100, 5),
}


def trial(model, source, targets, left_out, count, seed):
    old, parts = embedded(model, source), [embedded(model, target) for target in targets]
    text_of = {row["key"]: row["text"] for name in (source, *targets) for row in texts(name)[1]}
    truth, new_texts = (
        np.concatenate([p.labels for p in parts]),
        [text_of[k] for p in parts for k in p.keys],
    )
    vectors = np.concatenate([part.vectors for part in parts], axis=1)
    names, sizes = np.unique(truth[~np.isin(truth, list(NO_CLASS))], return_counts=True)
    missing = np.random.default_rng(seed).choice(names[sizes >= FEWEST_TEXTS], left_out, False)
    old = old.take(~np.isin(old.labels, [*missing, *NO_CLASS]))
    old_texts, known = [text_of[key] for key in old.keys], set(old.labels)
    results = AssessedDomains(
        "it",
        Labelled(old.predictions, old.labels.tolist(), old_texts, old_texts),
        [("new", New(Predictions(vectors), new_texts, {}, 0))],
    )
    sheet = labelling_order(text_ids(new_texts), range(len(truth)), seed)[:count]
    labels = [
        Label(str(name) if name in known else NONE_OF_THESE, "") if row in sheet else None
        for row, name in enumerate(truth)
    ]
    found = results.tables({"new": labels}, Options(seed=seed))["predictions"]
    truth = truth[found["row"]]
    # The baseline is told the number of classes, and clusters the tenth that is most out of scope.
    remote = found["out_of_scope"] >= found["out_of_scope"].quantile(0.9)
    clusters = KMeans(max(1, left_out), random_state=0).fit_predict(
        vectors[-1][found["row"][remote]]
    )
    of_baseline = _commonest(truth[remote], clusters)
    commonest = _commonest(truth, found["new_class"])
    return {
        "proposed": len(commonest),
        "recovered": len(set(commonest) & set(missing)),
        "false": sum(name in known for name in commonest),
        "of no class": sum(name in NO_CLASS for name in commonest),
        "recovered by k-means": len(set(of_baseline) & set(missing)),
    }


def _commonest(truth, clusters):
    """For each cluster, the class of over half of its texts, or None."""
    shares = (
        part.value_counts(normalize=True)
        for _, part in pd.Series(truth).groupby(np.array(clusters))
    )
    return [each.index[0] if each.iloc[0] > 0.5 else None for each in shares]


if __name__ == "__main__":
    rows = pd.DataFrame(
        {"trial": name, "left out": left_out} | trial(model, source, targets, left_out, count, seed)
        for name, (model, source, targets, most, count, draws) in TRIALS.items()
        for left_out, seed in [(0, 200), *((most, 200 + seed) for seed in range(draws))]
    )
    print(rows.groupby(["trial", "left out"], sort=False).mean().round(1).to_string())
    print(rows.query("`left out` > 0").groupby("trial", sort=False)["recovered"].agg(list))
