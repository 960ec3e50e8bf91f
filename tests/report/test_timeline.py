"""Periods whose texts are known, in Python: what leads the report, and what the gate does."""

import lxml.html
import pandas as pd
import pytest

import layershift
import tagging
import tiny
from layershift.cli import gate
from layershift.corpora.reading import Slice
from layershift.disk import write_json
from layershift.report.findings_json import findings_json
from layershift.verdicts.periods import Timeline

TEXTS, LABELS = tiny.topics(440)
WEEKS = pd.period_range("2024-04-01", periods=14, freq="W")
FLIPPED = {"plants": "health", "health": "plants"}


def week(number, is_bad=False, count=40):
    """A bad week has slang, and its labels mean the opposite."""
    part = slice(120 + 20 * number, 120 + 20 * number + count)
    texts = [f"bro meme {text}" if is_bad else text for text in TEXTS[part]]
    labels = [FLIPPED[label] if is_bad else label for label in LABELS[part]]
    return pd.DataFrame({"week": WEEKS[number], "text": texts, "label": labels})


@pytest.fixture(scope="module")
def assess(classifier):
    encoder = layershift.Encoder(classifier)

    def assess(*weeks):
        by_week = pd.concat(weeks).groupby("week")
        sides = TEXTS[:120], LABELS[:120], by_week["text"]
        return layershift.assess(encoder, *sides, new_labels=by_week["label"])

    return assess


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    def judge(found, **thresholds):
        folder = tmp_path_factory.mktemp("gate")
        write_json(folder / "findings.json", findings_json(found._report._evidence, found.findings))
        return gate.exit_code(folder, thresholds.pop("fail_above", None), **thresholds)

    return judge


@pytest.fixture(scope="module")
def worsened(assess):
    return assess(week(0, True), week(1), week(4, True), week(5, True), week(6, count=4))


def test_the_newest_period_leads_and_says_since_when(worsened):
    first = next(finding for finding in worsened.findings if not finding.is_warning)
    assert str(WEEKS[5]) in first.question and first.answer.startswith("The classifier does worse")
    assert first.answer.count(f"That has been so since {WEEKS[4]}.") == 2
    assert first.answer.endswith(f"There are too few texts to judge {WEEKS[6]}.")


@pytest.mark.parametrize("name", ["accuracy-classifier", "shift", "shares-classifier"])
def test_the_axis_is_real_time_and_a_line_breaks_at_a_gap(worsened, name):
    [rows] = worsened.chart(name).to_dict()["datasets"].values()
    rows = pd.DataFrame(rows).query("series == series.iloc[0]")
    starts = pd.to_datetime(rows["start"], unit="ms")
    assert list(starts) == list(WEEKS[[0, 1, 4, 5]].start_time)
    assert list(rows["run"].diff()[1:] > 0) == [False, True, False]


def test_only_the_newest_period_fails_the_gate(assess, worsened, judge, capsys):
    recovered = assess(week(0, True), week(1))
    assert "That is new in this week." in repr(recovered)
    assert judge(recovered, fail_below=0.8) == judge(recovered, fail_above=0, latest=True) == 0
    assert judge(recovered, fail_above=0) == judge(worsened, fail_above=0, latest=True) == 3
    capsys.readouterr()
    assert judge(worsened, fail_below=0.8) == 3
    assert "by 40 labels, which fails the threshold of 80%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("count", "code", "basis"),
    [
        (0, 0, "by the estimate without labels"),
        (5, 0, "by the estimate (its labels are too few)"),
        (30, 3, "by 30 labels that are taken for a random sample"),
    ],
)
def test_the_gate_goes_by_labels_where_there_are_enough(assess, judge, capsys, count, code, basis):
    rows = week(0, count=80)
    rows["label"] = rows["label"].map(FLIPPED).sample(count, random_state=0)
    assert judge(assess(rows), fail_below=0.6) == code and basis in capsys.readouterr().err


def test_labels_of_errors_alone_fail_the_gate_once_they_are_too_many(assess, judge, capsys):
    rows = week(0)
    found = assess(rows.assign(label=rows["label"].map(FLIPPED)[:10]))
    assert judge(found, fail_below=0.7) == 0 and judge(found, fail_below=0.8) == 3
    assert "at most 75.0% by the 10 errors that its labels show" in capsys.readouterr().err


def test_labels_can_follow_for_all_periods_and_the_thin_one_too(assess):
    rows = pd.concat([week(0), week(1, count=4)])
    found = assess(rows.assign(label=None)).with_labels(rows.groupby(["week"])["label"])
    assert list(found.tables["assessed"]["labels"]) == [40]


def test_a_rows_link_leads_to_its_verdict(worsened, tmp_path):
    page = lxml.html.fromstring(worsened.save(tmp_path / "report.html").read_bytes())
    links = page.xpath("//header//td[@data-column='Domain']/a")
    assert len(links) == 4
    for link in links:
        question = page.get_element_by_id(link.get("data-anchor")).find("h3").text
        assert question == f"Does the classifier still work on “{link.text}”?"


def test_the_verdicts_stand_beside_a_chart_of_the_scores_that_they_quote(worsened):
    [rows] = worsened.chart("newest-classifier").to_dict()["datasets"].values()
    drawn = {row["name"]: row["value"] for row in rows if row["series"] == "by your labels"}
    newest = [(str(week), worsened.verdicts[str(week)]) for week in WEEKS[[1, 4, 5]]]
    assert drawn == pytest.approx({name: own.now["accuracy"].value for name, own in newest})


def test_a_tagger_gets_a_timeline_and_a_gate_on_its_f1(tagger, judge, capsys):
    weeks = {WEEKS[n]: tagging.sentences(40, 1 + n, unseen=n) for n in (0, 1)}
    new, labels = ({week: own[side] for week, own in weeks.items()} for side in (0, 1))
    found = layershift.assess(tagger, *tagging.sentences(80), new, new_labels=labels)
    assert "does worse: by the labels of all 40 new texts, its F1" in repr(found)
    assert "That is new in this week" in repr(found) and "f1-classifier" in found.charts
    assert (judge(found, fail_below=0.9), judge(found, fail_below=0)) == (3, 0)
    assert "The F1 on" in capsys.readouterr().err


def test_later_periods_change_no_figure_of_an_earlier_one(assess):
    weeks = [week(number, number == 1) for number in range(14)]
    early, late = assess(*weeks[:2]).tables, assess(*weeks).tables
    for name in ("shift", "terms", "topics", "estimates", "assessed", "losses"):
        kept = late[name][late[name]["domain"].isin(map(str, WEEKS[:2]))]
        pd.testing.assert_frame_equal(early[name], kept.reset_index(drop=True))


@pytest.mark.parametrize(
    ("last_day", "later", "is_unfinished"),
    [("2024-04-05", [], True), ("2024-04-07", [], False), ("2024-04-05", ["2024-04-08"], False)],
)
def test_a_period_is_unfinished_until_its_last_day_or_a_later_one(last_day, later, is_unfinished):
    newest = Slice("a", "a", 50, 50, "2024-04-01", "2024-04-07", last_day)
    thin = [Slice("b", "b", 1, 0, day, "2024-04-14", day) for day in later]
    assert Timeline([newest, *thin]).is_unfinished == is_unfinished
