"""Each piece against an independent computation."""

import numpy as np
import ot
import pytest
from scipy.special import softmax
from sklearn import linear_model
from sklearn.metrics import accuracy_score, f1_score

from layershift.assessment.calibration import fit_mix, with_shares
from layershift.assessment.estimators import Probabilities, estimate
from layershift.assessment.inference import measure
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.metrics import METRICS, confusion
from layershift.assessment.ridge import Ridge

SCORES = {"accuracy": accuracy_score, "macro_f1": lambda *both: f1_score(*both, average="macro")}


def drawn(probabilities, rng):
    return (probabilities.cumsum(axis=1) < rng.random((len(probabilities), 1))).sum(axis=1)


@pytest.mark.parametrize("groups", [np.arange(30), np.arange(30) // 4])
def test_held_out_scores_are_those_of_fitting_without_the_group(groups):
    rng = np.random.default_rng(0)
    vectors, targets = rng.normal(3, 2, size=(30, 50)), np.eye(3)[np.arange(30) % 3]
    vectors[:, 0] = 7  # a dimension that does not vary
    ridge = Ridge(vectors)
    features, held_out = ridge.standardise(vectors), ridge.fit(vectors, targets, groups)[1]
    for rows in (groups == group for group in set(groups)):
        fitted = linear_model.Ridge(alpha=30).fit(features[~rows], targets[~rows] - 1 / 3)
        np.testing.assert_allclose(held_out[rows], fitted.predict(features[rows]), atol=1e-8)


def test_calibration_finds_the_temperature():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(20_000, 3))
    labels = drawn(softmax(logits, axis=1), rng)
    assert fit_mix(4 * logits[None], labels, has_bias=False).weights == pytest.approx(
        0.25, abs=0.01
    )
    assert fit_mix(logits[None], logits.argmax(axis=1)).weights < 1e4


def test_probabilities_are_moved_to_the_shares_asked_for():
    scores, shares = np.random.default_rng(0).normal(5, 3, size=(200, 4)), [0.7, 0.2, 0.09, 0.01]
    assert with_shares(scores, np.array(shares)).mean(axis=0) == pytest.approx(shares, abs=1e-4)


def test_the_metrics_and_their_gradients():
    truth, predicted = np.random.default_rng(0).integers(3, size=(2, 60))
    matrix = confusion(np.eye(4)[truth], predicted)  # one class does not occur
    change = np.zeros((4, 4))
    change[0, 0], change[1, 2] = 1e-7, -1e-7
    for name, metric in METRICS.items():
        assert metric.value(matrix) == pytest.approx(SCORES[name](truth, predicted))
        slope = (metric.gradient(matrix) * change).sum()
        assert metric.value(matrix + change) - metric.value(matrix) == pytest.approx(slope, 1e-4)


@pytest.mark.parametrize("classes", [2, 3, 12])
def test_the_estimators_follow_their_definitions(classes):
    rng = np.random.default_rng(0)
    old, new = (
        Probabilities(*softmax(rng.normal(0, scale, (4, 400, classes)) + shift, axis=2))
        for scale, shift in ((3, 0), (2, np.eye(classes)[0]))
    )
    labels, rows = drawn(old.classifier, rng), np.arange(400)
    accuracy, found = np.mean(old.predicted == labels), estimate(old, labels, new)
    threshold = np.sort(old.confidence)[-round(400 * accuracy)]
    shares = np.bincount(labels) / 400
    expected = {
        "no_change": accuracy,
        "doc": accuracy + new.confidence.mean() - old.confidence.mean(),
        "atc": np.mean(new.confidence >= threshold),
        "cot": 1 - ot.emd2(np.full(400, 1 / 400), shares, 1 - new.classifier),
    }
    for name in ("layers", "aligned", "default"):
        then, now = (getattr(b, name)[rows, b.predicted].mean() for b in (old, new))
        expected[name] = accuracy + now - then
    accuracies = {name: scores["accuracy"] for name, scores in found.items()}
    assert accuracies.pop("atc") == pytest.approx(expected.pop("atc"), abs=2 / 400)
    assert accuracies == pytest.approx(expected, abs=1e-3)
    assert found["no_change"]["macro_f1"] == pytest.approx(
        SCORES["macro_f1"](labels, old.predicted)
    )


@pytest.mark.parametrize("guesses", ["good", "misleading"])
def test_the_interval_covers_whatever_the_guesses_and_good_ones_narrow_it(guesses):
    rng = np.random.default_rng(0)
    chances = softmax(rng.normal(0, 4, size=(20_000, 2)), axis=1)
    truth = drawn(chances, rng)
    predicted = (chances[:, 1] + rng.normal(0, 0.6, len(truth)) > 0.5).astype(int)
    chances = chances if guesses == "good" else chances[:, ::-1]
    draws = []
    for rows in rng.integers(len(truth), size=(400, 1000)):
        labels = np.where(np.arange(1000) < 80, truth[rows], UNLABELLED)
        draws.append([measure(predicted[rows], labels, chances[rows], w) for w in (None, 0)])
    for name, score in SCORES.items():
        ours, plain = np.array([[found[name] for found in draw] for draw in draws]).transpose(
            1, 2, 0
        )
        true = score(truth, predicted)
        assert 0.925 < np.mean((ours[1] <= true) & (true <= ours[2])) < 0.99
        ratio = np.mean(ours[2] - ours[1]) / np.mean(plain[2] - plain[1])
        assert ratio < (0.85 if guesses == "good" else 1.02)


@pytest.mark.parametrize(
    ("shares", "noise"), [([1 / 20] * 20, 0.4), ([0.95, 0.05], 0.25), ([0.98, 0.02], 0.25)]
)
def test_the_interval_covers_with_many_classes_and_with_a_rare_one(shares, noise):
    rng = np.random.default_rng(0)
    truth = rng.choice(len(shares), size=20_000, p=shares)
    evidence = np.eye(len(shares))[truth] + rng.normal(0, noise, (len(truth), len(shares)))
    chances = softmax(evidence / noise**2 + np.log(shares), axis=1)
    predicted, draws = chances.argmax(axis=1), []
    for rows in rng.integers(len(truth), size=(300, 1000)):
        labels = np.where(np.arange(1000) < 100, truth[rows], UNLABELLED)
        draws.append(measure(predicted[rows], labels, chances[rows]))
    for name, score in SCORES.items():
        true = score(truth, predicted)
        assert np.mean([draw[name].low <= true <= draw[name].high for draw in draws]) > 0.9


def test_with_every_label_the_measured_score_is_the_plain_one():
    rng = np.random.default_rng(0)
    truth, predicted = rng.integers(3, size=(2, 90))
    for name, found in measure(predicted, truth, np.eye(3)[truth] * 0.7 + 0.1).items():
        assert found.low < found.value == pytest.approx(SCORES[name](truth, predicted))


def test_a_few_labels_without_an_error_leave_room_for_errors():
    labels = np.where(np.arange(100) < 10, 0, UNLABELLED)
    found = measure(np.zeros(100, dtype=int), labels, np.full((100, 2), 0.5))["accuracy"]
    assert found.value == found.high == 1 and 0.65 < found.low < 0.8
