"""What the report says of adaptations and selections, from made-up tables."""

import pytest

import made_up
from layershift.config import Study
from layershift.report.adaptation.blocks import adaptation_blocks, score_listing
from layershift.report.contents import sections
from layershift.report.evidence import Evidence
from layershift.report.findings import find
from layershift.report.paper.claims import judge_claims
from layershift.report.render.page import render_page
from layershift.report.selection.blocks import recovery_panels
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
        (0.01, 0.03, "better on “new” (+2.0 points, 95% interval +1.0 to +3.0)"),
        (-0.03, -0.01, "worse on “new” (-2.0 points, 95% interval -3.0 to -1.0)"),
        (-0.01, 0.05, "not clearly different on “new” (+2.0 points, 95% interval -1.0 to +5.0)"),
    ],
)
def test_a_gain_is_claimed_only_where_its_interval_leaves_out_zero(low, high, verdict):
    *_, other = find(evidence(low, high))
    assert other.question == "What did the adaptation “other” change?"
    assert other.answer == (
        "The macro F1 went from 50.0% to 75.0% on “new”. "
        f"Against the baseline “plain”, it is {verdict}."
    )
    beside = {block.anchor: block.panels for block in adaptation_blocks(evidence(low, high))}
    assert beside[other.anchor][1].rows[["low", "high"]].to_numpy().tolist() == [[low, high]]
    assert len(beside["adaptation-plain"]) == 1


def test_a_random_head_has_no_score_before_training():
    keys = dict(adaptation="other", seed=0, stage="before", objective="classify")
    own = evidence(0.01, 0.03, adaptation=[keys | dict(metric="new_head", value=1)])
    *_, plain, other = find(own)
    assert "50.0%" in plain.answer and other.answer.startswith("The macro F1 is 75.0% on “new”.")
    assert "no score from before" in other.answer + other.detail
    assert "no score from before" not in plain.answer + plain.detail
    assert list(score_listing(own, STUDY.adaptations[1]).rows["Before"]) == [""]


@pytest.mark.parametrize(
    ("auroc", "gain", "ranks_alike"),
    [
        (0.8, 0.001, True),
        (0.8, -0.002, True),
        (0.8, 0.04, False),
        (0.8, -0.02, False),  # it ranks worse
        (0.94, 0.009, False),  # which is an eighth of what there was to gain
        (0.99, 0.0, False),  # there was nothing to gain
    ],
)
def test_a_gain_stays_a_gain_and_auroc_is_named_only_if_it_could_have_followed(
    auroc, gain, ranks_alike
):
    keys = dict(adaptation="other", objective="classify", dataset="new", metric="auroc")
    gap = keys | dict(value=gain, low=gain - 0.01, high=gain + 0.01)
    own = evidence(
        0.04, 0.06, adaptation=[keys | dict(seed=0, stage="after", value=auroc)], differences=[gap]
    )
    finding = find(own)[-1]
    assert "it is better on “new” (+5.0 points" in finding.answer and "AUROC" not in finding.answer
    assert ("labels the texts better and ranks them alike" in finding.detail) == ranks_alike


def test_with_unequal_seeds_the_scores_are_of_those_that_the_difference_is_of():
    plain, other = STUDY.adaptations
    study = STUDY.model_copy(
        update={"adaptations": [plain.model_copy(update={"seeds": [1]}), other]}
    )
    finding = find(evidence(0.01, 0.03, study))[-1]
    assert "to 80.0% on “new”" in finding.answer and "(+2.0 points" in finding.answer
    assert "seeds that both have: 1." in finding.detail and "only one seed" in finding.detail


def test_a_selection_is_told_by_what_it_favours():
    assert "90% are from “b.csv”, against 50% of the pool" in find(evidence(0, 1))[0].answer


def test_a_study_that_only_trains_has_no_empty_sections_and_keeps_text_as_text():
    own = evidence(0.01, 0.03)
    contents = sections(own, judge_claims(own), [])
    assert [section.title for section in contents[1:]] == ["What can you do?", "About this study"]
    page = render_page(own, find(own), contents)
    assert "&lt;/script&gt;&lt;b&gt;x" in page and "<b>x" not in page


def test_a_key_in_a_finding_is_shown_as_code_and_the_text_around_it_stays_text():
    finding = Finding("Why?", "<i>a` Set `retweets: true` or `sample.size`.", "data")
    own = evidence(0.01, 0.03)
    page = render_page(own, [finding], sections(own, judge_claims(own), []))
    assert "&lt;i&gt;a` Set <code>retweets: true</code> or <code>sample.size</code>." in page


@pytest.mark.parametrize(
    ("on_vectors", "expected"),
    [
        (
            0.9,
            "embedding cosine scorer at layer 4 of the model “m” (mean): its mean precision is 90%",
        ),
        (0.6, "TF-IDF classifier scorer: its mean precision is 70%, and chance gives 50%."),
    ],
)
def test_the_best_scorer_is_named_beside_a_chart_of_its_precision(on_vectors, expected):
    domains = [{"name": name, **SOURCE} for name in "ab"]
    study = Study(study="s", models=STUDY.models, domains=domains, compare_scorers=True)
    vectors = dict(scorer="embedding", model="m", pooling="mean")
    trials = [
        dict(scorer="classifier", model="", pooling="", precision=0.7),
        vectors | dict(layer=0, precision=0.5),
        vectors | dict(layer=4, precision=on_vectors),
    ]
    rows = [trial | {"domain": name} for trial in trials for name in "ab"]
    own = Evidence(study, made_up.tables({"recovery": rows}))
    assert expected in find(own)[-1].answer
    drawn = next(recovery_panels(own)).rows.set_index("name")["value"]
    assert drawn.to_dict() == {"TF-IDF classifier": 0.7, "embedding cosine": on_vectors}
