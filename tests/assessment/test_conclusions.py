"""What an assessment finds and says, on vectors where the truth is known."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from layershift import InputError
from layershift.assessment.assessing import Assessed, Labelled, New
from layershift.assessment.assessor import Assessor
from layershift.assessment.labels import UNLABELLED
from layershift.report.assessment_findings import assessment_findings
from simulated import domain

MOVED, WORSE, DISAGREE = "shares seem to have moved", "probably does worse", "estimators disagree"


def assessed(old, new, head=()):
    (outputs, labels), names = old, np.array([*"abcde"])
    labelled = Labelled(outputs, list(names[labels]), range(len(labels)))
    return Assessed("it", labelled, [("new", New(new[0], {}, 0))], head)


def said(old, new, labels=None, head=()):
    given = {} if labels is None else {"new": ["abcde"[n] if n >= 0 else None for n in labels]}
    findings = assessment_findings(assessed(old, new, head).tables(given), "it", "")
    return " ".join(f"{finding.question} {finding.answer}" for finding in findings)


@pytest.mark.parametrize("has_head", [False, True])
@pytest.mark.parametrize(
    ("shares", "offset"),
    [((0.5, 0.5), 0), ((0.5, 0.5), 2.5), ((0.8, 0.2), 0), ((0.2, 0.8), 2), ((0.6, 0.3, 0.1), 0)],
)
def test_the_estimate_the_shares_and_the_correction_follow_the_truth(shares, offset, has_head):
    even = [1 / len(shares)] * len(shares)
    new, truth = domain(1500, shares, offset, seed=1, has_head=has_head)
    verdict = Assessor(*domain(1500, even, has_head=has_head)).assess(new)
    is_right = verdict.beliefs.predicted == truth
    error = abs(verdict.estimates["default"]["accuracy"] - is_right.mean())
    assert error < (0.1 if offset and shares != (0.5, 0.5) else 0.05)  # both at once are hardest
    assert verdict.shares == pytest.approx(shares, abs=0.08 if offset else 0.03)
    assert roc_auc_score(~is_right, verdict.error_probability) > 0.8
    gain = np.mean(verdict.corrected() == truth) - is_right.mean()
    assert gain > (0.1 if offset else -0.01)


def test_the_probe_is_of_the_best_layer_and_is_scored_on_texts_that_it_did_not_see():
    assert Assessor(*domain(300)).probe_layer == 1
    (layers, _), labels = domain(60, separation=0)
    twice = domain(1)[0]._replace(layers=np.tile(layers, (1, 2, 1))), np.tile(labels, 2)
    accuracies = [
        np.mean(Assessor(*twice, groups).beliefs.predicted == twice[1])
        for groups in (np.tile(np.arange(60), 2), None)
    ]
    assert accuracies[0] < 0.65 < accuracies[1] + 0.05


def test_labels_rescue_the_correction_where_their_meaning_has_changed():
    new, truth = domain(600, seed=1)
    verdict, truth = Assessor(*domain(600)).assess(new), (new.layers[1, :, 5] > 0).astype(int)
    corrected = verdict.corrected(np.where(np.arange(600) < 150, truth, UNLABELLED))
    assert (corrected[:150] == truth[:150]).all()
    assert (
        np.mean(verdict.corrected() == truth) < 0.6 < np.mean(corrected[150:] == truth[150:]) - 0.1
    )


def test_a_class_of_the_head_that_no_labelled_text_has_is_never_the_right_one():
    old, new = (domain(300, (0.5, 0.5, 0), seed=seed, has_head=True) for seed in (0, 1))
    tables = assessed(old, new, head="abc").tables({})
    predictions = tables["predictions"]
    assert set(predictions["corrected"]) == {"a", "b"}
    assert set(predictions["error_probability"][predictions["predicted"] == "c"]) == {1}


def test_new_labels_change_no_estimate_and_without_use_labels_no_correction():
    new = domain(300, offset=2, seed=1)
    both = assessed(domain(300), new)
    labels = {"new": ["ab"[n] for n in new[1]]}
    without, measuring, using = both.tables({}), both.tables(labels, False), both.tables(labels)
    assert using["estimates"].head(len(without["estimates"])).equals(without["estimates"])
    assert measuring["predictions"]["corrected"].equals(without["predictions"]["corrected"])
    assert list(using["predictions"]["corrected"]) == labels["new"]
    with pytest.raises(InputError, match="the label 'z', which is none of"):
        both.tables({"new": ["z"] * 300})


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("count", [40, 1000])
def test_like_text_raises_no_alarm(seed, count):
    text = said(domain(1000, seed=seed), domain(count, seed=seed + 9))
    assert not any(phrase in text for phrase in (MOVED, WORSE, DISAGREE, "Warning"))
    assert "cannot be seen without labels" in text


def test_an_offset_is_called_a_loss_and_changed_shares_are_called_that():
    offset = said(domain(1000), domain(1000, offset=3, seed=1))
    assert WORSE in offset and MOVED not in offset
    thinned = said(domain(1000), domain(1000, (0.2, 0.8), seed=1))
    assert f"{MOVED}, 'b' from 50% to about 8" in thinned.replace("about 7", "about 8")
    assert WORSE not in thinned and DISAGREE in thinned


def test_labels_that_contradict_the_estimate_are_said_to():
    old, new = domain(500), domain(500, seed=1)
    truth = np.where(np.arange(500) < 100, new[1], UNLABELLED)
    assert "contradict" not in said(old, new, truth)
    swapped = said(old, new, np.where(truth < 0, truth, 1 - truth))
    assert "contradict" in swapped and "cannot be seen" not in swapped


def test_a_classifier_that_guesses_or_never_errs_gets_a_warning():
    def warning(separation, seed=0):
        old, new = (domain(300, seed=n, separation=separation, has_head=True) for n in (seed, 99))
        return said(old, new, head="ab").partition("Does it")[0]

    assert sum("better than chance" in warning(0, seed) for seed in range(20)) >= 18
    assert "better than chance" in warning(-2)
    assert "If the model was trained on these texts" in warning(9)
    assert warning(2) == ""
