"""Sheets as they go out, and as spreadsheets and labelling tools hand them back."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from lxml import etree

from layershift.assessment.answers import further_classes
from layershift.assessment.labels import with_several
from layershift.assessment.new_labels import Entry, Label, text_id, to_label
from layershift.assessment.sheets.matching import with_handed_back
from layershift.assessment.sheets.reading import read_sheets
from layershift.assessment.sheets.writing import write_sheets
from layershift.config import Source
from layershift.corpora.texts import TextStream
from layershift.errors import InputError
from layershift.stages.assess import ledger
from simulated import NAMES, assessed, domain, said, score, texts_of

TEXTS = {"march": ["café au lait", "=1+1 \x07 <b>", "the third"], "2024-04": ["of April"]}
NONE = {name: [None] * len(own) for name, own in TEXTS.items()}
ROWS = list(to_label(TEXTS, {name: range(len(own)) for name, own in TEXTS.items()}, NONE, 9, 0))
CAFE, APRIL, THIRD = map(text_id, ("café au lait", "of April", "the third"))


def handed_back(*paths, **options):
    """The labels by text."""
    entries, _ = read_sheets(Source(files=list(map(str, paths)), **options))
    labels, _ = with_handed_back(TEXTS, NONE, entries, ["a", "b", "skip"])
    return {t: x.name for d in TEXTS for t, x in zip(TEXTS[d], labels[d], strict=True) if x}


def task(data, *choices, **annotation):
    results = ([{"from_name": "topic", "value": {"choices": [name]}}] for name in choices)
    return {"id": 7, "data": data, "annotations": [{"result": r, **annotation} for r in results]}


def test_the_workbook_offers_the_classes_keeps_texts_as_text_and_comes_back(tmp_path):
    _, path, *_ = write_sheets(tmp_path, ROWS, ["=plants", "007"])
    workbook = openpyxl.load_workbook(path)
    sheet, offered = workbook["to_label"], [row[0] for row in workbook["classes"].values]
    [drop_down] = sheet.data_validations.dataValidation
    assert offered == ["=plants", "007", "none of these", "cannot tell"]
    assert (drop_down.formula1, str(drop_down.sqref)) == ("classes!$A$1:$A$4", "D2:D5")
    assert {cell.data_type for cell in (*sheet["E"], *workbook["classes"]["A"])} == {"s"}
    sheet["D2"] = "007"
    workbook.create_sheet("notes", 0).append(["ask about the label of", "row 2"])
    workbook.save(path)
    assert handed_back(path) == {ROWS[0]["text"]: "007"}
    filled = path.read_bytes()
    (tmp_path / "doccano/to_label.jsonl").write_text("filled in")
    names = " ".join(p.name for p in write_sheets(tmp_path, ROWS, []))
    assert names == "to_label.csv to_label-2.xlsx to_label-2.jsonl to_label.json"
    assert path.read_bytes() == filled


def test_the_files_for_labelling_tools_come_back_as_those_export_them(tmp_path, write):
    write_sheets(tmp_path, ROWS, ['a "<b>"'])
    choices = etree.parse(tmp_path / "label_studio/config.xml").xpath("//Choice/@value")
    assert choices == [
        each["text"] for each in json.loads((tmp_path / "doccano/labels.json").read_text())
    ]
    assert (tmp_path / "doccano/to_label.jsonl").read_bytes().isascii()
    records = pd.read_json(tmp_path / "doccano/to_label.jsonl", lines=True, dtype=False)
    records = records.assign(id=range(4), label=[["a"], [], ["b"], ["a"]], Comments=[[]] * 4)
    records.to_json(tmp_path / "admin.jsonl", orient="records", lines=True)
    records.assign(label=["a", "", "b", "a"]).to_csv(tmp_path / "admin.csv", index=False)
    tasks = json.loads((tmp_path / "label_studio/to_label.json").read_text())
    answers = (["a", "a"], [], ["b"], ["a"])
    export = [task(each["data"], *own) for each, own in zip(tasks, answers, strict=True)]
    write("project.json", json.dumps([*export, task(tasks[1]["data"], "b", was_cancelled=True)]))
    expected = {ROWS[row]["text"]: name for row, name in ((0, "a"), (2, "b"), (3, "a"))}
    for name in ("admin.jsonl", "admin.csv", "project.json"):
        assert handed_back(tmp_path / name) == expected


@pytest.mark.parametrize(
    "content",
    [
        f"id,domain,label,text\n{CAFE},march,a,café\n{APRIL},2024-04,b,x\n".encode("cp1252"),
        f"ID;Domain;Label\n{CAFE};MARCH;a\n{APRIL};Apr-24;b\n",
        f"label,id\na,{CAFE}\nb,{APRIL}\n",
        "id,text,label\n1,café au lait,a\n2,of April,b\n3,not ours,a\n",
        f'id,text_id,domain,label\n1,{CAFE},march,"{{""choices"":[""a""]}}"\n1,{CAFE},march,a\n'
        f"2,{APRIL},2024-04,b\n",
        f"id,domain,label,text\n{CAFE},2024-04,a,\n,2024-04,b,of April\n",
    ],
    ids=["cp1252", "mangled domains", "no domain", "by text", "two annotations", "lost cells"],
)
def test_a_sheet_is_read_however_it_was_saved(write, content):
    assert handed_back(write("filled.csv", content)) == {"café au lait": "a", "of April": "b"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"id,domain,label\n{CAFE},march,é\n".encode("cp1252"), "filled.csv:2: the label's bytes"),
        (f"id,domain,label\n{CAFE},march,\n", "no label yet"),
        (f"id,domain,label\n{CAFE},march,a\n,march,b\n", "a row without an id"),
        (f"id,domain,label\n{CAFE},march,a\nt12,march,b\n", "filled.csv:3: the id 't12' is dam"),
        (f"id,label,text\n{CAFE},a,the third\n{THIRD},b,café au lait\n", ":2: .* sorted alone"),
        (f"id,domain,topic\n{CAFE},march,a\n", "has no column 'label'"),
    ],
)
def test_a_sheet_that_cannot_be_read_says_why(write, content, message):
    with pytest.raises(InputError, match=message):
        handed_back(write("filled.csv", content))


def test_a_later_sheet_settles_a_doubt_but_may_not_contradict_a_label(write):
    first, second, third = (
        write(f"{n}.csv", f"id,domain,label\n{CAFE},march,{x}\n") for n, x in enumerate("?ab")
    )
    assert handed_back(first, second) == handed_back(second, first) == {"café au lait": "a"}
    with pytest.raises(InputError, match=r"2.csv:2: .* 'b' here, and 'a' at .*1.csv:2"):
        handed_back(second, third)


@pytest.mark.parametrize(
    ("vague", "clear"),
    [
        ("a#b", "a"),
        ("a, b", "b"),
        ("a (I think)", "b"),
        ("TBD", "skip"),
        ("none of these", "refund"),
    ],
)
def test_the_answer_that_says_more_wins_in_either_order(write, vague, clear):
    one, other = (write(f"{len(x)}.csv", f'id,label\n{CAFE},"{x}"\n') for x in (vague, clear))
    assert handed_back(one, other) == handed_back(other, one) == {"café au lait": clear}


def test_a_sheet_without_ids_labels_each_copy_of_a_text(write):
    texts, path = {"new": ["same", "same", "once"]}, "text,label\nsame,a\nsame,b\nonce,a\nonce,b\n"
    entries, _ = read_sheets(Source(files=[str(write("filled.csv", path))]))
    labels, gone = with_handed_back(texts, {"new": [None] * 3}, entries)
    assert [label.name for label in labels["new"]] == ["a", "b", "['a', 'b']"] and not gone


def test_the_copy_of_all_labels_loses_no_answer(tmp_path):
    for name in ("a", "?", "b", "b"):
        ledger.keep(
            tmp_path, [Entry("march", CAFE, Label(name, "here"))], "ab", "single_label", None
        )
        assert handed_back(tmp_path / "all_labels.csv") == {"café au lait": name.replace("?", "a")}
    assert set(pd.read_csv(tmp_path / "all_labels.csv")["other_answers"].item().split()) == {*"a?"}


def test_a_new_class_has_one_name_in_all_domains():
    new = {name: domain(40, seed=seed)[0] for seed, name in enumerate(("may", "june"), 1)}
    given = {"may": ["a", "b", "Chat", "Chat", "none"], "june": ["chat", "Out of scope", "none"]}
    labels = {d: [Label(n, "") for n in own] + [None] * (40 - len(own)) for d, own in given.items()}
    tables = assessed(domain(100), new).tables(labels)
    assert set(tables["predictions"]["label"]) == {"", "a", "b", "Chat", "none"}


def test_exports_are_read_as_labelled_files(write):
    def labels(name, content):
        source = Source(files=[str(write(name, content))], label_column="label")
        return [text.label for text in TextStream(source)]

    lines = (json.dumps({"text": "t", "label": own}) for own in (["billing"], [], ["a", "b"]))
    tasks = [task({"text": "t"}, *own) for own in (["billing", "billing"], [], ["a", "b"])]
    expected = ["billing", None, [1]]
    for found in (labels("a.jsonl", "\n".join(lines)), labels("a.json", json.dumps(tasks))):
        assert [*found[:2], with_several([found[0], found[2]])] == expected
    assert with_several(["a", "b", "a#b", "C#", "food#quality"]) == [2]


def test_answers_that_name_no_one_class_are_counted_and_are_no_errors():
    new, truth = domain(400, seed=1, separation=9)
    texts, labels = {"new": texts_of("new", 400)}, [None] * 400
    sheet = [r["row"] for r in to_label(texts, {"new": range(400)}, {"new": labels}, 100, 0)]
    odd = ["?", "n/a", "Unsure", "can’t tell", "no idea"] * 3 + ["a or b", "['a', 'b']"]
    for place, row in enumerate(sheet):
        name = odd[place // 5] if place % 5 == 0 and place < 85 else NAMES[truth[row]]
        labels[row] = Label(name, f"line {place}")
    tables = assessed(domain(300, separation=9), {"new": new}).tables({"new": labels})
    assert score(tables, "measured")["value"] == pytest.approx(1, abs=0.005)
    assert set(tables["predictions"]["corrected"]) == {"a", "b"}
    assert tables["set_aside"]["reason"].value_counts().tolist() == [15, 2]
    assert "by the labels of 83 new texts" in said(tables) and "15 answers are" in said(tables)


def test_a_class_that_is_called_unsure_is_a_class():
    results = assessed(domain(100), {"new": domain(40, seed=1)[0]})
    results.classes[1] = "unsure"
    tables = results.tables({"new": [Label(name, "") for name in np.tile(["a", "Unsure"], 20)]})
    assert tables["set_aside"].empty and tables["assessed"]["labels"].item() == 40


@pytest.mark.parametrize(
    ("labels", "declared", "expected"),
    [
        ("NO_NODES_DETECTED " * 57 + "billing " * 43, [], ["NO_NODES_DETECTED"]),
        ("billing billing_2", ["Billing_2"], ["Billing_2"]),
        ("billing billing_2 biling", [], "row 1: .* Also check 'biling' at row 2"),
        ("billing " * 9 + "biling delivry " * 3, [], "Also check 'delivry' at row 10\\.$"),
        ("billing billing 2.0", [], ["2"]),
        ("0 1 1 billing", [], "row 0: the label '0'"),
        ("del del billing", [], "row 0: the label 'del'"),
        ("yes no", [], "row 0: the label 'yes'"),
    ],
)
def test_a_new_class_is_told_from_a_mistake(labels, declared, expected):
    given = [Label(name, f"row {row}") for row, name in enumerate(labels.split())]
    if isinstance(expected, list):
        assert [*further_classes(given, ["billing", "delivery"], declared).values()] == expected
    else:
        with pytest.raises(InputError, match=expected):
            further_classes(given, ["billing", "delivery"], declared)
