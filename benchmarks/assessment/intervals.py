"""What a few labels of the new texts give: an interval, and how far more would narrow it.

python benchmarks/assessment/intervals.py

For the interval, each target stands for a population. A draw takes new texts from it with
replacement, and labels the first few.
"""

import math
from collections import Counter

import numpy as np
import pandas as pd
from domains import NO_CLASS, classifiers
from pairs import labelled, numbers, scores_of, targets

from layershift.assessment.assessor import Assessor
from layershift.assessment.inference import expected_width, measure
from layershift.assessment.labels import UNLABELLED

DRAWS, COUNTS = 600, (30, 100, 300)  # draws for each family and count
WEIGHTS = {"prediction-powered": None, "plain": 0}


def intervals(found, truth, draws, rng):
    predicted, true = found.new.predicted, scores_of(found, truth, found.new.predicted)
    guesses = np.pad(found.posterior.probabilities, [(0, 0), (0, 1)])  # a class may be unknown
    for count in np.repeat(COUNTS, draws):
        rows = rng.integers(len(truth), size=max(len(truth), 1000))
        labels = np.where(np.arange(len(rows)) < count, truth[rows], UNLABELLED)
        for method, weight in WEIGHTS.items():
            for metric, ends in measure(predicted[rows], labels, guesses[rows], weight).items():
                yield {"metric": metric, "labels": count, "method": method} | {
                    "coverage": ends.low <= true[metric] <= ends.high,
                    "width": ends.high - ends.low,
                }


def narrowing(found, truth, rng):
    """The width that is forecast for 100 more labels, and the one that they then give."""
    predicted, order = found.new.predicted, rng.permutation(len(truth))
    guesses = np.pad(found.posterior.probabilities, [(0, 0), (0, 1)])
    for count in (0, 30, 100):
        now, later = (np.where(order < n, truth, UNLABELLED) for n in (count, count + 100))
        guess = found.estimates["default"]["accuracy"]
        forecast = expected_width(predicted, now if count else None, guesses, 100, guess)
        _, low, high = measure(predicted, later, guesses)["accuracy"]
        gap = abs(forecast - (high - low))
        yield {"labels": count, "forecast": forecast, "width": high - low, "gap": gap}


if __name__ == "__main__":
    rng, of_intervals, forecasts = np.random.default_rng(0), [], []
    pairs = Counter(each.family for each in classifiers() for _ in each.targets[:4])
    for classifier in classifiers():
        source, keys = labelled(classifier), {"family": classifier.family, "kind": classifier.kind}
        assessor = Assessor(source.predictions, numbers(source.labels, source))
        for _, target in targets(classifier):
            new = target.take(~np.isin(target.labels, list(NO_CLASS)))
            found, truth = assessor.assess(new.predictions), numbers(new.labels, source)
            draws = math.ceil(DRAWS / pairs[classifier.family])
            of_intervals += [keys | row for row in intervals(found, truth, draws, rng)]
            forecasts += narrowing(found, truth, rng)
    table = pd.DataFrame(of_intervals).pivot_table(
        ["coverage", "width"], ["metric", "labels", "family"], "method"
    )
    print((100 * table).round(1).to_string())
    print((100 * table).groupby(["metric", "labels"]).mean().round(1).to_string())
    print((100 * pd.DataFrame(forecasts).groupby("labels").mean()).round(1))
