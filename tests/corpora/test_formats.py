"""Workbooks, Parquet, Hugging Face datasets, PubTator and TMX, and the limits of all readers."""

import datetime
import json
from xml.sax.saxutils import escape

import datasets
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from layershift import InputError, read_texts
from layershift.config import Source
from layershift.corpora.files import LONGEST_TEXT
from layershift.corpora.texts import TextStream

TEXTS = ["The printer is on fire, again.", "Où est ma\ncommande; merci", "NA", "007", "=1+1"]


def read(path, **options):
    stream = TextStream(Source(files=[str(path)], **options))
    return list(stream), stream.dropped


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_as_people_keep_it_gives_its_texts_and_their_rows(tmp_path):
    rows = [
        ["Ticket export"],
        [],
        ["ID", " Text ", "Topic"],
        *([n, t] for n, t in enumerate(TEXTS)),
    ]
    texts, dropped = read(
        workbook(tmp_path / "A.XLSX", data=[*rows, [], [9, "last", "x"]]), label_column="id"
    )
    assert [(t.text, t.label) for t in texts[:-1]] == [(t, str(n)) for n, t in enumerate(TEXTS)]
    assert texts[0].source.endswith(":4") and dropped == {"above_header": 1, "blank": 2}


def test_numbers_and_dates_in_a_workbook_read_as_they_are_shown(tmp_path):
    rows = [["text"], [7], [1.5], [datetime.datetime(2020, 3, 1)], ["a_x000D_\nb"]]
    book = openpyxl.load_workbook(path := workbook(tmp_path / "a.xlsx", data=rows))
    book["data"]["A2"].number_format = "000"
    book.save(path)
    assert list(read_texts(path)) == ["007", "1.5", "2020-03-01", "a\nb"]


def test_one_of_several_sheets_has_to_be_named(tmp_path, write):
    path = workbook(tmp_path / "a.xlsx", May=[["text"], ["one"]], June=[["text"], ["two"]])
    with pytest.raises(InputError, match="`sheet` to one of: 'May', 'June'"):
        list(read_texts(path))
    write("~$a.xlsx", "Excel has it open")
    assert list(read_texts(tmp_path, sheet="june ")) == ["two"]


def test_parquet_keeps_texts_and_counts_gaps(tmp_path):
    frame = pd.DataFrame({"Body": [*TEXTS, None], "n": [1, 2, 3, 4, None, 6], "raw": [b"a"] * 6})
    frame.to_parquet(path := tmp_path / "a.parquet", row_group_size=2)
    texts, dropped = read(path, label_column="n")
    assert [t.text for t in texts] == TEXTS and dropped == {"no_text": 1}
    assert [t.label for t in texts] == [*"1234", None]
    with pytest.raises(InputError, match="holds bytes"):
        read(path, text_column="raw")


def test_a_local_dataset_is_read_by_split(tmp_path):
    splits = {"train": {"text": TEXTS}, "test": {"text": ["other"]}}
    whole = datasets.DatasetDict({k: datasets.Dataset.from_dict(v) for k, v in splits.items()})
    whole.save_to_disk(folder := str(tmp_path / "my data"))
    assert list(read_texts(dataset=folder, split="train")) == TEXTS
    assert list(read_texts(dataset=f"{folder}/test")) == ["other"]
    with pytest.raises(InputError, match="`split` to one of: train, test"):
        list(read_texts(dataset=folder))
    assert list(read_texts(folder, split="test")) == ["other"]
    with pytest.raises(InputError, match="Name it as `dataset`"):
        read(folder)
    with pytest.raises(InputError, match="Name it under `files`"):
        list(read_texts(dataset=tmp_path))


def test_a_datasets_classes_go_by_their_names(tmp_path):
    plain = datasets.Dataset.from_dict({"text": ["a", "b"], "label": [1, -1]})
    plain.cast_column("label", datasets.ClassLabel(names=["neg", "pos"])).save_to_disk(tmp_path)
    stream = TextStream(Source(dataset=str(tmp_path), label_column="label"))
    assert [text.label for text in stream] == ["pos", None]


def test_an_id_is_not_taken_for_the_text_beside_a_nested_column(tmp_path, write):
    pd.DataFrame({"id": ["a"], "messages": [["hi there"]]}).to_parquet(tmp_path / "a.parquet")
    write("_SUCCESS", "{}")
    with pytest.raises(InputError, match="one of: 'id', 'messages'"):
        read(tmp_path)
    assert list(read_texts(tmp_path, text_column="messages")) == ["hi there"]


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv"])
def test_a_note_in_the_margin_is_no_header(tmp_path, name):
    rows = [["text", None], *([f"the text number {n}", "check" * (n == 2)] for n in range(5))]
    save = pd.DataFrame(rows).to_csv if name == "a.csv" else pd.DataFrame(rows).to_excel
    save(tmp_path / name, header=False, index=False)
    assert list(read_texts(tmp_path / name)) == [row[0] for row in rows[1:]]


