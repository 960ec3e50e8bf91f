"""The coverage and width of the interval from a few labels, beside plain sampling's.

python benchmarks/assessment/intervals.py

Each held-out target stands for a population. A draw takes new texts from it with replacement, and
labels the first few.
"""

import numpy as np
import pandas as pd
from estimates import SCORES
from pairs import classifiers, labelled, pairs

from layershift.assessment.assessor import Assessor
from layershift.assessment.inference import measure
from layershift.assessment.labels import UNLABELLED

DRAWS, COUNTS = 50, (30, 100, 300)
WEIGHTS = {"prediction-powered": None, "plain": 0}


def draws(result, truth, rng):
    predicted, guesses = result.probabilities.predicted, result.posterior
    true = {metric: score(truth, predicted) for metric, score in SCORES.items()}
    for count in np.repeat(COUNTS, DRAWS):
        rows = rng.integers(len(truth), size=len(truth))
        labels = np.where(np.arange(len(rows)) < count, truth[rows], UNLABELLED)
        for method, weight in WEIGHTS.items():
            for metric, found in measure(predicted[rows], labels, guesses[rows], weight).items():
                yield {"metric": metric, "labels": count, "method": method} | {
                    "coverage": found.low <= true[metric] <= found.high,
                    "width": found.high - found.low,
                }


def rows():
    rng = np.random.default_rng(0)
    for classifier in classifiers():
        if "held out" in classifier.targets.values():
            source = labelled(classifier)
            assessor = Assessor(source.outputs, source.classes)
            for keys, target in pairs(classifier, ["held out"]):
                result = assessor.assess(target.outputs)
                yield from (keys | row for row in draws(result, target.classes, rng))


if __name__ == "__main__":
    results = pd.DataFrame(rows())
    table = results.pivot_table(["coverage", "width"], ["metric", "labels", "family"], "method")
    print(f"{len(results) // (len(SCORES) * len(WEIGHTS)):,} draws")
    print((100 * table).round(1).to_string())
    print((100 * table).groupby(["metric", "labels"]).mean().round(1).to_string())
