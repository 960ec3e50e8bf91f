"""What an assessment finds and says, on vectors where the truth is known."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from layershift import InputError
from layershift.assessment.assessor import Assessor
from layershift.assessment.labels import UNLABELLED, further_classes
from layershift.assessment.new_labels import Label
from layershift.assessment.results import Labelled, New, Results
from layershift.report.assessment_findings import assessment_findings
from simulated import domain

MOVED, WORSE, DISAGREE = "shares seem to have moved", "probably does worse", "estimators disagree"


def assessed(old, new, head=()):
    (outputs, labels), names = old, np.array([*"abcde"])
    labelled = Labelled(outputs, list(names[labels]), np.arange(len(labels)))
    return Results("it", labelled, [("new", New(new[0], {}, 0))], head)


def named(labels, names="abcde"):
    return {
        "new": [Label(names[n], f"row {row}") if n >= 0 else None for row, n in enumerate(labels)]
    }


def said(old, new, labels=None, head=()):
    given = {} if labels is None else named(labels)
    findings = assessment_findings(assessed(old, new, head).tables(given), "it", "")
    return " ".join(f"{f.question} {f.answer} {f.detail}" for f in findings)


@pytest.mark.parametrize("has_head", [False, True])
@pytest.mark.parametrize(
    ("shares", "offset"),
    [((0.5, 0.5), 0), ((0.5, 0.5), 2.5), ((0.8, 0.2), 0), ((0.2, 0.8), 2), ((0.6, 0.3, 0.1), 0)],
)
def test_the_estimate_the_shares_and_the_correction_follow_the_truth(shares, offset, has_head):
    even = [1 / len(shares)] * len(shares)
    new, truth = domain(1500, shares, offset, seed=1, has_head=has_head)
    result = Assessor(*domain(1500, even, has_head=has_head)).assess(new)
    is_right = result.probabilities.predicted == truth
    error = abs(result.estimates["default"]["accuracy"] - is_right.mean())
    assert error < (0.1 if offset and shares != (0.5, 0.5) else 0.05)  # both at once are hardest
    estimated = result.probabilities.default.mean(axis=0)
    assert estimated == pytest.approx(shares, abs=0.12 if offset else 0.03)
    assert roc_auc_score(~is_right, result.error_probability) > 0.8
    gain = np.mean(result.corrected() == truth) - is_right.mean()
    assert gain > (0.1 if offset else -0.01)


def test_the_probe_is_of_the_best_layer_and_is_scored_on_texts_that_it_did_not_see():
    assert Assessor(*domain(300)).probe_layer == 1
    (layers, _), labels = domain(60, separation=0)
    twice = domain(1)[0]._replace(layers=np.tile(layers, (1, 2, 1))), np.tile(labels, 2)
    accuracies = [
        np.mean(Assessor(*twice, groups).probabilities.predicted == twice[1])
        for groups in (np.tile(np.arange(60), 2), None)
    ]
    assert accuracies[0] < 0.65 < accuracies[1] + 0.05


def test_labels_rescue_the_correction_where_their_meaning_has_changed():
    new, truth = domain(600, seed=1)
    result, truth = Assessor(*domain(600)).assess(new), (new.layers[1, :, 5] > 0).astype(int)
    corrected = result.corrected(np.where(np.arange(600) < 150, truth, UNLABELLED))
    assert (corrected[:150] == truth[:150]).all()
    assert (
        np.mean(result.corrected() == truth) < 0.6 < np.mean(corrected[150:] == truth[150:]) - 0.1
    )


def test_a_class_of_the_head_that_no_labelled_text_has_is_left_to_the_head():
    old = domain(600, (0.5, 0.5, 0), separation=4, has_head=True)
    new = domain(600, [1 / 3] * 3, seed=1, separation=4, has_head=True)
    tables = assessed(old, new, head="abc").tables({})
    assert np.mean(tables["predictions"]["corrected"] == np.array([*"abc"])[new[1]]) > 0.97
    assert tables["estimates"]["value"][0] > 0.95
    assert "predicts “c”, of which there is no labelled text" in said(old, new, head="abc")


def test_new_labels_change_no_estimate_and_without_use_labels_no_correction():
    new = domain(300, offset=2, seed=1)
    both = assessed(domain(300), new)
    labels = named(new[1])
    without, measuring, using = both.tables({}), both.tables(labels, False), both.tables(labels)
    assert using["estimates"].head(len(without["estimates"])).equals(without["estimates"])
    assert measuring["predictions"]["corrected"].equals(without["predictions"]["corrected"])
    assert list(using["predictions"]["corrected"]) == [label.name for label in labels["new"]]


def test_a_new_class_counts_as_an_error_and_a_typo_is_shown_where_it_is():
    old, new = domain(300, separation=9), domain(300, seed=1, separation=9)
    truth = np.where(np.arange(300) < 60, 2, new[1])
    assert "include “c”, which counts as an error" in (text := said(old, new, truth))
    assert "It does worse: by the labels of all 300 new texts, its accuracy is 80%" in text
    with pytest.raises(InputError, match="row 0: the label 'positve' is none"):
        further_classes([Label("positve", "row 0"), *[Label("Positive", "")] * 9], ["positive"])
    with pytest.raises(InputError, match="is none of the classifier's classes"):
        assessed(old, new).tables(named(new[1], "01"))


def test_a_few_labels_replace_no_finding_and_many_settle_the_shares():
    old, new = domain(1000), domain(1000, offset=3, seed=1)
    few = said(old, new, np.where(np.arange(1000) < 3, new[1], UNLABELLED))
    assert WORSE in few and "only 3 new texts" in few and "cannot be seen" in few
    assert "shares have moved" not in said(old, new, new[1])
    assert "shares have moved, “b” from 50% to about 100%" in said(old, new, np.ones(1000, int))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("count", [40, 1000])
def test_like_text_raises_no_alarm(seed, count):
    text = said(domain(1000, seed=seed), domain(count, seed=seed + 9))
    assert not any(phrase in text for phrase in (MOVED, WORSE, DISAGREE, "Warning", "harm"))
    assert "cannot be seen without labels" in text


def test_an_offset_is_called_a_loss_and_changed_shares_are_called_that():
    offset = said(domain(1000), domain(1000, offset=3, seed=1))
    assert WORSE in offset and MOVED not in offset and "correction does harm" in offset
    thinned = said(domain(1000), domain(1000, (0.2, 0.8), seed=1))
    assert f"{MOVED}, “b” from 50% to about 8" in thinned.replace("about 7", "about 8")
    assert "harm" not in thinned and DISAGREE in thinned


def test_labels_that_contradict_the_estimate_are_said_to():
    old, new = domain(500), domain(500, seed=1)
    truth = np.where(np.arange(500) < 100, new[1], UNLABELLED)
    assert "contradict" not in (text := said(old, new, truth)) and "no clear loss" in text
    swapped = said(old, new, np.where(truth < 0, truth, 1 - truth))
    assert "contradict" in swapped and "cannot be seen" not in swapped


def test_a_classifier_that_guesses_or_never_errs_gets_a_warning():
    def warning(separation, seed=0):
        old, new = (domain(300, seed=n, separation=separation, has_head=True) for n in (seed, 99))
        return said(old, new, head="ab").partition("Does the classifier")[0]

    assert sum("better than chance" in warning(0, seed) for seed in range(20)) >= 18
    assert "better than chance" in warning(-2)
    assert "If the model was trained on these texts" in warning(9)
    assert warning(2) == ""


def test_the_correction_is_said_to_help_or_harm_as_it_does_and_many_domains_are_counted():
    old, moved = domain(600, has_head=True), domain(600, offset=3, seed=1, has_head=True)
    assert "raises the macro F1" in said(old, moved, moved[1], head="ab")
    as_predicted = moved[0].logits.argmax(axis=1)
    assert "lowers the macro F1 from 100% to" in said(old, moved, as_predicted, head="ab")

    labelled = Labelled(old[0], list(np.array([*"ab"])[old[1]]), np.arange(600))
    truths = {"x": moved[1], "y": moved[1], "z": as_predicted}
    results = Results("it", labelled, [(name, New(moved[0], {}, 0)) for name in truths], "ab")
    tables = results.tables({name: named(truth)["new"] for name, truth in truths.items()})
    *_, correction = assessment_findings(tables, "it", "")
    assert correction.question.endswith("the predictions of the classifier “it”?")
    assert "raises the macro F1 in 2 of 3 labelled domains, and lowers it in 1" in correction.answer
