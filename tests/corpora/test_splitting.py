"""`split_by`: dates as exports spell them, and which values become domains."""

import csv
import datetime
import io
import json

import pandas as pd
import pytest

import in_process
import tiny
from layershift import InputError
from layershift.disk import read_json, read_rows

TEXTS = tiny.texts("garden", 1500)


@pytest.fixture
def plan(tmp_path, write):
    def plan(cells, sample=None, file=None, source=None, **split_by):
        stream = io.StringIO()
        csv.writer(stream).writerows([("When", "text"), *zip(cells, TEXTS, strict=False)])
        path = file or write("export.csv", stream.getvalue())
        domain = {"name": "t", "files": [str(path)], "split_by": {"column": "when", **split_by}}
        sample = sample or {"size": 2, "splits": 1}
        return in_process.plan_of(tmp_path, domains=[domain | (source or {})], sample=sample)

    return plan


def sampled(plan):
    in_process.sample(plan)
    return {name: list(read_rows(plan.results / f"samples/{name}.jsonl")) for name in plan.domains}


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%d %H:%M:%S-08:00", "%Y/%m/%d", "%Y%m%d"),
        *("%d/%m/%Y", "%m/%d/%Y %I:%M %p", "%d.%m.%y", "%d. %m. %Y", "%H:%M %d-%m-%Y", "%d-%b-%y"),
        *("%B %d, %Y", "%a %b %d %H:%M:%S +0000 %Y", "%a, %d %b %Y %H:%M:%S GMT", "%Y年%m月%d日"),
        "%a %b %d %Y %H:%M:%S GMT+0100 (Central European Standard Time)",
        *(
            "%d/%b/%Y:%H:%M:%S +0000",
            "%Y-%m-%d %H:%M Europe/Paris",
            "%Y%m%d%H",
            "%b %d, %Y at %H:%M",
            "%d/%m/%Y %H.%M.%S",
            "%Y-%m-%d %H.%M",
        ),
        lambda day: "".join(chr(ord(c) + 0xFEE0) for c in f"{day:%Y/%m/%d}"),
        lambda day: int(day.timestamp()),
        lambda day: f"{day.timestamp() * 1000:.1f}",
        lambda day: day.timestamp() / 86400 + 25569,
    ],
)
def test_every_spelling_gives_the_same_days(plan, spelling):
    days = [datetime.datetime(2024, *day, 23, 30, tzinfo=datetime.UTC) for day in ((3, 4), (1, 31))]
    cells = [spelling(day) if callable(spelling) else day.strftime(spelling) for day in days]
    assert plan(cells * 2, period="day").domains == ["t-2024-01-31", "t-2024-03-04"]


@pytest.mark.parametrize(
    ("period", "expected"),
    [
        ("week", ["2024-w14", "2025-w01"]),
        ("month", ["2024-04", "2024-12"]),
        ("quarter", ["2024-q2", "2024-q4"]),
    ],
)
def test_periods(plan, period, expected):
    no_dates = ["NULL", "0000-00-00", "0001-01-01T00:00:00", "9999-12-31"] * 2
    for cells in (["2024-12-30", "2024-04-01"], expected):
        found = plan(cells * 2 + no_dates, period=period).domains
        assert found == [f"t-{name}" for name in expected]


def test_an_ambiguous_date_gets_a_message_unless_it_is_settled_or_does_not_matter(plan):
    cells = ["03/04/2024", "05/06/2025"] * 2
    with pytest.raises(InputError, match=r"csv:2: '03/04/2024'.*day or the month first.*day_first"):
        plan(cells, period="month")
    assert plan(cells, period="month", day_first=True).domains == ["t-2024-04", "t-2025-06"]
    assert plan(cells, period="month", day_first=False).domains == ["t-2024-03", "t-2025-05"]
    assert plan(cells, period="year").domains == ["t-2024", "t-2025"]


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["13/04/2024", "04/13/2024"], {}, "csv:3: .* month first, unlike '13/04/2024' at .*csv:2"),
        (["13/04/2024"], {"day_first": False}, "day first, unlike what `day_first` says"),
        (["2024-02-30"], {}, "csv:2: '2024-02-30' in the column 'when' is not a date"),
        (["2024"], {}, "does not say which month"),
        (["March 4"], {}, "does not say which month"),
        (["2024-03-01"] * 9, {}, "too few domains of t: 1 of its 1"),
        (["24-03-31"], {}, "in the year 24 or in the year 31"),
        (["240311"], {}, "its year is unclear"),
        (["2024-Q1"], {}, "does not say which month"),
    ],
)
def test_dates_that_cannot_be_used_are_named(plan, cells, options, message):
    with pytest.raises(InputError, match=message):
        plan(cells, period="month", **options)


