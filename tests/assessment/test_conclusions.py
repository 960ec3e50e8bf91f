"""What an assessment finds and says, on vectors where the truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from layershift import InputError
from layershift.assessment.answers import further_classes
from layershift.assessment.assessor import Assessor
from layershift.assessment.domain_results import Options
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.new_labels import Label
from layershift.report.assessment.findings import assessment_findings
from simulated import NAMES, assessed, domain, named, score, tables_of
from simulated import said as words_of

MOVED, WORSE, DISAGREE = "shares seem to have moved", "probably does worse", "estimators disagree"


def said(*arguments):
    return words_of(tables_of(*arguments))


@pytest.mark.parametrize("has_head", [False, True])
@pytest.mark.parametrize(
    ("shares", "offset"),
    [((0.5, 0.5), 0), ((0.5, 0.5), 2.5), ((0.8, 0.2), 0), ((0.2, 0.8), 2), ((0.6, 0.3, 0.1), 0)],
)
def test_the_estimate_the_shares_and_the_correction_follow_the_truth(shares, offset, has_head):
    even = [1 / len(shares)] * len(shares)
    new, truth = domain(1500, shares, offset, seed=1, has_head=has_head)
    result = Assessor(*domain(1500, even, has_head=has_head)).assess(new)
    is_right = result.new.predicted == truth
    error = abs(result.estimates["default"]["accuracy"] - is_right.mean())
    assert error < (0.1 if offset and shares != (0.5, 0.5) else 0.05)  # both at once are hardest
    estimated = result.shares
    assert estimated == pytest.approx(shares, abs=0.12 if offset else 0.03)
    assert roc_auc_score(~is_right, result.error_probability) > 0.8
    gain = np.mean(result.corrected() == truth) - is_right.mean()
    assert gain > (0.1 if offset else -0.01)


def test_the_probe_is_of_the_best_layer_and_is_scored_on_texts_that_it_did_not_see():
    assert Assessor(*domain(300)).probe_layer == 1
    (noise, labels), rows = domain(60, separation=0), np.tile(np.arange(60), 2)
    assessors = (Assessor(replace(noise.take(rows), groups=g), labels[rows]) for g in (rows, None))
    accuracies = [assessor.scores["accuracy"].value for assessor in assessors]
    assert accuracies[0] < 0.65 < accuracies[1] + 0.05


def test_labels_rescue_the_correction_where_their_meaning_has_changed():
    new, truth = domain(600, seed=1)
    truth = (new.features[1, :, 5] > 0).astype(int)
    without, taught = (
        tables_of(domain(600), (new,), labels)["predictions"]["corrected"] == NAMES[truth]
        for labels in (None, np.where(np.arange(600) < 150, truth, UNLABELLED))
    )
    assert taught[:150].all() and without.mean() < 0.6 < taught[150:].mean() - 0.1


def test_a_class_of_the_head_that_no_labelled_text_has_is_left_to_the_head():
    old = domain(600, (0.5, 0.5, 0), separation=4, has_head=True)
    new = domain(600, [1 / 3] * 3, seed=1, separation=4, has_head=True)
    tables = tables_of(old, new)
    assert np.mean(tables["predictions"]["corrected"] == NAMES[new[1]]) > 0.97
    assert tables["estimates"]["value"][0] > 0.95
    assert "predicts “c”, of which there is no labelled text" in said(old, new)


def test_new_labels_change_no_estimate_and_without_use_labels_no_correction():
    new = domain(300, offset=2, seed=1)
    both = assessed(domain(300), {"new": new[0]})
    labels = {"new": named(new[1])}
    without, measuring, using = (
        both.tables({}),
        both.tables(labels, Options(use_labels=False)),
        both.tables(labels),
    )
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
        assessed(old, {"new": new[0]}).tables({"new": named(new[1], "01")})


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
    assert not any(phrase in text for phrase in (MOVED, WORSE, DISAGREE, "Warning", "fit no class"))
    assert "cannot be seen without labels" in text


def test_an_offset_is_called_a_loss_and_changed_shares_are_called_that():
    offset = said(domain(1000), domain(1000, offset=3, seed=1))
    assert WORSE in offset and MOVED not in offset
    thinned = said(domain(1000), domain(1000, (0.2, 0.8), seed=1))
    assert f"{MOVED}, “b” from 50% to about 8" in thinned.replace("about 7", "about 8")
    assert WORSE not in thinned


def test_labels_that_contradict_the_estimate_are_said_to():
    old, new = domain(500), domain(500, seed=1)
    truth = np.where(np.arange(500) < 100, new[1], UNLABELLED)
    assert "contradict" not in (text := said(old, new, truth)) and "no clear loss" in text
    swapped = said(old, new, np.where(truth < 0, truth, 1 - truth))
    assert "contradict" in swapped and "cannot be seen" not in swapped


def test_a_classifier_that_guesses_or_never_errs_gets_a_warning():
    def warning(separation, seed=0):
        old, new = (domain(300, seed=n, separation=separation, has_head=True) for n in (seed, 99))
        return said(old, new).partition("Does the classifier")[0]

    assert sum("better than chance" in warning(0, seed) for seed in range(20)) >= 18
    assert "better than chance" in warning(-2)
    assert "If the model was trained on these texts" in warning(9)
    assert warning(2) == ""


def test_the_correction_is_said_to_help_or_harm_as_it_does_and_many_domains_are_counted():
    old, moved = (domain(600, offset=4 * n, seed=n, separation=3, has_head=True) for n in (0, 1))
    assert "raises the macro F1" in said(old, moved, moved[1])
    as_predicted = moved[0].scores.argmax(axis=1)
    assert "lowers the macro F1 from 100% to" in said(old, moved, as_predicted)

    truths = {"x": moved[1], "y": moved[1], "z": as_predicted}
    results = assessed(old, dict.fromkeys(truths, moved[0]))
    tables = results.tables({name: named(truth) for name, truth in truths.items()})
    *_, correction = assessment_findings(tables, "it", "")
    assert correction.question.endswith("the predictions of the classifier “it”?")
    assert "more in 2 of 3 labelled domains, and loses that much in 1" in correction.answer


@pytest.mark.parametrize(("classes", "separation"), [(2, 2), (30, 3), (150, 5)])
def test_without_a_shift_there_is_no_alarm_and_no_harm_at_any_number_of_classes(
    classes, separation
):
    shares, alarms = [1 / classes] * classes, 0
    for seed in range(4 if classes < 100 else 1):
        old, new = (domain(1200, shares, seed=n, separation=separation) for n in (seed, seed + 9))
        tables = tables_of(old, new)
        right = tables["predictions"][["predicted", "corrected"]].eq(NAMES[new[1]], axis=0).mean()
        assert right["corrected"] > right["predicted"] - 0.01
        assert score(tables, "default")["value"] == pytest.approx(right["predicted"], abs=0.06)
        alarms += any(phrase in words_of(tables) for phrase in (WORSE, MOVED, "fit no class"))
    assert alarms == 0


@pytest.mark.parametrize("labels", [0, 100])
def test_texts_of_one_class_that_are_all_predicted_right_are_left_alone(labels):
    new, truth = domain(400, (0, 1), seed=1, separation=3, has_head=True)
    new = new.take(np.flatnonzero(new.predicted == truth)[:200])
    known = np.where(np.arange(200) < labels, 1, UNLABELLED)
    tables = tables_of(domain(800, separation=3, has_head=True), (new,), known)
    assert tables["assessed"]["changed"].item() == 0
    assert (
        min(score(tables, "default", metric)["value"] for metric in ("accuracy", "macro_f1")) > 0.95
    )
    assert "does worse:" not in words_of(tables).replace("whether it does worse", "")


@pytest.mark.parametrize("shares", [(1, 0), (0.5, 0.5, 0)])
@pytest.mark.parametrize("labels", [30, 300])
def test_a_perfect_classifier_stays_perfect_when_a_class_is_absent(shares, labels):
    old = domain(300, [1 / len(shares)] * len(shares), separation=9, has_head=True)
    new = domain(300, shares, seed=1, separation=9, has_head=True)
    tables = tables_of(old, new, np.where(np.arange(300) < labels, new[1], UNLABELLED))
    assert score(tables, "measured", "macro_f1")["value"] == pytest.approx(1, abs=1e-3)
    assert score(tables, "default", "macro_f1")["value"] == pytest.approx(1, abs=0.01)
    assert "There is no clear loss" in words_of(tables)


def test_one_labelled_text_of_a_class_gives_the_estimate_of_none():
    old, labels = domain(180, [1 / 3] * 3, has_head=True)
    new = domain(600, [1 / 3] * 3, seed=1, has_head=True)
    without = np.flatnonzero(labels < 2)
    tables = [
        tables_of((old.take(rows), labels[rows]), new)
        for rows in (without, np.r_[without, labels.argmax()])
    ]
    none, one = (score(each, "default")["value"] for each in tables)
    assert one == pytest.approx(none, abs=0.02)
    assert one == pytest.approx(np.mean(new[0].predicted == new[1]), abs=0.08)
    assert all("neither checked nor corrected" in words_of(each) for each in tables)


@pytest.mark.parametrize("has_head", [False, True])
def test_texts_of_no_class_are_ranked_counted_and_taken_for_errors(has_head):
    old = domain(600, [0.1] * 10, separation=9, has_head=has_head)
    new, truth = domain(600, [0.07] * 10 + [0.3], seed=1, separation=9, has_head=has_head)
    new = replace(new, scores=new.scores[:, :10] if has_head else None)
    tables = tables_of(old, (new,))
    assert roc_auc_score(truth == 10, tables["predictions"]["out_of_scope"]) > 0.99
    # These texts are only as far away as the classes are apart, and so each counts half.
    assert tables["assessed"]["out_of_scope"].item() == pytest.approx(0.15, abs=0.05)
    assert score(tables, "default")["low"] < 0.7 < score(tables, "default")["value"] < 0.9
    assert "may fit no class" in words_of(tables) and MOVED not in words_of(tables)


def test_where_the_classes_overlap_remote_texts_are_not_said_to_fit_none():
    tables = tables_of(domain(600), domain(600, offset=-4, seed=1))
    assert np.isnan(tables["assessed"]["out_of_scope"].item())
    assert "distance does not tell" in words_of(tables) and "may fit no" not in words_of(tables)


def test_texts_that_are_all_put_into_a_rare_class_are_left_to_the_head():
    old = domain(202, (0.495, 0.495, 0.01), separation=9, has_head=True)
    tables = tables_of(old, domain(50, (0, 0, 1), seed=1, separation=9, has_head=True))
    assert (
        set(tables["predictions"]["corrected"]) == {"c"} and score(tables, "default")["value"] > 0.9
    )


def test_no_sign_of_a_loss_is_said_only_where_the_range_rules_out_a_loss():
    old = domain(2000, separation=3)
    assert "no sign of a loss" in said(old, domain(2000, seed=1, separation=3))
    assert "unclear whether" in said(old, domain(20, seed=1, separation=3))
