"""Each piece against an independent computation."""

import tracemalloc
from dataclasses import replace

import numpy as np
import ot
import pytest
from scipy.special import softmax
from sklearn import linear_model
from sklearn.metrics import accuracy_score, f1_score
from sklearn.neighbors import NearestNeighbors

from layershift.adaptation.metrics import scoring
from layershift.assessment.assessor import Assessor
from layershift.assessment.calibration import fit_mix, match_priors
from layershift.assessment.estimators import estimate, transport
from layershift.assessment.inference import measure
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.neighbours import nearest_texts, of_neighbours
from layershift.assessment.predictions import Predictions
from layershift.assessment.ridge import Ridge
from layershift.assessment.tasks import SINGLE_LABEL
from layershift.metrics.counts import marks, totals
from simulated import domain

SCORES = {"accuracy": accuracy_score, "macro_f1": lambda *both: f1_score(*both, average="macro")}


def drawn(probabilities, rng):
    return (probabilities.cumsum(axis=1) < rng.random((len(probabilities), 1))).sum(axis=1)


@pytest.mark.parametrize("groups", [np.arange(30), np.arange(30) // 4, np.arange(30) // 12])
@pytest.mark.parametrize("hidden", [50, 5])
def test_held_out_scores_are_those_of_fitting_without_the_group(groups, hidden):
    rng = np.random.default_rng(0)
    vectors, targets = rng.normal(3, 2, size=(30, hidden)), np.eye(3)[np.arange(30) % 3]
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
    assert match_priors(scores, np.array(shares)).mean(axis=0) == pytest.approx(shares, abs=1e-4)


def test_copies_of_a_text_take_memory_that_is_linear_in_their_number():
    def peak(copies):
        predictions, labels = domain(2000)
        rows = np.r_[np.arange(2000), np.zeros(copies, int)]
        tracemalloc.start()
        Assessor(replace(predictions.take(rows), groups=rows), labels[rows])
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    assert peak(5000) < 2 * peak(2000)


def test_the_neighbours_are_the_ten_nearest_other_texts():
    rng = np.random.default_rng(0)
    logits, vectors = rng.normal(size=(1200, 3)), rng.normal(size=(1200, 8))
    nearest = NearestNeighbors(n_neighbors=10, metric="cosine").fit(vectors - vectors.mean(axis=0))
    expected = logits[nearest.kneighbors()[1]].mean(axis=1)
    np.testing.assert_allclose(of_neighbours(logits, nearest_texts(vectors)), expected, atol=1e-9)


def test_the_metrics_and_their_gradients():
    truth, predicted = np.random.default_rng(0).integers(3, size=(2, 60))
    counts = totals(marks(truth, 4), marks(predicted, 4))  # one class does not occur
    change = 1e-6 * np.array([[1, -1, 0], [0, 0, -1], [0, 0, 0], [0, 0, 0]])
    for name, metric in SINGLE_LABEL.metrics.items():
        assert metric.value(counts) == pytest.approx(SCORES[name](truth, predicted))
        slope = (metric.gradient(counts) * change).sum()
        assert metric.value(counts + change) - metric.value(counts) == pytest.approx(slope, 1e-4)


def test_one_stray_prediction_costs_every_part_of_the_product_the_same_macro_f1():
    truth = np.arange(200) % 2
    predicted = np.r_[2, truth[1:]]
    expected = f1_score(truth, predicted, labels=[0, 1], average="macro")
    assert measure(predicted, truth, np.eye(3)[truth])["macro_f1"].value == pytest.approx(expected)
    rows = np.c_[truth, np.eye(3)[predicted]]
    assert scoring("classes", "abc", rows)(rows)["macro_f1"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("has_head", "released"),
    [
        (
            False,
            [0.85, 0.828, 0.776, 0.761, 0.705, 0.679, 0.745, 0.731, 0.791, 0.783, 0.784, 0.777],
        ),
        (True, [0.877, 0.863, 0.833, 0.825, 0.76, 0.755, 0.757, 0.756, 0.808, 0.817, 0.813, 0.821]),
    ],
)
def test_the_released_estimators_keep_their_values(has_head, released):
    assessor = Assessor(*domain(300, (0.5, 0.3, 0.2), has_head=has_head))
    new, _ = domain(200, (0.2, 0.3, 0.5), 1, seed=1, has_head=has_head)
    found, names = (
        assessor.assess(new).estimates,
        ["no_change", "doc", "atc", "cot", "layers", "aligned"],
    )
    assert [x for name in names for x in found[name].values()] == pytest.approx(released, abs=1e-3)


@pytest.mark.parametrize("classes", [2, 3, 12])
def test_the_estimators_follow_their_definitions(classes):
    def side(scale, shift):
        scores, *others = rng.normal(0, scale, (4, 400, classes)) + shift
        opinions = dict(zip(("layers", "aligned", "default"), softmax(others, axis=2), strict=True))
        return Predictions([scores], scores, opinions=opinions | {"in_scope": opinions["default"]})

    def costs(predictions):
        cost = 1 - predictions.probabilities
        return 400 * (ot.emd(np.full(400, 1 / 400), shares, cost) * cost).sum(axis=1)

    rng = np.random.default_rng(0)
    old, new = side(3, 0), side(2, np.eye(classes)[0])
    labels, rows = drawn(old.probabilities, rng), np.arange(400)
    shares, old = np.bincount(labels) / 400, replace(old, truth=marks(labels, classes))
    old, new = (each.with_opinions(transport=transport(each, shares)) for each in (old, new))
    accuracy, found = np.mean(old.predicted == labels), estimate(old, new)
    threshold = np.sort(old.confidence)[-round(400 * accuracy)]
    expected = {
        "no_change": accuracy,
        "doc": accuracy + new.confidence.mean() - old.confidence.mean(),
        "atc": np.mean(new.confidence >= threshold),
        "cot": 1 - costs(new).mean(),
        "cott": np.mean(costs(new) <= np.quantile(costs(old), accuracy)),
    }
    for name in ("layers", "aligned", "default"):
        then, now = (b.opinions[name][rows, b.predicted].mean() for b in (old, new))
        expected[name] = accuracy + now - then
    accuracies = {name: scores["accuracy"] for name, scores in found.items()}
    for name in ("atc", "cott"):
        assert accuracies.pop(name) == pytest.approx(expected.pop(name), abs=3 / 400)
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
