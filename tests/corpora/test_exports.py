"""Exports of other tools, each read whole or else refused with both readings named."""

import json
import warnings

import datasets
import pandas as pd
import pytest

from layershift import InputError, read_annotated, read_texts
from layershift.config import Source
from layershift.corpora.texts import TextStream

A, B = "the bus was late again", "so was the train today"
PAGE = {
    "data": [{"text": A, "lang": "en"}, {"text": B}],
    "includes": {"users": [{"name": "a b c d"}]},
}
LONG = {"data": {"text": "the bus…", "note_tweet": {"text": A}}}
TURNS = [{"role": "user", "content": A}, {"role": "assistant", "content": B}]
ARCHIVE = [
    {"tweet": {"full_text": t, "source": "<a href=x>Twitter for the web</a>"}} for t in (A, B)
]
BESIDE = {"body": [A, B], "meta": [{"note": "from the old system"}, {"note": "checked at night"}]}
USERS = {"text_column": "messages.content", "where": {"messages.role": "user"}}


@pytest.mark.parametrize(
    ("name", "content", "options", "expected"),
    [
        ("tweets.js", f"window.YTD.tweets.part0 = {json.dumps(ARCHIVE, indent=2)}", {}, [A, B]),
        ("a.jsonl", PAGE, {}, [A, B]),
        ("a.json", PAGE, {}, [A, B]),
        ("a.jsonl", PAGE, {"text_column": "data.text", "where": {"data.lang": "en"}}, [A]),
        ("a.jsonl", PAGE, {"text_column": "includes.users.name"}, ["a b c d"]),
        ("a.jsonl", LONG, {}, [A]),
        (
            "a.json",
            {"data": [LONG["data"]], "errors": [{"a": "b"}]},
            {"text_column": "data.text"},
            [A],
        ),
        (
            "a.jsonl",
            {"a": [{"b": TURNS}]},
            {"text_column": "a.b.content", "where": {"a.b.role": "user"}},
            [A],
        ),
        ("a.csv", f"tweet,created_at\n{A},Mon Jan 01 10:00:00 UTC 2020", {}, [A]),
        ("a.json", LONG | {"includes": {"users": [{"name": "a b c d"}]}}, {}, [A]),
        ("a.jsonl", LONG, {"text_column": "data.text"}, [A]),
        ("a.jsonl", {"messages": TURNS}, USERS, [A]),
        ("a.jsonl", {"messages": TURNS}, {"text_column": "messages.content"}, [A, B]),
        (
            "a.jsonl",
            {"chat": {"turns": TURNS}},
            {"text_column": "chat.turns.content", "where": {"chat.turns.role": "user"}},
            [A],
        ),
        ("a.json", BESIDE, {"text_column": "body"}, [A, B]),
        ("a.json", BESIDE, {"text_column": "note"}, ["from the old system", "checked at night"]),
        ("a.csv", f"title,body\n{B},{A}", {}, [A]),
        (
            "a.csv",
            f'id,text\n1,"{A}\nwell, {B}"\n2,"it cost\nabout 1,000 pounds"',
            {},
            [f"{A}\nwell, {B}", "it cost\nabout 1,000 pounds"],
        ),
        (
            "a.csv",
            'id,text\n1,"great screen\n2,second review\n3,it is 15"',
            {"quoted": False},
            ['"great screen', "second review", 'it is 15"'],
        ),
    ],
)
def test_the_texts_come_out(write, name, content, options, expected):
    path = write(name, content if isinstance(content, str) else json.dumps(content))
    assert list(read_texts(path, **options)) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", json.dumps(BESIDE), "one of: 'body', 'note'"),
        ("a.csv", f"id,comment,review_text\n1,{A},{B}", "one of: 'comment', 'review_text'"),
        ("a.jsonl", json.dumps({"body": A, "answer": B}), "one of: 'body', 'answer'"),
        ("app.js", "const a = 1;", "not the tweets.js"),
    ],
)
def test_two_plausible_readings_are_both_named(write, name, content, message):
    with pytest.raises(InputError, match=message):
        list(read_texts(write(name, content)))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n1,"great screen\n2,second review\n3,it is 15"'),
        ("a.csv", 'text;stars\n"great screen;5\nso so, I think;3\nit is 15";4'),
        ("a.csv", 'id,text,n\n1,"great screen,5\n\n2,second review,\n3,it is 15",4'),
        ("a.tsv", 'id\ttext\n1\t"great screen\n\n2\tit is 15"'),
    ],
)
def test_a_quoted_cell_that_looks_like_rows_is_one_text_with_a_warning(write, name, content):
    path, cell = write(name, content), content.split('"')[1]
    with pytest.warns(UserWarning, match=r"look like rows.*sv:2\).*`quoted: false`"):
        assert list(read_texts(path)) == [cell]
    with warnings.catch_warnings(action="error"):
        assert list(read_texts(path, quoted=True)) == [cell]


