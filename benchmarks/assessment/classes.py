"""Precision and recall by class, the class that is said to suffer, and the confusions that grew.

python benchmarks/assessment/classes.py [--calibrate]

Each family gets the ranges that the others give. --calibrate writes those of all to resources/.
A claim is false if the true change is under a third of what is claimed.
"""

import sys

import numpy as np
import pandas as pd
from domains import NEW_MEANING, classifiers
from estimates import quantiles, store
from label_cases import by_family, label_cases
from pairs import NO_SHIFT, labelled, numbers

from layershift.assessment import by_class, ranges
from layershift.assessment.assessor import Assessor
from layershift.assessment.label_sample import LabelSample
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.with_labels import WithLabels
from layershift.report.assessment.classes import suffering_class
from layershift.verdicts.classifier import Labelling

FEWEST_TEXTS = 5  # of a class, for its true score to count

METRICS = ("precision", "recall")


def halves():
    """One half of each classifier's labelled texts, assessed from the other."""
    for classifier in classifiers():
        source = labelled(classifier)
        first, second = (source.take(slice(start, None, 2)) for start in (0, 1))
        second = second.take(np.isin(second.labels, first.labels))
        found = Assessor(first.predictions, numbers(first.labels, first)).assess(second.predictions)
        keys = {"family": classifier.family, "kind": classifier.kind, "condition": NO_SHIFT}
        yield keys, numbers(second.labels, first), found


def true_scores(found, truth, metric):
    side, count = found.new.predicted if metric == "precision" else truth, len(found.shares) + 1
    right, texts = (np.bincount(side, w, count) for w in (truth == found.new.predicted, None))
    return np.where(texts >= FEWEST_TEXTS, right / texts.clip(1), np.nan)


def errors(cases, metric):
    parts = []
    for keys, truth, found in cases:
        values, doubts, _ = by_class.estimated(found, metric)
        rows = pd.DataFrame(doubts).add_suffix(f" {metric}").assign(**keys)
        rows[metric], rows[f"default {metric}"] = true_scores(found, truth, metric)[:-1], values
        parts.append(rows.dropna(subset=metric))
    return pd.concat(parts, ignore_index=True)


def of_case(truth, found, count, ends, rng):
    is_labelled, classes = rng.permutation(len(truth)) < count, range(len(found.shares) + 1)
    labels, sample = (
        np.where(is_labelled, truth, UNLABELLED),
        LabelSample(is_labelled, Labelling.SHEET),
    )
    domain = WithLabels(found, list(classes), labels, sample)
    table = by_class.class_scores(domain, ends)
    true = {metric: true_scores(found, truth, metric) for metric in METRICS}
    table["true"] = [true[row.metric][row.label] for row in table.itertuples()]
    worst = suffering_class(table)
    known = table[table["basis"] == ("measured" if count else "estimated")].dropna()
    grown = next(by_class.grown_confusions(domain), None)
    now = grown and np.mean((truth == grown["label"]) & (found.new.predicted == grown["predicted"]))
    return {
        "labels": count,
        "covered": known["true"].between(known["low"], known["high"]).mean(),
        "width": (known["high"] - known["low"]).mean(),
        "error": (known["value"] - known["true"]).abs().mean(),
        "error of no change": (known["before"] - known["true"]).abs().mean(),
        "names a class": worst is not None,
        "falsely": bool(worst and 3 * (worst.before - worst.true) < worst.before - worst.value),
        "names a confusion": grown is not None,
        "wrongly": bool(grown and 3 * (now - grown["before"]) < grown["value"] - grown["before"]),
    }


if __name__ == "__main__":
    cases, stored = list(label_cases(("probe", "head"))), ranges.quantiles_of()
    found = {metric: errors(cases, metric) for metric in METRICS}
    if "--calibrate" in sys.argv:
        store({metric: quantiles(rows, metric) for metric, rows in found.items()})
    without = {
        family: stored
        | {m: quantiles(rows[rows["family"] != family], m) for m, rows in found.items()}
        for family in found["recall"]["family"].unique()
    }
    rng = np.random.default_rng(0)
    for title, own in (("With a shift", cases), ("With no shift", halves())):
        rows = pd.DataFrame(
            keys | of_case(*case, count, without[keys["family"]], rng)
            for keys, *case in own
            for count in (0, 100)
        )
        columns = list(rows.loc[:, "covered":])
        print(f"{title}: {len(rows) // 2} cases\n{by_family(rows, columns)}")
        others = rows[rows["family"] != NEW_MEANING]
        print(f"Without stance\n{by_family(others, columns).rpartition('labels')[2]}")
        print(rows.groupby("labels")[columns[-4:]].sum())