@pytest.mark.parametrize(
    ("cells", "period", "expected"),
    [
        (["Nov-25", "Jan-99"], "month", ["t-1999-01", "t-2025-11"]),
        (["Q1 2024", "q4-2023"], "quarter", ["t-2023-q4", "t-2024-q1"]),
        (["W10 2024", "W9/2024"], "week", ["t-2024-w09", "t-2024-w10"]),
    ],
)
def test_periods_as_spreadsheets_show_them(plan, cells, period, expected):
    assert plan(cells * 2, period=period).domains == expected


@pytest.mark.parametrize("last", ["25/12/05", "25/12/30 10:15"])
def test_a_short_year_that_may_come_first_is_asked_about(plan, last):
    cells = ["25/11/02", "25/11/19", last, last]
    with pytest.raises(InputError, match=r"year 25 or in the year 02.*%y/%m/%d or to %d/%m/%y"):
        plan(cells, period="month")
    assert plan(cells, period="month", date_format="%y/%m/%d").domains == ["t-2025-11", "t-2025-12"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["02/11/25", "19/11/25", "05/12/25", "06/12/25"], ["t-2025-11", "t-2025-12"]),
        (["13/03/23", "13/03/23", "13/04/24", "13/04/24"], ["t-2023-03", "t-2024-04"]),
        (["25/03/19", "26/03/19", "25/04/19", "26/04/19"], ["t-2019-03", "t-2019-04"]),
    ],
)
def test_a_short_year_that_plainly_comes_last_is_read(plan, cells, expected):
    assert plan(cells, period="month").domains == expected


def test_a_format_says_how_fine_the_dates_are(plan):
    cells = ["24.03", "24.04"] * 2
    assert plan(cells, period="month", date_format="%y.%m").domains == ["t-2024-03", "t-2024-04"]
    with pytest.raises(InputError, match="does not say which day"):
        plan(cells, period="day", date_format="%y.%m")
    with pytest.raises(ValueError, match="no format of a date"):
        plan(cells, period="month", date_format="yy.mm")


@pytest.mark.parametrize(
    "zero",
    ["1970-01-01", "1969-12-31 19:00", "1899-12-30", "01/01/1900", "1753-01-01", "1/0/1900"],
)
def test_the_zero_of_a_date_type_is_no_date_among_recent_ones(plan, zero):
    found = plan([zero] * 30 + ["2024-03-04", "2024-04-05"] * 2, period="month")
    assert found.domains == ["t-2024-03", "t-2024-04"]
    assert [each.value for each in found.slices["t"] if not each.size] == [""]


@pytest.mark.parametrize("other", ["1972-06-15", "2000-01-01"])
def test_it_is_a_date_among_those_of_its_time_or_among_years(plan, other):
    assert plan(["1970-01-01", other] * 2, period="year").domains == ["t-1970", f"t-{other[:4]}"]


def test_a_few_unreadable_dates_are_left_out_and_listed(plan):
    cells = ["14/03/2024", "15/04/2024"] * 100
    found = plan(["31/02/2024", *cells, "02/45/2024", "2024"], period="month")
    assert list(sampled(found)) == ["t-2024-03", "t-2024-04"]
    rows, places = read_json(found.results / "samples/t-2024-03.json")["doubts"]["unreadable_date"]
    assert (rows, [place.rpartition(":")[2] for place in places]) == (3, ["2", "203", "204"])
    with pytest.raises(InputError, match=r"csv:2: '31/02/2024'.* 9 of its 209 dates"):
        plan(["31/02/2024"] * 9 + cells, period="month")


