"""How next week's export joins the rows that a study has, and which study it continues."""

import datetime
from pathlib import Path

import pandas as pd
import pytest

from layershift import InputError
from layershift.cli.classifiers import Classifier
from layershift.cli.continuing import Request, continued
from layershift.config import Source, SplitBy
from layershift.corpora import joining
from layershift.corpora.history import DatedRow, StoredRows
from layershift.corpora.texts import TextStream

APRIL = datetime.date(2024, 4, 1)
WEEKS = SplitBy(column="created", period="week")


def joined(earlier, *exports):
    stored = StoredRows(earlier)
    for each in exports:
        stored, changes = joining.joined(stored, each)
    return stored.rows, changes


def rows(days, label=None, each=3):
    return [
        DatedRow(f"2024-04-{d:02}", f"text {d} {n}", label, "") for d in days for n in range(each)
    ]


@pytest.mark.parametrize("days", [range(1, 15), range(8, 15), range(5, 15), range(14, 0, -1)])
def test_an_export_may_have_grown_or_hold_only_new_rows(days):
    found, changes = joined(rows(range(1, 8)), rows(days))
    assert sorted(found) == sorted(rows(range(1, 15))) and changes == joining.Changes(21)


def test_copies_of_a_text_on_one_day_all_count_and_only_once():
    copies = [DatedRow("2024-04-01", "thanks", None, "")] * 3
    assert len(joined(copies[:2], copies)[0]) == len(joined(copies, copies)[0]) == 3


def test_a_label_is_added_or_changed_but_never_taken_away():
    earlier = rows([1], "a") + rows([2], "a") + rows([3])
    found, changes = joined(earlier, rows([1]) + rows([2], "b") + rows([3], "c"))
    assert [row.label for row in found[::3]] == ["a", "b", "c"] and changes == (0, 6, 0, 0, 3)


def test_a_row_that_is_gone_from_a_whole_export_is_removed():
    whole = rows(range(1, 8))
    found, changes = joined(whole, whole[:10] + whole[11:])
    assert whole[10] not in found and changes.removed == 1


def test_no_row_is_removed_by_an_export_of_only_some_rows():
    whole = rows(range(1, 8), each=10)
    labelled = [row._replace(label="a") for n, row in enumerate(whole) if n % 10]
    for export in (whole[::5], labelled, whole[25:], whole[:45]):
        assert len(joined(whole, export)[0]) == len(whole)


def test_a_row_that_comes_back_has_its_label_again():
    whole = rows(range(1, 8))
    labelled = [row._replace(label="a") for row in whole[:-1]] + whole[-1:]
    assert sorted(joined(labelled, whole[:10] + whole[11:], whole)[0]) == sorted(labelled)


@pytest.mark.parametrize("start", [1, 8])
def test_rows_whose_date_is_corrected_move_with_their_labels(start):
    mistyped = [row._replace(date="2025" + row.date[4:]) for row in rows([8, 9], "a")]
    found, changes = joined(rows(range(1, 8)) + mistyped, rows(range(start, 10)))
    assert found == rows(range(1, 8)) + rows([8, 9], "a") and changes.moved == 6


def test_common_texts_on_another_day_have_not_moved():
    def day(number):
        common = [DatedRow(f"2024-04-{number:02}", text, None, "") for text in "abc"]
        return rows([number], each=4) + common

    assert joined(day(1), day(2))[0] == day(1) + day(2)


def export(name, start, end, word="ticket", dates="%Y-%m-%d", labelled_until="2024-03-31"):
    days = pd.date_range(start, end).repeat(2)
    texts = [f"{word} of {day:%j} number {n % 2}" for n, day in enumerate(days)]
    labels = [
        "ab"[n % 2] if day <= pd.Timestamp(labelled_until) else "" for n, day in enumerate(days)
    ]
    table = pd.DataFrame({"created": days.strftime(dates), "text": texts, "label": labels})
    table.to_csv(name, index=False)
    return name


def go_on(file, name=None, before=APRIL, renews=False, model="m", fails=False):
    source = Source(files=[file], label_column="label")
    with continued(
        Request([Classifier(model)], WEEKS, before, None, [source], name, renews)
    ) as history:
        if fails:
            raise InputError("the run has failed")
        return history