def test_a_turn_has_its_own_label_and_its_conversation_as_document(write):
    path = write("a.jsonl", json.dumps({"messages": TURNS}))
    source = Source(files=str(path), text_column="messages.content", label_column="messages.role")
    assert [(t.label, t.group) for t in TextStream(source)] == [("user", A), ("assistant", A)]


def test_a_folders_readme_is_no_data_in_any_markup(write):
    for name in ("README.html", "readme.de.md", "LICENSE", "README.pdf"):
        write(f"d/{name}", "<p>about the data</p>")
    write("d/licence.csv", f"text\n{B}")
    assert list(read_texts(write("d/a.txt", A).parent)) == [A, B]


def test_a_file_can_be_one_text_with_its_folder_as_label(write, tmp_path):
    write("d/pos/1.txt", f"{A}\r\n\r\n{B}\r\n"), write("d/neg/2.txt", B), write("d/neg/3.txt", "")
    stream = TextStream(Source(files=str(tmp_path / "d"), format="whole_file"))
    assert [(text.text, text.label) for text in stream] == [(B, "neg"), (f"{A}\n\n{B}", "pos")]


def test_parquet_has_the_columns_of_its_folders(tmp_path):
    table = pd.DataFrame({"text": [A, B], "year": [2023, 2024], "place": ["a/b", "c d"]})
    table.to_parquet(tmp_path / "d", partition_cols=["year", "place"])
    assert list(read_texts(tmp_path / "d", where={"year": 2024})) == [B]
    assert list(read_texts(tmp_path / "d", where={"place": "a/b"})) == [A]


def test_stanzas_entities_are_read(write):
    rows = [("Ann", "B-PER"), ("Lee", "E-PER"), ("left", "O")]
    lines = (
        f"{n}\t{w}\t_\tX\t_\t_\t_\t_\t_\tend_char=3|ner={t}\n" for n, (w, t) in enumerate(rows, 1)
    )
    [sentence] = read_annotated(write("a.conllu", "".join(lines)), "ner")
    assert sentence.targets == [(((0, 2),), "PER")]


def test_a_dataframe_is_read_like_its_file():
    table = pd.DataFrame({"id": [1, 2, 3], "body": [A, None, B], "year": [2023, None, 2024]})
    assert list(read_texts(table, text_column="body")) == list(read_texts(table)) == [A, B]
    assert list(read_texts(table, where={"year": 2024})) == [B]
    assert list(read_texts(table["body"])) == [A, B]
    with pytest.raises(InputError, match="The DataFrame has no column 'bdy'"):
        list(read_texts(table, text_column="bdy"))


def test_only_the_asked_split_of_a_hub_dataset_is_fetched(write, monkeypatch):
    """A folder stands in for the hub. Its other split would fail if anything read it."""
    write("repo/train.jsonl", "{broken")
    folder, load = (
        write("repo/test.jsonl", json.dumps({"text": A})).parent,
        datasets.load_dataset_builder,
    )
    monkeypatch.setattr(
        datasets, "load_dataset_builder", lambda _, *a, **k: load(str(folder), *a, **k)
    )
    assert list(read_texts(dataset="some/data", split="test")) == [A]
    with pytest.raises(InputError, match="one of: train, test"):
        list(read_texts(dataset="some/data"))