@pytest.mark.parametrize(
    ("column", "ordered"),
    [
        ("v", ["1.8", "1.9", "1.10", "2.0"]),
        ("v", ["1.9", "1.11", "1.11.2"]),
        ("App version", ["1.9", "1.11"]),
        ("conversion", ["0.25", "0.5", "1.0"]),
        ("price", ["1.05", "1.10", "1.90"]),
    ],
)
def test_versions_and_decimals_each_come_in_their_order(plan, write, column, ordered):
    rows = ({column: value, "text": t} for value, t in zip(ordered[::-1] * 2, TEXTS, strict=False))
    found = plan([], file=write("a.jsonl", "\n".join(map(json.dumps, rows))), column=column)
    assert [each.value for each in found.slices["t"]] == ordered


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "jsonl"])
def test_dates_that_a_format_stores_as_such(plan, tmp_path, suffix):
    days = pd.to_datetime(["2024-03-04 10:00", "2024-04-03 00:00"] * 2 + [None])
    table, path = pd.DataFrame({"when": days, "text": TEXTS[:5]}), tmp_path / f"export.{suffix}"
    if suffix == "jsonl":
        table.to_json(path, orient="records", lines=True, date_format="iso")
    else:
        {"xlsx": table.to_excel, "parquet": table.to_parquet}[suffix](path, index=False)
    assert plan([], file=path, period="month").domains == ["t-2024-03", "t-2024-04"]


def test_values_stay_apart_as_typed_and_join_across_case(plan):
    values = ["NA", "-1", "1", "007", "C++", "C#", "../a b", "账单", "Billing", "billing "]
    found = plan(values * 2)
    assert {each.value: each.usable for each in found.slices["t"]} == dict.fromkeys(values[:-1], 2)
    assert len(set(found.domains)) == 9 and not any("/" in name for name in found.domains)
    assert {"t--1", "t-1", "t-na", "t-账单", "t-billing"} < set(found.domains)


def test_domains_differ_in_size_and_thin_ones_are_skipped(plan):
    cells = ["a"] * 400 + ["b"] * 62 + ["c"] * 29 + [""] * 50
    found = plan(cells, {"size": 40, "splits": 3})
    samples = sampled(found)
    assert {name: len(rows) for name, rows in samples.items()} == {"t-a": 120, "t-b": 60}
    assert {row["text"] for row in samples["t-b"]} < set(TEXTS[400:462])
    assert [(s.value, s.usable) for s in found.slices["t"] if not s.size] == [("", 50), ("c", 29)]
    assert "t-c" in plan(cells, {"size": 40, "splits": 3}, min_texts=20).domains


def test_a_longer_export_keeps_the_earlier_samples(plan):
    cells, sample = ["2024-01-05", "2024-02-05"] * 100, {"size": 20, "splits": 3}
    before = sampled(plan(cells, sample, period="month"))
    after = sampled(plan(cells + ["2024-03-05"] * 40, sample, period="month"))
    assert list(after) == [*before, "t-2024-03"] and before.items() < after.items()


def test_documents_stay_apart_in_a_small_domain(plan, write):
    rows = (dict(when=n % 2, text=t, user=n // 14) for n, t in enumerate(TEXTS[:300]))
    path = write("export.jsonl", "\n".join(map(json.dumps, rows)))
    found = plan([], {"size": 99, "splits": 3, "by_group": True}, path, {"group_column": "user"})
    for rows in map(pd.DataFrame, sampled(found).values()):
        assert rows.groupby("group")["split"].nunique().max() == 1
        assert rows["split"].value_counts().nunique() == 1 and len(rows) > 100


def test_a_missing_column_or_a_format_without_columns_is_named(plan, write):
    with pytest.raises(InputError, match=r"no column 'whn'.*When"):
        plan(["a"], column="whn")
    with pytest.raises(InputError, match="no columns to split by"):
        plan([], file=write("a.txt", "one two three"))
