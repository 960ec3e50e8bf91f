"""What labels of new texts teach: the corrected labels and the probability of an error.

python benchmarks/assessment/learning.py [probe] [head]

All is scored on the texts that stay unlabelled. The draws are stored for review.py.
"""

import pickle
import sys
import warnings

import numpy as np
import pandas as pd
from domains import FOLDER
from estimates import auroc
from label_cases import by_family, draws, label_cases
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from layershift.assessment.labels import UNLABELLED
from layershift.assessment.learning import LabelModel

COUNTS, REPEATS = (25, 100, 300), 3


def learnt_draws():
    """Each draw's row of results, with every text's probability of an error and its outcome."""
    for kind in sys.argv[1:] or ("probe", "head"):
        if not (path := FOLDER / f"learnt-{kind}.pickle").is_file():
            found = [draw for case in label_cases([kind]) for draw in _of_case(*case)]
            path.write_bytes(pickle.dumps(found))
        yield from pickle.loads(path.read_bytes())


def _of_case(keys, truth, found):
    learner, predicted, baselines = LabelModel(found.labelled), found.new.predicted, set()
    is_wrong = predicted != truth
    for count, is_labelled in draws(keys, truth, COUNTS, REPEATS):
        classes, rest = max(len(found.shares), truth[is_labelled].max() + 1), ~is_labelled
        learnt = learner.probabilities(found, np.where(is_labelled, truth, UNLABELLED), classes)
        error, is_right = 1 - learnt[np.arange(len(truth)), predicted], learnt.argmax(1) == truth
        row = keys | {"labels": count, "classifier": 1 - is_wrong[rest].mean()}
        row |= {"corrected": is_right[rest].mean(), "cross-fitted": is_right[is_labelled].mean()}
        for name, values in (("before", found.error_probability), ("after", error)):
            row[f"AUROC {name}"] = auroc(is_wrong[rest], values[rest])
            row[f"calibration {name}"] = _calibration_error(is_wrong[rest], values[rest])
        if count not in baselines:  # the regressions are slow, so they get the first draw alone
            baselines.add(count)
            for name, layers in (("last layer", [-1]), ("three layers", [1 / 3, 2 / 3, -1])):
                row[name] = (_regression(found, truth, is_labelled, layers) == truth)[rest].mean()
        yield row, error.astype(np.float32), is_wrong, is_labelled


def _regression(found, truth, is_labelled, depths):
    """scikit-learn's logistic regression on the old and the new labels, with C = 0.01."""
    last = len(found.new.features) - 1
    layers = [round(depth * last) if depth > 0 else last for depth in depths]
    old, new = (
        np.hstack([side.features[n] for n in layers]) for side in (found.labelled, found.new)
    )
    scaler = StandardScaler().fit(vectors := np.r_[old, new[is_labelled]].astype(float))
    labels = np.r_[found.labelled.truth.argmax(axis=1), truth[is_labelled]]
    with warnings.catch_warnings(action="ignore"):
        model = LogisticRegression(C=0.01).fit(scaler.transform(vectors).astype("f"), labels)
    return model.predict(scaler.transform(new.astype(float)))


def _calibration_error(is_wrong, probabilities):
    bins = (5 * probabilities).clip(max=4).astype(int)
    return np.abs(np.bincount(bins, probabilities - is_wrong)).sum() / len(bins)


if __name__ == "__main__":
    rows = pd.DataFrame([row for row, *_ in learnt_draws()])
    compared, baselines = (
        rows.dropna(subset="last layer"),
        ["classifier", "last layer", "three layers"],
    )
    print(len(compared) // len(COUNTS), "cases and", len(rows), "draws")
    print(by_family(compared, [*baselines, "corrected"]))
    behind = compared["corrected"] - compared[baselines].max(axis=1)
    print("Over two points behind the best baseline:", (behind < -0.02).sum(), "of", len(behind))
    print(compared.assign(behind=behind).nsmallest(8, "behind").iloc[:, [0, 1, 2, 5, 6, -1]])
    rows["bias of cross-fitting"] = rows["cross-fitted"] - rows["corrected"]
    print(by_family(rows, ["bias of cross-fitting", *rows.filter(regex="AUROC|calibration")]))
