"""What labels of the new texts teach, and what the findings then say."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from layershift.assessment.domain_results import Options
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.new_labels import NONE_OF_THESE, to_label
from layershift.assessment.predictions import Predictions
from simulated import NAMES, assessed, domain, named, said, score, tables_of, texts_of


def first_on_sheet(truth, count):
    texts = {"new": texts_of("new", len(truth))}
    sheet = to_label(texts, {"new": range(len(truth))}, {"new": [None] * len(truth)}, count, 0)
    return np.where(np.isin(np.arange(len(truth)), [r["row"] for r in sheet]), truth, UNLABELLED)


def without_last(classes, count, shares, **options):
    """A head that lacks the last class, with its labelled texts and new ones that have it."""
    old, labels = domain(count, [1 / classes] * classes + [0], has_head=True, **options)
    new, truth = domain(count, shares, seed=1, has_head=True, **options)
    old, new = (Predictions(side.features, side.scores[:, :-1]) for side in (old, new))
    return (old, labels), new, truth


def test_labels_that_mostly_fit_no_class_teach_that_class_and_recalibrate():
    old, new, truth = without_last(3, 600, [0.15, 0.15, 0.1, 0.6], separation=4)
    labels, results = first_on_sheet(truth, 100), assessed(old, {"new": new})
    names, rest = np.array([*"abc", NONE_OF_THESE]), labels == UNLABELLED
    before, after = (results.tables(each) for each in ({}, {"new": named(labels, names)}))
    accuracy = (after["predictions"]["corrected"] == names[truth])[rest].mean()
    regression = LogisticRegression().fit(
        np.r_[old[0].features[-1], new.features[-1][~rest]], np.r_[old[1], truth[~rest]]
    )
    assert accuracy > regression.score(new.features[-1][rest], truth[rest]) > 0.8
    assert (
        score(after, "measured_learnt")["low"] < accuracy < score(after, "measured_learnt")["high"]
    )
    gaps = [
        abs(each["predictions"]["error_probability"].mean() - np.mean(new.predicted != truth))
        for each in (before, after)
    ]
    assert gaps[1] < 0.04 < gaps[0]
    assert "of the texts fit none of the classifier's classes" in said(after)
    assert "by cross-validation on your labels" in said(after)


def test_cross_fitting_does_not_take_remembered_labels_for_a_good_correction():
    noise = np.random.default_rng(0).integers(2, size=600)
    tables = tables_of(domain(300), domain(600, seed=1), first_on_sheet(noise, 300))
    assert score(tables, "measured_learnt")["value"] < 0.58


@pytest.mark.parametrize(
    "shares", [[1, 0], [0.9, 0.1], [1 / 30] * 30], ids=["one class", "skewed", "many classes"]
)
def test_labels_do_a_good_classifier_no_harm(shares):
    options = {"separation": 5, "has_head": True}
    old = domain(600, [1 / len(shares)] * len(shares), **options)
    new, truth = domain(600, shares, seed=1, **options)
    corrected = tables_of(old, (new,), first_on_sheet(truth, 25))["predictions"]["corrected"]
    assert np.mean(corrected == NAMES[truth]) >= np.mean(new.predicted == truth) - 0.01


def test_copies_of_one_text_can_be_learnt_from():
    new, _ = domain(200, seed=1)
    tables = tables_of(domain(100), (new.take(np.zeros(60, int)),), np.arange(60) % 3 // 2)
    assert tables["predictions"]["error_probability"].between(0.15, 0.85).all()


def test_the_forecast_for_the_next_labels_is_what_they_then_give():
    # Near an accuracy of 1, the width would turn on a few errors.
    old, (new, truth) = domain(400, separation=1), domain(1000, seed=1, separation=1)
    rounds = [tables_of(old, (new,), first_on_sheet(truth, count)) for count in (0, 100, 200)]
    widths = [np.ptp(score(later, "measured")[["low", "high"]]) for later in rounds[1:]]
    first, second = (now["assessed"]["next_width"].item() for now in rounds[:2])
    assert widths[0] < first < 1.5 * widths[0]  # without labels, it is that of plain sampling
    assert second == pytest.approx(widths[1], rel=0.15)
    assert "the next 100 labels would narrow the interval" in said(rounds[1])
    assert "more labels" not in said(tables_of(old, (new,), truth))


class TestByClass:
    OLD = domain(900, [1 / 3] * 3, separation=4, has_head=True)

    def test_the_class_that_is_confused_is_named_with_its_true_scores(self):
        new, truth = domain(900, [1 / 3] * 3, seed=1, separation=4, has_head=True)
        new.scores[(truth == 2) & (np.arange(900) % 2 == 0), 0] = 99
        tables = tables_of(self.OLD, (new,), first_on_sheet(truth, 150))
        scores = tables["classes"].set_index(["label", "metric"])
        for key, side in ((("c", "recall"), truth == 2), (("a", "precision"), new.predicted == 0)):
            true = np.mean((new.predicted == truth)[side])
            assert scores.at[key, "low"] < true < scores.at[key, "high"] < scores.at[key, "before"]
        assert set(scores["basis"]) == {"measured"}
        assert "“c” suffers most: its recall" in said(tables)
        assert tables["confusions"][["label", "predicted"]].to_numpy().tolist() == [["c", "a"]]

    @pytest.mark.parametrize("count", [0, 150])
    def test_with_no_shift_no_class_is_named(self, count):
        new, truth = domain(900, [1 / 3] * 3, seed=1, separation=4, has_head=True)
        tables = tables_of(self.OLD, (new,), first_on_sheet(truth, count))
        assert "suffer" not in said(tables) and len(tables["classes"]) == 6
        assert set(tables["classes"]["basis"]) == {"measured" if count else "estimated"}


class TestNewClasses:
    def found(self, classes, share, labels=0, **options):
        shares = [(1 - share) / classes] * classes + [share]
        old, new, truth = without_last(classes, 720, shares, separation=14)
        texts = [f"{NAMES[label]}word text {row}" for row, label in enumerate(truth)]
        results = assessed(old, {"new": new}, {"new": texts})
        given = np.where(np.arange(len(truth)) < labels, truth, UNLABELLED)
        names = np.array([*NAMES[:classes], NONE_OF_THESE])
        return results.tables({"new": named(given, names)}, Options()), truth == classes

    @pytest.mark.parametrize(("classes", "labels"), [(12, 0), (3, 100)])
    def test_a_class_that_was_left_out_is_proposed_with_its_terms(self, classes, labels):
        tables, is_new = self.found(classes, 0.1, labels)
        [found] = tables["new_classes"].itertuples()
        assert found.terms.startswith(f"{NAMES[classes]}word") and 0.07 < found.share <= 0.1
        assert is_new[tables["predictions"]["new_class"] == 1].all()
        assert "One group of texts looks like a class" in said(tables)

    @pytest.mark.parametrize(("classes", "share"), [(12, 0), (3, 0.1)])
    def test_none_is_proposed_if_none_is_missing_or_a_topic_could_pass_for_one(
        self, classes, share
    ):
        tables, _ = self.found(classes, share)
        assert tables["new_classes"].empty and "could you add" not in said(tables)


@pytest.mark.parametrize(
    ("labelled", "start"),
    [("c", "On “c”, the corrected labels have an accuracy of"), ("ac", "By cross-validation")],
)
def test_of_several_domains_the_finding_leads_with_what_the_labels_taught(labelled, start):
    sides = {name: domain(300, offset=2, seed=n) for n, name in enumerate("abcd", 1)}
    results = assessed(domain(300), {name: side[0] for name, side in sides.items()})
    labels = {n: named(np.where(np.arange(300) % 3, -1, sides[n][1])) for n in labelled}
    first = said(results.tables(labels)).partition("predictions of the classifier “it”? ")[2]
    assert first.startswith(start)
    assert ("more in 2 of 2 partly" in first) == (len(labelled) == 2)
