"""What the report says of adaptations and selections, from made-up tables."""

import pytest

import made_up
from layershift.config import Study
from layershift.report.adaptation import scores
from layershift.report.claims import judge_claims
from layershift.report.contents import sections
from layershift.report.evidence import Evidence
from layershift.report.findings import find
from layershift.report.page import render_page
from layershift.report.wording import Finding

SOURCE = {"files": ["a.csv"]}
OBJECTIVE = {"kind": "classify", "train": SOURCE, "test": [{"name": "new", **SOURCE}]}
PLAIN = {"name": "plain", "base": "m", "seeds": [0, 1], "objectives": [OBJECTIVE]}
STUDY = Study(
    study="s",
    models=[{"name": "m", "id": "m"}],
    selections=[{"name": "pick", "pool": SOURCE, "like": SOURCE, "scorer": "classifier"}],
    adaptations=[PLAIN, PLAIN | {"name": "other", "baseline": "plain"}],
)


def evidence(low, high, study=STUDY, **more):
    score = {"objective": "classify", "dataset": "new", "metric": "macro_f1"}
    rows = {
        "adaptation": [
            score | {"adaptation": name, "seed": seed, "stage": stage, "value": value}
            for name in ("plain", "other")
            for seed in (0, 1)
            for stage, value in (("before", 0.5), ("after", 0.7 + seed / 10))
        ],
        "differences": [
            score
            | {"adaptation": "other", "baseline": "plain", "low": low, "high": high}
            | {"value": (low + high) / 2}
        ],
        "training": [
            dict(adaptation=name, seed=0, objective="classify", step=n, batches=n, loss=2 - n)
            for name in ("plain", "other")
            for n in (0, 1)
        ],
        "selection_scores": [dict(selection="pick", low=0.0, high=1.0, pool=100, selected=10)],
        "selection_origins": [
            dict(selection="pick", file=file, pool=50, selected=count)
            for file, count in (("a.csv", 1), ("b.csv", 9))
        ],
    }
    text = {"text": "</script><b>x", "score": 1.0, "source": "a.csv:2"}
    summary = {"layer": None, "remarks": "", "best": [text], "worst": []}
    tables = made_up.tables({name: own + more.get(name, []) for name, own in rows.items()})
    return Evidence(study, tables, revisions={"m": "0" * 40}, selections={"pick": summary})


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.01, 0.03, "better than plain's 0.730, by +0.020 (+0.010 to +0.030)"),
        (-0.03, -0.01, "worse than plain's 0.770, by -0.020 (-0.030 to -0.010)"),
        (-0.01, 0.05, "not clearly apart from plain's 0.730, by +0.020 (-0.010 to +0.050)"),
    ],
)
def test_a_gain_is_claimed_only_where_its_interval_leaves_out_zero(low, high, verdict):
    *_, other = find(evidence(low, high))
    assert other.answer == f"The macro F1 of classify went from 0.500 to 0.750 on new, {verdict}."


def test_a_random_head_has_no_score_before_training():
    keys = dict(adaptation="other", seed=0, stage="before", objective="classify")
    own = evidence(0.01, 0.03, adaptation=[keys | dict(metric="new_head", value=1)])
    *_, plain, other = find(own)
    assert "0.500" in plain.answer and other.answer.startswith(
        "The macro F1 of classify is 0.750 on new, better"
    )
    assert list(scores(own, STUDY.adaptations[1]).rows["Before"]) == [""]


@pytest.mark.parametrize(("auroc", "is_threshold"), [(0.001, True), (-0.02, True), (0.04, False)])
def test_a_gain_that_auroc_does_not_share_is_called_a_moved_threshold(auroc, is_threshold):
    keys = dict(adaptation="other", objective="classify", dataset="new", metric="auroc")
    gap = keys | dict(value=auroc, low=auroc - 0.01, high=auroc + 0.01)
    own = evidence(
        0.04, 0.06, adaptation=[keys | dict(seed=0, stage="after", value=0.9)], differences=[gap]
    )
    assert ("mostly a moved decision threshold" in find(own)[-1].answer) == is_threshold


def test_with_unequal_seeds_the_scores_are_of_those_that_the_difference_is_of():
    plain, other = STUDY.adaptations
    study = STUDY.model_copy(
        update={"adaptations": [plain.model_copy(update={"seeds": [1]}), other]}
    )
    answer = find(evidence(0.01, 0.03, study))[-1].answer
    assert "to 0.800 on new, better than plain's 0.780, by +0.020" in answer
    assert "seeds that both have: 1." in answer and "With one seed" in answer


def test_a_selection_is_told_by_what_it_favours():
    assert "90% are from b.csv, against 50% of the pool" in find(evidence(0, 1))[0].answer


def test_a_study_that_only_trains_has_no_empty_sections_and_keeps_text_as_text():
    own = evidence(0.01, 0.03)
    contents = sections(own, judge_claims(own), [])
    assert [section.title for section in contents] == ["Selection", "Adaptation", "Data"]
    page = render_page(own, find(own), contents)
    assert "&lt;/script&gt;&lt;b&gt;x" in page and "<b>x" not in page


def test_a_key_in_a_finding_is_shown_as_code_and_the_text_around_it_stays_text():
    finding = Finding("Why?", "<i>a` Set `retweets: true` or `sample.size`.", "data")
    page = render_page(evidence(0.01, 0.03), [finding], [])
    assert "&lt;i&gt;a` Set <code>retweets: true</code> or <code>sample.size</code>." in page