@pytest.fixture
def first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    history = go_on(export("tickets-2024-04-14.csv", "2024-03-01", "2024-04-14"))
    for name in ("study.yaml", "tables/assessed.csv"):  # as a finished run leaves them
        (path := history.study / name).parent.mkdir(exist_ok=True)
        path.write_text("study: it")
    return history


@pytest.mark.parametrize("start", ["2024-03-01", "2024-04-10", "2024-04-15"])
def test_the_next_export_continues_the_study_under_any_name(first, start, capsys):
    second = go_on(export("download (2).csv", start, "2024-04-21"))
    assert second.study == first.study == Path("results/tickets-assessed-by-week")
    assert (len(second.original.rows), len(second.new.rows)) == (62, 42)
    assert "New rows in download (2).csv: 14." in capsys.readouterr().out


def test_other_data_or_another_model_start_another_study(first):
    other = go_on(export("tickets-2024-04-21.csv", "2024-03-01", "2024-04-21", "review"))
    assert other.study != first.study
    assert go_on("tickets-2024-04-14.csv", model="other").study != first.study


def test_new_rows_that_could_continue_two_studies_ask_which(first):
    go_on(export("reviews.csv", "2024-03-01", "2024-04-14", "review"))
    file = export("new.csv", "2024-04-15", "2024-04-21")
    with pytest.raises(InputError, match=r"reviews-assessed-by-week or tickets-.*--study"):
        go_on(file)
    assert len(go_on(file, first.study.name).new.rows) == 42


def test_the_reference_stays_until_it_is_renewed(first, capsys):
    file = export("longer.csv", "2024-02-25", "2024-04-14")
    assert len(go_on(file).original.rows) == 62 and "--renew-reference" in capsys.readouterr().out
    assert len(go_on(file, renews=True).original.rows) == 72


def test_an_export_that_cannot_settle_day_and_month_is_read_like_the_last(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    go_on(export("a.csv", "2024-03-01", "2024-04-04", dates="%d/%m/%Y"))
    history = go_on(export("b.csv", "2024-04-05", "2024-04-11", dates="%d/%m/%Y"))
    assert history.new.rows[-1].date == "2024-04-11"


def test_an_export_that_may_be_in_the_other_order_is_not_guessed_at(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    go_on(export("a.csv", "2024-03-01", "2024-04-04", dates="%d/%m/%Y"))
    with pytest.raises(InputError, match="--day-first or --month-first"):
        go_on(export("b.csv", "2024-04-05", "2024-04-11", dates="%m/%d/%Y"))


def test_an_export_that_the_run_refuses_leaves_nothing_behind(first):
    before = {path: path.read_bytes() for path in first.study.glob("history/*")}
    file = export("next.csv", "2024-03-01", "2024-04-21", labelled_until="2024-04-21")
    with pytest.raises(InputError, match="failed"):
        go_on(file, fails=True)
    assert {path: path.read_bytes() for path in first.study.glob("history/*")} == before


def test_a_study_whose_first_run_failed_is_used_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="failed"):
        go_on(export("a.csv", "2024-03-01", "2024-04-14"), fails=True)
    assert [go_on("a.csv").study] == list(Path("results").iterdir())


def test_other_texts_of_the_same_days_do_not_double_a_named_study(first):
    with pytest.raises(InputError, match="would count twice"):
        go_on(export("b.csv", "2024-03-01", "2024-04-14", "Ticket"), first.study.name)


def test_an_older_export_says_that_the_study_goes_further(first, capsys):
    assert len(go_on(export("b.csv", "2024-03-01", "2024-04-07")).new.rows) == 28
    assert "later rows than this export, up to 2024-04-14" in capsys.readouterr().out


def test_a_row_of_the_history_names_its_line_in_the_users_file(first):
    [text, *_] = TextStream(first.source("new", Source(files=["any"])))
    assert (text.text, text.source) == ("ticket of 092 number 0", "tickets-2024-04-14.csv:64")


@pytest.mark.parametrize(
    ("before", "message"),
    [
        (datetime.date(2023, 1, 1), "no labelled text before 2023-01-01. Its dates run from 2024"),
        (datetime.date(2025, 1, 1), "no text from 2025-01-01 on"),
    ],
)
def test_a_date_outside_the_export_is_named(first, before, message):
    with pytest.raises(InputError, match=message):
        go_on("tickets-2024-04-14.csv", before=before)
    assert list(Path("results").iterdir()) == [first.study]
