"""The estimators' errors, the ranking of errors, and the correction, on every pair.

python benchmarks/assessment/estimates.py [--design] [--calibrate]

--design looks at the design half alone. --calibrate takes the default's range from the errors on
that half, and writes it to resources/. The figures that are printed are of the held-out half.
"""

import json
import sys

import numpy as np
import pandas as pd
from pairs import FAMILIES, FOLDER, HALVES, classifiers, conditions, labelled, pairs
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from layershift.assessment import ranges
from layershift.assessment.assessor import Assessor
from layershift.assessment.labels import UNLABELLED
from layershift.report.assessment_findings import estimators_disagree, shares_have_moved

SCORES = {"accuracy": accuracy_score, "macro_f1": lambda *both: f1_score(*both, average="macro")}
ESTIMATORS = ["no_change", "doc", "atc", "cot", "layers", "aligned", "default"]
GROUPS = ["kind", "family", "condition"]


def assessed(assessor, target):
    result, truth, f1 = assessor.assess(target.outputs), target.classes, SCORES["macro_f1"]
    predicted, sizes = result.probabilities.predicted, (len(assessor.labels), len(truth))
    row = {}
    for metric, score in SCORES.items():
        row[metric] = score(truth, predicted)
        row[f"sampling {metric}"], row[f"unit {metric}"] = result.uncertainty[metric]
        row |= {f"{name} {metric}": found[metric] for name, found in result.estimates.items()}
    corrected, before = result.corrected(), np.bincount(assessor.labels) / sizes[0]
    row["corrected"] = f1(truth, corrected)
    row["aligned only"] = f1(truth, result.probabilities.aligned.argmax(axis=1))
    for count in (25, 100):  # the gain on the texts that stay unlabelled
        is_given = np.random.default_rng(count).permutation(len(truth)) < count
        better, rest = result.corrected(np.where(is_given, truth, UNLABELLED)), ~is_given
        row[f"{count} labels"] = f1(truth[rest], better[rest]) - f1(truth[rest], corrected[rest])
    return row | {
        "AUROC": roc_auc_score(predicted != truth, result.error_probability),
        "AUROC of confidence": roc_auc_score(predicted == truth, result.probabilities.confidence),
        "shares moved": np.abs(np.bincount(truth) / len(truth) - before).sum() / 2,
        "says moved": shares_have_moved(before, result.probabilities.default.mean(axis=0), *sizes),
        "says disagree": estimators_disagree({n: row[f"{n} accuracy"] for n in ESTIMATORS}),
    }


def rows(halves):
    for classifier in classifiers():
        source = labelled(classifier)
        assessor = Assessor(source.outputs, source.classes)
        for keys, target in pairs(classifier, halves):
            yield keys | assessed(assessor, target)
        # As a control, one half of the source is assessed on the other.
        family = FAMILIES.get(classifier.family)
        half = "design" if family and classifier.source in family.design else "held out"
        if half in halves:
            first, second = source.take(slice(0, None, 2)), source.take(slice(1, None, 2))
            keys = classifier.keys | {"family": "same domain", "half": half}
            assessor = Assessor(first.outputs, first.classes)
            for both, target in conditions(keys, second, list(classifier.source.encode())):
                yield both | assessed(assessor, target)


def calibrate(design):
    shifted, errors = design[design["family"] != "same domain"], {}
    for metric in SCORES:
        found = [
            uncertainty(row, metric).in_units(row[metric] - row[f"default {metric}"])
            for _, row in shifted.iterrows()
        ]
        ends = np.quantile(found, [(1 - ranges.LEVEL) / 2, (1 + ranges.LEVEL) / 2])
        errors[metric] = ends.round(2).tolist()
    ranges.errors_file().write_text(json.dumps(errors) + "\n")


def uncertainty(row, metric):
    return ranges.Uncertainty(row[f"sampling {metric}"], row[f"unit {metric}"])


def show(title, results, columns):
    table = 100 * pd.DataFrame(columns).groupby([results[key] for key in GROUPS]).mean()
    shifted = table.drop("same domain", level="family")
    for kind, of_kind in shifted.groupby("kind"):
        table.loc[kind, "mean", ""] = of_kind.mean()
    table.loc["all", "mean", ""] = shifted.mean()
    table.loc["all", "mean", "without stance"] = shifted.drop("stance", level="family").mean()
    table.insert(0, "pairs", results.groupby(GROUPS).size())
    print(f"\n{title}\n{table.round(1).to_string()}")


def report(results):
    for metric in SCORES:
        errors = {n: (results[f"{n} {metric}"] - results[metric]).abs() for n in ESTIMATORS}
        low, high = np.transpose(
            [
                uncertainty(r, metric).around(r[f"default {metric}"], metric)
                for _, r in results.iterrows()
            ]
        )
        others = {
            "drop": results[f"no_change {metric}"] - results[metric],
            "bias": results[f"default {metric}"] - results[metric],
            "in range": results[metric].between(low, high),
            "width": pd.Series(high - low, results.index),
        }
        show(f"Mean absolute error of {metric}", results, errors | others)
    gains = {name: results[name] - results["macro_f1"] for name in ("aligned only", "corrected")}
    more = dict(results[["25 labels", "100 labels", "AUROC of confidence", "AUROC"]])
    show("Macro F1, and gains on it", results, {"plain": results["macro_f1"]} | gains | more)

    moved = pd.cut(results["shares moved"], [-1, 0.05, 0.2, 1])
    is_control = (results["family"] == "same domain").rename("same domain")
    print(results.groupby([is_control, moved])["says moved"].agg(["size", "mean"]).round(2))
    error = (results["default accuracy"] - results["accuracy"]).abs()
    print(error.groupby([is_control, results["says disagree"]]).agg(["size", "mean"]).round(3))


if __name__ == "__main__":
    is_design = "--design" in sys.argv
    results = pd.DataFrame(rows(["design"] if is_design else HALVES))
    results.to_csv(FOLDER / ("design.csv" if is_design else "estimates.csv"), index=False)
    if "--calibrate" in sys.argv:
        calibrate(results[results["half"] == "design"])
    report(results[results["half"] == ("design" if is_design else "held out")])
