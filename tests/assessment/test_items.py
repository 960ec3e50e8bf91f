"""Taggers and multi-label heads, on simulated predictions whose truth is known."""

import json

import numpy as np
import pytest
from seqeval import metrics as seqeval
from sklearn.metrics import precision_recall_fscore_support

from layershift import InputError
from layershift.assessment.domain_results import Options
from layershift.assessment.labels import LabelMismatchError
from layershift.assessment.predictions import Predictions
from layershift.assessment.ranking import rankings
from simulated import said, score
from tagging import TAGS, assessed, given, simulated

OLD, SAME, BLIND = simulated(300), simulated(400, 1), simulated(400, 2, blind=0.6)
SCORES = {"f1": seqeval.f1_score, "precision": seqeval.precision_score}
SCORES["recall"] = seqeval.recall_score
CLASSES = ["a, b", "none", "c"]


def without(tags, kind):
    return [["O" if tag.endswith(kind) else tag for tag in own] for own in tags]


def multi_label(count, seed=0, shares=(0.5, 0.3, 0.1), lowered=0):
    rng = np.random.default_rng(seed)
    true = rng.random((count, len(shares))) < shares
    scores = 4 * true - 2 + rng.normal(size=true.shape) - lowered
    features = np.pad(3.0 * true, [(0, 0), (0, 9)]) + rng.normal(size=(3, count, 12))
    features[..., -4:] += lowered
    cells = [json.dumps([CLASSES[n] for n in np.flatnonzero(row)]) for row in true]
    return Predictions(features, scores), [f"{seed} {n}" for n in range(count)], cells, true


@pytest.mark.parametrize("new", [SAME, BLIND])
def test_measured_scores_are_seqevals_in_all_and_by_type(new):
    tables = assessed(OLD, new).tables(given(new[2]))
    for metric, expected in SCORES.items():
        assert score(tables, "measured", metric)["value"] == pytest.approx(expected(*new[2:]))
        assert score(tables, "no_change", metric)["value"] == pytest.approx(expected(*OLD[2:]))
    by_type = seqeval.classification_report(*new[2:], output_dict=True)
    assert len(tables["classes"]) == 9
    for row in tables["classes"].itertuples():
        assert row.value == pytest.approx(by_type[row.label][row.metric.replace("f1", "f1-score")])


def test_the_interval_is_that_of_resampling_sentences():
    tables = assessed(OLD, BLIND).tables(given(BLIND[2]))
    rng, entities = np.random.default_rng(0), seqeval.sequence_labeling.get_entities
    sets = [(set(entities(a)), set(entities(b))) for a, b in zip(*BLIND[2:], strict=True)]
    right, true = np.array([(len(a & b), len(a)) for a, b in sets]).T
    draws = rng.integers(400, size=(4000, 400))
    ends = np.quantile(right[draws].sum(axis=1) / true[draws].sum(axis=1), [0.025, 0.975])
    assert list(score(tables, "measured", "recall")[["low", "high"]]) == pytest.approx(
        ends, abs=0.005
    )


def test_a_few_labels_give_intervals_that_hold_the_true_f1():
    results, true, rng = (
        assessed(OLD, BLIND),
        seqeval.f1_score(*BLIND[2:]),
        np.random.default_rng(0),
    )
    draws = (given(BLIND[2], set(rng.choice(400, 60, replace=False))) for _ in range(40))
    found = [results.with_labels(each)["new"].measured(None)["measured"]["f1"] for each in draws]
    assert np.mean([low <= true <= high for _, low, high in found]) >= 0.9
    assert np.mean([each.value for each in found]) == pytest.approx(true, abs=0.025)