def test_pubtator_gives_sentences_by_document(write):
    content = "\n1|t|A title.\n1|a|It is a|b. So is this.\n"
    content += "1\t0\t1\tA\tDisease\tD1\n1\tCID\tD1\tD2\n\n2|t|More\n2|a|\n"
    texts, dropped = read(write("a.txt", "\ufeff" + content.replace("\n", "\r\n")))
    assert [(t.text, t.group) for t in texts] == [
        ("A title.", "1"),
        ("It is a|b.", "1"),
        ("So is this.", "1"),
        ("More", "2"),
    ]
    assert dropped == {"annotation": 2, "blank": 1}
    with pytest.raises(InputError, match="line 2: neither"):
        read(write("a.pubtator", "1|t|A title\nthat was wrapped\n"))


def tmx(*units, source="EN-us"):
    body = "".join(
        "<tu>"
        + "".join(f'<tuv xml:lang="{k}"><seg>{v}</seg></tuv>' for k, v in unit.items())
        + "</tu>\n"
        for unit in units
    )
    return f'<tmx><header srclang="{source}"/><body>{body}</body></tmx>'


def test_tmx_pairs_the_source_with_its_translation_and_drops_formatting(write):
    marked = (
        "a <bpt>&lt;b&gt;</bpt>big<ept>&lt;/b&gt;</ept><ph>&lt;br/&gt;</ph><hi>cat</hi> &amp; dog"
    )
    path = write("a.tmx", tmx({"fr": "un chat", "en": marked}, {"fr": "seul"}))
    texts, dropped = read(path)
    assert [(t.text, t.label) for t in texts] == [("a big cat & dog", "un chat")]
    assert dropped == {"language_missing": 1}
    assert [t.label for t in read(path, text_column="fr", label_column="en")[0]] == [
        "a big cat & dog"
    ]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (tmx({"en": "a", "fr": "b"}, source="*all*"), {}, "Set `text_column`. Choose from: en, fr"),
        (tmx({"en": "a", "fr": "b"}, source="en"), {"label_column": "de"}, "no language 'de'"),
        (tmx({"en-GB": "a", "en-US": "b"}, source="en"), {}, "could be en-gb or en-us"),
        ("<html/>", {}, "no translation unit"),
    ],
    ids=range(4),
)
def test_an_unclear_tmx_file_is_told_why(write, content, options, message):
    with pytest.raises(InputError, match=message):
        read(write("a.tmx", content), **options)


WRITERS = {
    "a.jsonl": lambda path, texts: path.write_text(
        "".join(json.dumps({"text": t}) + "\n" for t in texts)
    ),
    "a.parquet": lambda path, texts: pd.DataFrame({"text": texts}).to_parquet(path),
    "a.xlsx": lambda path, texts: workbook(path, data=[["id", "text"], *enumerate(texts)]),
    "a.tmx": lambda path, texts: path.write_bytes(
        tmx(*({"en-us": escape(t)} for t in texts)).encode()
    ),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(derandomize=True, deadline=None, max_examples=15)
@given(
    st.lists(
        st.text("a1 ,;'\"<&\n\t\u2028é好😀", min_size=1).map(str.strip).filter(bool), min_size=1
    )
)
def test_whatever_was_written_is_read_back(tmp_path_factory, name, texts):
    WRITERS[name](path := tmp_path_factory.mktemp("file") / name, texts)
    assert list(read_texts(path)) == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", lambda long: f"ok\n{long}", "line 2: more than 10,000,000 characters"),
        (
            "a.csv",
            lambda long: f'id,text\n1,"{long[:9_000_000]}\n{long[:9_000_000]}"',
            "more than 10,000,000",
        ),
        ("a.json", lambda long: json.dumps([long]), "more than 10,000,000"),
        ("a.jsonl", lambda long: "[" * 100_000, "nested too deeply"),
        ("a.xml", lambda long: "<a>" * 100_000, "depth"),
    ],
)
def test_what_is_past_a_limit_is_refused(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content("a" * (LONGEST_TEXT + 5))))


def test_a_json_file_gives_one_of_its_splits_and_arrays_as_rows(tmp_path):
    path = tmp_path / "a.json"
    path.write_text(json.dumps({"train": [["a rose", "plant"]], "test": [["a dose", "drug"]]}))
    columns = {"header": False, "text_column": 1, "label_column": 2}
    [text], _ = read(path, split="test", **columns)
    assert (text.text, text.label) == ("a dose", "drug")
    with pytest.raises(InputError, match="Did you mean 'test'"):
        read(path, split="tests", **columns)
