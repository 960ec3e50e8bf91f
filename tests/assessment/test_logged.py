"""Logged predictions, and the ranking of several classifiers."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import layershift
import tiny
from layershift.assessment.domain_results import Options
from layershift.assessment.inputs import Labelled, New
from layershift.assessment.logs.log import Log
from layershift.assessment.logs.reader import LogReader
from layershift.assessment.predictions import Predictions
from layershift.assessment.ranking import rankings
from layershift.assessment.results import AssessedDomains
from layershift.errors import InputError
from layershift.report.assessment.ranking import _sentences
from layershift.verdicts.ranking import RankingVerdict
from simulated import NAMES, domain, named, said, score, texts_of

SHARES = [1 / 3] * 3


def log_of(side, form, noise=0, seed=0):
    """What a service logs that is the simulated head, with more noise."""
    scores = side.scores + noise * np.random.default_rng(seed).normal(size=side.scores.shape)
    answers, places = list(NAMES[scores.argmax(axis=1)]), texts_of("row", len(scores))
    probabilities = softmax(scores, axis=1)
    cells = {
        "labels": (),
        "scores": [f"{100 * p:.3f}%".replace(".", ",") for p in probabilities.max(axis=1)],
        "probabilities": [
            str(dict(zip("abc", row.tolist(), strict=True))) for row in probabilities
        ],
    }
    return Log.of(answers, places, cells[form])


def assessed(old, labels, new, old_log, new_log, name="it"):
    texts, labels = texts_of("old", len(labels)), list(NAMES[labels])
    labelled = Labelled(Predictions(old.features), labels, texts, texts, old_log)
    own = New(Predictions(new.features), texts_of("new", len(new.scores)), {}, 0, new_log)
    reader = LogReader(old_log, labels, [new_log])
    return AssessedDomains(name, labelled, [("new", own)], log_reader=reader)


@pytest.mark.parametrize("form", ["labels", "scores", "probabilities"])
@pytest.mark.parametrize("noise", [0, 6])
def test_a_service_that_gets_worse_on_the_same_texts_is_found_out(form, noise):
    (old, labels), (new, truth) = (
        domain(900, SHARES, seed=n, has_head=True, separation=3) for n in (0, 1)
    )
    logs = log_of(old, form, 1), log_of(new, form, 1 + noise, 1)
    tables = assessed(old, labels, new, *logs).tables({})
    assert list(tables["predictions"]["predicted"]) == logs[1].answers
    assert ("probably does worse" in said(tables)) == bool(noise)
    accuracy = np.mean(logs[1].answers == NAMES[truth])
    gap, no_change = (abs(score(tables, n)["value"] - accuracy) for n in ("default", "no_change"))
    assert gap < max(0.03, 0.8 * no_change)
    assert ("atc" in set(tables["estimates"]["estimator"])) == (form != "labels")
    assert "nan" not in said(tables) and "probe" not in said(tables)


@pytest.mark.parametrize("form", ["labels", "scores", "probabilities"])
def test_answers_that_match_no_class_are_listed_count_as_errors_and_are_corrected(form):
    (old, labels), (new, truth) = (
        domain(300, SHARES, seed=n, has_head=True, separation=6) for n in (0, 1)
    )
    log = log_of(new, form)
    answers = ["I cannot help."] * 45 + [""] * 15 + [f" {a.upper()}." for a in log.answers[60:]]
    results = assessed(old, labels, new, log_of(old, form), log._replace(answers=answers))
    for given in ({}, {"new": named(truth)}):
        tables = results.tables(given)
        assert score(tables, "default")["value"] == pytest.approx(0.8, abs=0.02)
        assert np.mean(tables["predictions"]["corrected"] == NAMES[truth]) > 0.97
        assert tables["predictions"]["error_probability"][:60].min() > 0.95
    listed = tables["unmatched"][["answer", "texts", "source"]].to_numpy().tolist()
    assert listed == [["I cannot help.", 45, "row text 0"], ["", 15, "row text 45"]]
    assert "60 of the 300 new ones" in said(tables) and "too few labelled" not in said(tables)


def test_an_answer_matches_one_class_or_none():
    classes = ["C++", "C#", "-1", "1", "late_delivery", "Billing"]
    matches = {
        "c++.": "C++",
        "C": "(no class)",
        "-1.": "-1",
        "1.0": "1",
        "Late delivery\n": "late_delivery",
        '```json\n{"label": "billing"}\n```': "Billing",
        "Category: **billing**": "Billing",
        "['billing']": "Billing",
        '{"intent": "billing", "reason": "C#", "sure": true}': "Billing",
        '{"label": "other", "runner_up": "billing"}': "(no class)",
        "[{'label': 'billing', 'score': 0.9}]": "Billing",
        "<think>C# or not?</think>\n<label>billing</label>": "Billing",
        "Final answer: billing\n\nExplanation: no C#": "Billing",
        "- Billing (0.9)": "Billing",
        "__label__billing": "Billing",
        "billing\nC#": "(no class)",
        "not billing": "(no class)",
        "invoice": "Billing",
        "refund": "Refund",
    }
    log = Log(list(matches), [""] * len(matches))
    reader = LogReader(log, classes, [], ["Refund", "unused"], {"invoice": "billing"})
    found = reader.read(log, Predictions()).predicted
    assert [reader.classes[number] for number in found] == list(matches.values())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ((["x", "y"],), (["a"],), "line 1: 100% .* match none of their classes, 'a', 'b'"),
        ((["a", "b"], ["0.5", "high"]), (["a"],), "line 2: the score 'high' is no number"),
        ((["a", "b"], ["0.5", ""]), (["a"],), "has scores, and that at line 1 has no scores"),
        ((["a", "b"], ["0.5", "0.9"]), (["a"], ["70"]), "from 0 to 1, and that .* in percent"),
        ((["a", "b"], ["{'p_a': 1}"] * 2), (["a"], ["{'p_a': 1}"]), "Name each probability after"),
        ((["a", "b"], ["{'a': 1}", "{'a': -3}"]), (["a"],), "line 2: -3 under 'a' is no prob"),
    ],
)
def test_a_log_that_cannot_be_used_says_where(old, new, message):
    with pytest.raises(InputError, match=message):
        old, new = (Log.of(answers, ["line 1", "line 2"], *cells) for answers, *cells in (old, new))
        LogReader(old, ["a", "b"], [new])


def test_an_answer_is_right_where_a_label_names_its_class():
    (old, labels), (new, truth) = (domain(90, SHARES, seed=n, has_head=True) for n in (0, 1))
    given = {"new": named(np.r_[[3] * 30, truth[30:]], [*"abc", "refund"])}
    log = Log(["Refund."] * 30 + list(NAMES[truth[30:]]), [""] * 90)
    results = assessed(old, labels, new, log_of(old, "labels"), log)
    tables = results.with_classes_of(given, Options()).tables(given)
    assert score(tables, "measured")["value"] == 1 and tables["unmatched"].empty


def test_the_classes_that_a_row_leaves_out_share_the_rest():
    log = Log.of(["a", "b"], ["", ""], [{"a": 0.6}, {"b": 0.9}])
    found = LogReader(log, [*"abc"], []).read(log, Predictions()).probabilities
    np.testing.assert_allclose(found, [[0.6, 0.2, 0.2], [0.05, 0.9, 0.05]], atol=1e-4)


def test_the_finding_gives_the_lead_over_the_classifier_that_may_be_as_good():
    rows = pd.DataFrame(
        {"assessment": [*"abc"], "difference": [0, -0.06, -0.08], "basis": "measured"}
    )
    rows = rows.assign(
        low=[None, -0.1, -0.2], high=[None, -0.02, 0.04], labels=99, disagreement=[0, 0.1, 0.4]
    )
    assert " ".join(_sentences(RankingVerdict(rows), "accuracy")) == (
        "“a” and “c” cannot be told apart yet: by your 99 labels, “a” is 8.0 points of accuracy "
        "ahead of “c” (95% interval −4.0 to 20.0). Clearly worse: “b”."
    )


def ranked(old_noise, new_noise, count, seed=0):
    (old, labels), (new, truth) = (
        domain(600, SHARES, seed=seed + n, has_head=True) for n in (0, 1)
    )
    given, opinions = named(np.where(np.arange(600) < count, truth, -1)), {}
    for number, noises in enumerate(zip(old_noise, new_noise, strict=True)):
        logs = (log_of(s, "labels", n, 9 + number) for s, n in zip((old, new), noises, strict=True))
        results = assessed(old, labels, new, *logs)
        opinions["xyz"[number]] = results.opinions(results.with_labels({"new": given}))
    return pd.DataFrame(rankings(opinions, ["new"])).set_index("assessment")


@pytest.mark.parametrize("labels", [0, 300])
def test_the_ranking_follows_the_new_texts_and_does_not_tell_equals_apart(labels):
    table = ranked((0, 3, 3), (12, 3, 3), labels)
    assert table["before"].idxmax() == table.index[-1] == "x" and table.at["x", "high"] < 0
    assert table["low"].iloc[1] < 0 < table["high"].iloc[1] and list(table["rank"]) == [1, 2, 3]
    assert set(table["basis"]) == {"measured" if labels else "estimated"}


def test_python_ranks_logs_and_models_and_gives_each_alone(model_folder, classifier, tmp_path):
    (old, labels), (new, truth) = tiny.topics(60), tiny.topics(40, seed=1)
    one_hot = [pd.get_dummies(side, dtype=float) for side in (labels, truth)]
    scored = [pd.DataFrame({"predicted": "Plants.", "score": range(n)}) for n in (60, 40)]
    logs = [{"right": right, "lazy": lazy} for right, lazy in zip(one_hot, scored, strict=True)]
    found = layershift.assess(
        model_folder("bert"),
        old,
        labels,
        {"may": new},
        predictions=logs[0],
        new_predictions={"may": logs[1]},
    ).with_labels({"may": truth})
    assert found.tables["ranking"][["assessment", "difference"]].to_numpy().tolist() == [
        ["right", 0],
        ["lazy", -0.5],
    ]
    assert "Use “right”: by your 40 labels, it is 50.0 points" in repr(found)
    assert (
        "“lazy” still work" not in repr(found)
        and "“lazy” still work" in found.save(tmp_path / "a.html").read_text()
    )
    assert found.tables["assessed"]["texts"].dtype == int
    assert found["lazy"].verdicts["may"].now["accuracy"].value == 0.5
    models = {"head": classifier, "same": classifier}
    found = layershift.assess(
        models, [(text, "it") for text in old], labels, {"may": [(text, "it") for text in new]}
    )
    assert "“head” and “same” agree on every text." in repr(found)
    with pytest.raises(InputError, match="Only one of 'may' and the labelled texts holds pairs"):
        layershift.assess(classifier, old, labels, {"may": [(text, "it") for text in new]})
