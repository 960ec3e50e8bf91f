import io

import numpy as np
import pandas as pd
import pytest
import transformers

import layershift
import tiny
from layershift import Encoder, InputError
from layershift.assessment.labels import LabelMismatchError, classes_of

OLD, LABELS = tiny.topics(120)
NEW, TRUTH = tiny.topics(80, seed=1, slang=6)


def score(assessment, estimator):
    rows = assessment.tables["estimates"].set_index(["estimator", "metric"])
    return rows.loc[(estimator, "accuracy")]


def test_the_predictions_are_the_heads_from_one_pass_over_each_text(classifier, monkeypatch):
    encoder, passes, pool = Encoder(classifier), [], Encoder.pool
    monkeypatch.setattr(
        Encoder, "pool", lambda s, ids, p: passes.append(len(ids)) or pool(s, ids, p)
    )
    found = layershift.assess(encoder, OLD, LABELS, {"slang": NEW}, new_labels={"slang": TRUTH})
    expected = [r["label"] for r in transformers.pipeline("text-classification", classifier)(NEW)]
    predictions = found.tables["predictions"]
    assert passes == [120, 80]
    assert list(predictions["predicted"]) == expected and list(predictions["text"]) == NEW
    right = np.mean(np.char.lower(expected) == TRUTH)
    assert score(found, "measured")["value"] == pytest.approx(right)
    default = score(found, "default")
    assert 0 <= default["low"] < default["value"] <= default["high"] <= 1
    assert "by the labels of all 80 new texts" in repr(found)


def test_without_a_head_a_probe_stands_in_and_labels_keep_their_type(model_folder):
    labels = pd.Series([7, -1] * 60, index=range(120, 0, -1))
    found = layershift.assess(model_folder("bert"), pd.Series(OLD), labels, {2024: np.array(NEW)})
    assert set(found.tables["predictions"]["corrected"]) == {7, -1}
    assert "a probe on layer" in repr(found)


def test_texts_to_label_come_back_through_a_csv_file_in_any_order(model_folder):
    first = layershift.assess(model_folder("bert"), OLD, [0, 1] * 60, {"a": NEW, "b": NEW[:30]})
    sheet = first.to_label(40)
    assert sheet["domain"].value_counts().to_dict() == {"a": 40, "b": 30}
    assert list(sheet["row"][:10]) == list(first.to_label(10)["row"][:10]) != list(range(10))
    sheet.loc[:24, "label"] = sheet["row"] % 2
    second = first.with_labels(pd.read_csv(io.StringIO(sheet[::-1].to_csv())))
    assert list(second.tables["assessed"]["labels"]) == [25, 0]
    assert list(second.to_label(15).query("domain == 'a'")["row"]) == list(sheet["row"][25:40])
    grown = layershift.assess(model_folder("bert"), OLD, [0, 1] * 60, {"a": OLD[:1] + NEW})
    labels = grown.with_labels(sheet).tables["predictions"].dropna(subset="label")
    assert dict(zip(labels["text"], labels["label"], strict=True)).items() == {
        *zip(sheet["text"][:25], sheet["label"], strict=False)
    }
    with pytest.raises(InputError, match="Keep one of them"):
        second.with_labels(sheet.assign(label=1))
    assert "measured" not in set(first.tables["estimates"]["estimator"])


def test_labels_of_other_names_get_the_map_that_fits_the_model(classifier):
    renamed = [{"plants": 1, "health": 0}[label] for label in LABELS]
    with pytest.raises(InputError, match="0: 'HEALTH', 1: 'PLANTS'"):
        layershift.assess(classifier, OLD, renamed, {"new": NEW})
    with pytest.raises(InputError, match="'other': None"):
        layershift.assess(classifier, OLD, ["other"] * 10 + LABELS[10:], {"new": NEW})


def test_labels_that_count_from_one_are_not_matched_by_number():
    logits = np.eye(2)[[0, 1] * 10]
    with pytest.raises(LabelMismatchError) as raised:
        classes_of(["1", "2"] * 10, ["LABEL_0", "LABEL_1"], logits)
    assert raised.value.mapping == {"1": "LABEL_0", "2": "LABEL_1"}


def test_spellings_of_one_label_are_one_class_and_unnamed_classes_take_numbers(tmp_path):
    model = tiny.build_classifier("bert", tmp_path, names=["LABEL_0", "LABEL_1"])
    found = layershift.assess(model, OLD, [0, 1, " 0", 1.0] * 30, {"new": NEW})
    assert list(found.tables["class_shares"]["labelled"]) == [0.5, 0.5]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"labels": ["a"] * 120}, "only one class"),
        ({"texts": OLD[:6], "labels": LABELS[:6]}, "too few labelled texts: 6"),
        ({"labels": ["a"] * 118 + ["b"] * 2}, "2 of 'b'"),
        ({"texts": OLD[:1] * 120}, "copies of one text"),
        ({"labels": OLD}, "120 different labels"),
        ({"labels": LABELS[1:]}, "120 texts and 119 labels"),
        ({"labels": [*LABELS[1:], float("nan")]}, r"labels\[119\] is empty"),
        ({"labels": [["a", "b"]] * 120}, "several labels"),
        ({"new": {"may": []}}, "'may' is empty"),
        ({"new": {"may": NEW[:3]}}, "too few texts: 3"),
        ({"new": NEW}, "Name the new texts"),
        ({"new_labels": {"mai": TRUTH}}, "Did you mean 'may'"),
        ({"new_labels": {"may": TRUTH[1:]}}, "80 texts and 79 labels"),
    ],
)
def test_bad_input_is_refused_before_a_model_is_loaded(changes, message):
    with pytest.raises(InputError, match=message):
        layershift.assess("none", **{"texts": OLD, "labels": LABELS, "new": {"may": NEW}} | changes)


def test_the_report_and_the_verdicts_are_there_with_the_checks_of_the_texts(classifier, tmp_path):
    code = [f"<img src=x> rows[{n}] = read(path_{n});" for n in range(30)]
    found = layershift.assess(
        classifier, OLD, LABELS, {"code": code, "same": tiny.topics(90, 3)[0]}
    )
    assert set(found.verdicts) == {"code", "same"}
    [warning] = (each for each in found.findings if "not prose" in each.question)
    assert "“code”" in warning.answer and "“same”" not in warning.answer
    page = found.with_labels({"code": LABELS[:30]}).save(tmp_path / "report.html").read_text()
    assert "The likeliest errors in code" in page and "not prose" in page
    assert "&lt;img src=x" in page and "<img src=x" not in page


def test_a_probe_is_tested_on_groups_that_it_has_not_seen(model_folder):
    """Each author has a word of their own and one label, which the texts' topics do not tell."""
    words = tiny.WORDS[-12:]
    texts = [f"{word} {word} {word} {other}" for word in words for other in tiny.WORDS[-22:-12]]
    authors = np.repeat(range(len(words)), 10)
    scores = [
        score(
            layershift.assess(model_folder("bert"), texts, authors // 6, {"a": NEW}, **own),
            "no_change",
        )
        for own in ({}, {"groups": authors})
    ]
    assert scores[0]["value"] > 0.9 and scores[1]["value"] < 0.75
    with pytest.raises(InputError, match="120 texts and 3 groups"):
        layershift.assess("none", texts, authors % 2, {"a": NEW}, groups=[1, 2, 3])