@pytest.mark.parametrize(
    ("new", "verdict"), [(SAME, "no sign of|unclear"), (BLIND, "probably does")]
)
def test_the_estimate_sees_entities_that_the_tagger_is_sure_are_none(new, verdict):
    tables = assessed(OLD, new).tables({})
    for metric, expected in SCORES.items():
        assert score(tables, "default", metric)["value"] == pytest.approx(
            expected(*new[2:]), abs=0.08
        )
    assert any(words in said(tables) for words in verdict.split("|"))
    assert "correct the predictions" not in said(tables) and "its F1 is about" in said(tables)


def test_the_listed_entities_are_those_that_are_wrong_or_missed():
    rows = assessed(OLD, BLIND).tables(given(BLIND[2]))["entities"]
    assert all(BLIND[1][r.row][r.start : r.end] == r.text for r in rows.itertuples())
    for column in ("predicted", "missed"):
        own = rows[rows[column] != ""].sort_values("error_probability")["is_wrong"]
        assert own[-10:].mean() >= 0.7
    right = (~rows["is_wrong"][rows["predicted"] != ""].astype(bool)).mean()
    assert right == pytest.approx(seqeval.precision_score(*BLIND[2:]))


@pytest.mark.parametrize("side", ["labelled", "new"])
def test_a_type_that_a_corpus_does_not_annotate_is_left_out(side):
    old = (*OLD[:2], without(OLD[2], "MISC")) if side == "labelled" else OLD
    tables = assessed(old, SAME).tables(
        given(SAME[2] if side == "labelled" else without(SAME[2], "MISC"))
    )
    for estimator, texts in (("no_change", OLD), ("measured", SAME)):
        expected = seqeval.f1_score(*(without(tags, "MISC") for tags in texts[2:]))
        assert score(tables, estimator, "f1")["value"] == pytest.approx(expected)
    assert "leave out “MISC”" in said(tables) and "MISC" not in set(tables["classes"]["label"])
    assert "leave out" not in said(assessed(OLD, SAME).tables(given(SAME[2])))


def test_types_under_other_names_are_refused_with_the_map_that_fits():
    names = {"PER": "person", "LOC": "geo-loc", "MISC": "MISC"}
    tags = [[tag[:2] + names.get(tag[2:], "") for tag in own] for own in OLD[2]]
    with pytest.raises(LabelMismatchError) as error:
        assessed((*OLD[:2], tags), SAME)
    assert error.value.mapping == {"person": "PER", "geo-loc": "LOC"}
    with pytest.raises(InputError, match='"geo-loc": "LOC", "person": "PER"'):
        assessed(OLD, SAME).tables(
            given([[t[:2] + names.get(t[2:], "") for t in own] for own in SAME[2]])
        )


@pytest.mark.parametrize(
    "head", [["O", "PER", "PER", "LOC", "LOC", "MISC", "MISC"], [*TAGS[:5], "S-MISC", "E-MISC"]]
)
def test_other_schemes_of_tags_are_read_as_seqeval_reads_them(head):
    new = simulated(400, 1, head=[tag if "-" in tag or tag == "O" else f"I-{tag}" for tag in head])
    tables = assessed(OLD, new, head=head).tables(given(new[2]))
    true = seqeval.f1_score(*new[2:])
    assert score(tables, "measured", "f1")["value"] == pytest.approx(true)
    assert score(tables, "default", "f1")["value"] == pytest.approx(true, abs=0.08)


def test_texts_without_any_entity_give_no_claim():
    blind = simulated(60, 3, blind=1)
    tables = assessed(OLD, blind).tables(given(["none"] * 60), Options(target_accuracy=0.9))
    assert list(score(tables, "measured", "f1")[["low", "high"]]) == [0, 1]
    assert "no clear loss" in said(tables)
    with pytest.raises(InputError, match="only 0 labels or entities"):
        assessed((*OLD[:2], ["none"] * 300), SAME)


@pytest.mark.parametrize(("task", "is_advised"), [("entities", True), ("word_tags", False)])
def test_none_is_advised_only_where_it_is_an_answer(task, is_advised):
    results = assessed(OLD, BLIND, task)
    doubtful = results.tables({})["predictions"].nlargest(100, "error_probability")["row"]
    findings = said(results.tables(given(BLIND[2], set(doubtful))))
    assert "not a random sample" in findings and ("write none" in findings) == is_advised


def test_the_words_of_some_texts_are_taken_in_any_order_and_again():
    words = SAME[0].words
    taken = words.take(np.array([7, 2, 7]))
    for number, text in enumerate([7, 2, 7]):
        own, original = taken.places[:, 0] == number, words.places[:, 0] == text
        assert np.array_equal(taken.logits[own], words.logits[original])
        assert np.array_equal(taken.places[own, 1:], words.places[original, 1:])


def test_word_tags_are_scored_by_word_without_those_that_have_no_tag():
    tags = [["_" if tag == "B-MISC" else tag for tag in own] for own in BLIND[2]]
    tables = assessed(OLD, BLIND, "word_tags").tables(given(tags))
    pairs = [pair for own in zip(tags, BLIND[3], strict=True) for pair in zip(*own, strict=True)]
    expected = np.mean([true == predicted for true, predicted in pairs if true != "_"])
    assert score(tables, "measured")["value"] == pytest.approx(expected)
    assert "It does worse" in said(tables) and "of these words" in said(tables)


@pytest.mark.parametrize("lowered", [0, 2])
def test_a_multi_label_head_gets_micro_scores_and_sees_a_loss_of_recall(lowered):
    new = multi_label(400, 1, lowered=lowered)
    tables = assessed(multi_label(300), new, "multi_label", CLASSES).tables(given(new[2]))
    expected = precision_recall_fscore_support(new[3], new[0].scores > 0, average="micro")
    for metric, value in zip(("precision", "recall", "f1"), expected, strict=False):
        assert score(tables, "measured", metric)["value"] == pytest.approx(value)
        assert score(tables, "default", metric)["value"] == pytest.approx(value, abs=0.1)
    assert ("It does worse" in said(tables)) == bool(lowered)


def test_a_row_of_0s_and_1s_goes_by_the_order_of_the_heads_outputs():
    old, new = multi_label(300), multi_label(100, 1)
    rows = [list(map(str, side[3].astype(int).tolist())) for side in (old, new)]
    named = assessed(old, new, "multi_label", CLASSES).tables(given(new[2]))
    marked = assessed((*old[:2], rows[0]), new, "multi_label", CLASSES).tables(given(rows[1]))
    assert marked["estimates"].equals(named["estimates"])


def test_a_label_that_the_head_lacks_is_missed_and_a_misspelt_one_is_refused():
    new = multi_label(100, 1)
    results = assessed(multi_label(300), new, "multi_label", CLASSES)
    plain, further = (results.tables(given([cell, *new[2][1:]])) for cell in ("c", "c; refunds"))
    assert (
        score(further, "measured", "recall")["value"] < score(plain, "measured", "recall")["value"]
    )
    assert "include “refunds”" in said(further) and "lacks a class" not in said(plain)
    with pytest.raises(InputError, match="'nonee' is none of the classifier's classes"):
        results.tables(given(["nonee", *new[2][1:]]))


@pytest.mark.parametrize("rows", [(), None])
def test_taggers_are_ranked_by_their_f1(rows):
    sides, opinions = {"blind": simulated(400, 1, blind=0.6), "sharp": SAME}, {}
    for name, new in sides.items():
        results = assessed(OLD, new)
        opinions[name] = results.opinions(results.with_labels(given(SAME[2], rows)))
    best, other = rankings(opinions, ["new"], "entities")
    true = seqeval.f1_score(*sides["blind"][2:]) - seqeval.f1_score(*SAME[2:])
    assert best["assessment"] == "sharp" and other["low"] < true < other["high"]
    assert other["difference"] == pytest.approx(true, abs=1e-6 if rows is None else 0.08)
