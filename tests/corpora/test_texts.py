import bz2
import csv
import gzip
import io
import json
import lzma

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from layershift import InputError, normalise_tweet, read_texts
from layershift.config import Source
from layershift.corpora.texts import TextStream

TEXTS = ["The printer is on fire, again.", "Où est ma commande; merci", "It works well now"]


def table(delimiter=",", header=("id", "text", "topic"), ending="\n"):
    out = io.StringIO()
    rows = [header, *((i, text, "review") for i, text in enumerate(TEXTS))]
    csv.writer(out, delimiter=delimiter, lineterminator=ending).writerows(rows)
    return out.getvalue()


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\n".join(TEXTS)),
        ("a.txt", "\ufeff" + " \r\n\r\n".join(TEXTS)),
        ("a.txt.gz", gzip.compress("\n".join(TEXTS).encode())),
        ("a.csv.bz2", bz2.compress(table().encode())),
        ("a.jsonl.xz", lzma.compress(json_lines(*({"text": t} for t in TEXTS)).encode())),
        ("A.CSV", "\ufeff" + table(ending="\r\n")),
        ("a.csv", table(";")),
        ("a.csv", "sep=;\n" + table(";")),
        ("a.csv", table("\t")),
        ("a.tsv", table("\t")),
        ("a.tsv", table(";")),
        ("a.csv", "id,via,about\n" + "".join(f'T{n},text,"{t}"\n' for n, t in enumerate(TEXTS))),
        ("a.csv", ",abstract\n" + "".join(f'{n},"{t}"\n' for n, t in enumerate(TEXTS))),
        ("a.json", json.dumps({"about": "my own data", "data": [{"text": t} for t in TEXTS]})),
        ("a.json", json.dumps({"id": dict(enumerate("abc")), "text": dict(enumerate(TEXTS))})),
        ("a.jsonl", json_lines(*({"text": t} for t in [float("nan"), *TEXTS]))),
        ("a.csv", table(header=("ID", " Text ", "Topic"))),
        (
            "a.csv",
            table(header=("", "what they wrote", "topic")).replace("what they wrote", "post"),
        ),
        ("a.csv", "Ticket export\n\n" + table()),
        ("a.csv", "Text,,\nMade in May, by us,\n,,\n" + table() + ",,\n\n"),
        ("a.csv", table() + "id,text,topic\n"),
        ("a.csv", "text\n" + "".join(f'"{text}"\n' for text in TEXTS)),
        ("a.json", json.dumps([{"id": "x", "body": t} for t in TEXTS], indent=1)),
        ("a.json", json.dumps(TEXTS)),
        ("a.csv", "Source:,Helpdesk,Q1\n" + table()),
        ("a.csv", "Saved by:,me,today\n\n" + table()),
        ("a.json", json.dumps({"texts": TEXTS})),
        ("a.json", json.dumps({"id": [*"abc"], "text": TEXTS})),
        ("a.json", json.dumps({"head": {"ms": 3}, "hits": {"docs": [{"text": t} for t in TEXTS]}})),
        ("a.json", json.dumps({t: {"text": t, "tags": [{}] * (t == TEXTS[0])} for t in TEXTS})),
        ("a.json", json.dumps({str(i): {"text": t} for i, t in enumerate(TEXTS)})),
        ("a.json", json_lines(*({"Text": t} for t in TEXTS))),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_files_as_people_save_them_give_the_same_texts(write, name, content):
    assert list(read_texts(write(name, content))) == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.txt", "fine\ncafé\n".encode("cp1252"), {}, r"line 2.*`encoding`"),
        ("a.txt", "hello".encode("utf-16"), {}, "`encoding`"),
        ("a.txt.gz", gzip.compress(b"a b c\n" * 999)[:-9], {}, "whole"),
        ("a.txt", "a", {"text_column": "x"}, "`text_column` is for table"),
        ("a.txt", "a", {"colum": "x"}, "unknown key"),
        ("a.xls", "PK", {}, "save it as"),
        ("a.xlsx", "PK", {}, "Check that the file is whole"),
        ("a.parquet", "PAR1", {}, "Check that the file is whole"),
        ("a.csv", table(), {"sheet": "x"}, "`sheet` is for xlsx"),
        ("a.csv", "q,a\nwhy is it so,it just is so\n", {}, "`text_column` to one of: 'q', 'a'"),
        ("a.csv", table(), {"text_column": "txt"}, "Did you mean 'text'"),
        ("a.csv", table(), {"where": {"topik": "x"}}, "Did you mean 'topic'"),
        ("a.csv", "text,text\na,b\n", {"text_column": "text"}, "2 columns are called"),
        ("a.csv", "id,text\n1,a b c\n2,d, e\n3,f g h\n", {}, "line 3: 3 cells"),
        ("a.csv", "text\nwell, hello there\nno, not you\n", {}, "line 2: 2 cells"),
        ("a.csv", 'id,text\n1,"never closed\n2,b\n', {}, "line 2.*quotation mark"),
        ("a.csv", "this has no header\nand neither has this\n", {}, "Add a header"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', {}, "line 2: not valid JSON"),
        ("a.jsonl", '{"body": "a"}\n', {"text_column": "bdy"}, "Did you mean 'body'"),
        ("a.tsv", "ham\tOk lar\nham\tsee you at the gate\n", {}, "looks like data"),
        ("a.tsv", 'id\ttext\n1\t"I love it\n2\tthe screen is 5"\n', {}, "line 2.*`quoted: false`"),
        ("a.txt", '{"text": "a"}\n', {}, "Set `format`"),
        ("a.txt", table("\t"), {}, "Set `format` to table"),
        ("a.json", json.dumps({"about": "my own data", "data": TEXTS}), {}, "'about', 'data'"),
        (
            "a.jsonl",
            json_lines({"by": "Bot of ours", "turns": [{"said": TEXTS[0]}]}),
            {},
            "'turns'",
        ),
        ("a.jsonl", f'{{"text": {"1" * 5000}}}', {}, "thousands of digits"),
        ("a.txt.zst", b"\x28\xb5\x2f\xfdjunk" * 9, {}, "Cannot read"),
        ("a.jsonl", "[\n]", {}, "`format: json`"),
        ("a.jsonl", '{"text": ["The", "cat"]}', {}, "list of words"),
        ("a.csv", "author,正文\nJohn Q Smith,今天天气真的很好\n", {}, "cannot tell which"),
        ("a.xml", "<a><b></a>", {}, "broken XML"),
        ("a.xml", "<tmx/>", {}, "no MedlineCitation"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_file_that_cannot_be_read_for_sure_is_told_why(write, name, content, options, message):
    with pytest.raises(InputError, match=message):
        list(read_texts(write(name, content), **options))


def test_a_table_without_a_header_has_numbered_columns(write):
    path = write("a.tsv", "ham\tOk lar\nspam\tWin now\n")
    assert list(read_texts(path, header=False, text_column=2)) == ["Ok lar", "Win now"]


def test_a_named_json_column_is_the_one_read_also_inside_lists(write):
    record = {"text": "short", "full_text": "other", "Turns": [{"Said": "a b"}, {"said": "c d"}]}
    path = write("a.jsonl", json_lines(record))
    assert list(read_texts(path, text_column="text")) == ["short"]
    assert list(read_texts(path, text_column="turns.said")) == ["a b", "c d"]


@pytest.mark.parametrize(
    ("above", "below", "footers"),
    [("", "Total,3\n\n", 1), ("```csv\n", "```\n", 1), ("```\n", 'SUM:,"1,200.5"\n```\n', 2)],
)
def test_totals_and_a_fence_below_a_table_are_no_texts(write, above, below, footers):
    path = write("a.csv", f"{above}text,stars\nit never came,1\ntotal,1\nas I hoped,5\n{below}")
    stream = TextStream(Source(files=[str(path)]))
    assert [each.text for each in stream] == ["it never came", "total", "as I hoped"]
    assert stream.dropped["footer"] == footers


@pytest.mark.parametrize("last", ["Total,6", "Total,", "Sum,€ 1 200"])
def test_the_user_is_told_of_a_row_that_is_taken_for_totals(write, last):
    path = write("a.csv", f"text,stars\nit never came,1\nas I hoped,5\n{last}\n")
    with pytest.warns(UserWarning, match=r"taken for the table's totals.*a\.csv:4\)"):
        assert list(read_texts(path)) == ["it never came", "as I hoped"]


@pytest.mark.parametrize(
    "table",
    [
        "text,label\npartial,0\ntotal,1\n",
        "text,is it ok\npartial,0\ntotal,1\n",
        "text,label\nit never came,late\ntotal,billing\n",
        "text,label\nit never came,1\nas I hoped,0\nsum,0\ntotal,1\n",
        "text,created\nit never came,2025-03-01\ntotal,2025-03-02\n",
        "text\nit never came\ntotal\n",
    ],
)
def test_the_word_total_is_a_text_where_it_can_be_one(write, table):
    rows = table.splitlines()[1:]
    assert list(read_texts(write("a.csv", table))) == [row.split(",")[0] for row in rows]


def test_a_row_that_ends_before_its_text_is_counted_as_such(write):
    path = write("a.csv", "id\ttext\n1\tone\n2\tcut\nin two\n3\tthree\n")
    stream = TextStream(Source(files=[str(path)], delimiter=r"\t"))
    assert len(list(stream)) == 3 and stream.dropped == {"too_few_cells": 1}


def test_data_with_the_name_of_a_marker_is_read(write, tmp_path):
    (
        write("license.csv", "text\none"),
        write("_started_tickets.txt", "two"),
        write("_started_7", "x"),
    )
    assert sorted(read_texts(tmp_path)) == ["one", "two"]


def test_prose_beside_a_heading_or_like_one_is_kept(write):
    path = write("a.txt", "CHAPTER I\nIt was dark.\n\nChapter 3 of the Act says so.\n")
    assert list(read_texts(path, format="book")) == [
        "It was dark.",
        "Chapter 3 of the Act says so.",
    ]


def test_cells_are_never_retyped(write):
    path = write("a.csv", "id,text\n1,NA\n2,null\n3,007\n4,=1+1\n")
    assert list(read_texts(path)) == ["NA", "null", "007", "=1+1"]


def test_only_a_line_end_ends_a_line(write):
    lines = ["one\u2028text", "form\x0cfeed", 'an "unpaired quote', "next\x85line"]
    assert list(read_texts(write("a.txt", "\n".join(lines)))) == lines


def test_encoding_quoting_and_filters_are_options(write):
    path = write("a.tsv", 'lang\ttext\nEN\t"café\nde\tnein\nen\tb\nen\tc\n'.encode("utf-16"))
    options = {"encoding": "utf-16", "quoted": False, "where": {"lang": "en"}, "max_texts": 2}
    assert list(read_texts(path, **options)) == ['"café', "b"]


def test_folders_and_globs_read_each_file_once(write, tmp_path):
    (
        write("d/b.txt", "two"),
        write("d/a[1].txt", "one"),
        write("d/.hidden", "no"),
        write("d/README.md", "no"),
    )
    assert list(read_texts(tmp_path / "d")) == ["one", "two"]
    assert list(read_texts([tmp_path / "d/a[1].txt", tmp_path / "d/*.txt"])) == ["one", "two"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.text('ab ,;"\n\té', min_size=1).map(str.strip).filter(bool), min_size=1),
    st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_wrote_is_read_back(tmp_path_factory, texts, delimiter):
    path = tmp_path_factory.mktemp("csv") / "a.csv"
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    assert list(read_texts(path, quoted=True)) == texts


def test_a_book_gives_the_sentences_of_its_body(write):
    book = (
        "Title: A Test\n\n*** START OF THE PROJECT GUTENBERG EBOOK A TEST ***\n\nCHAPTER I.\n\n"
        'Mr. Gray came\nhome. "It is _very_ late. Go\naway," she said.\n\nI\nknow.\n\n'
        "End of the Project Gutenberg EBook\n\n*** END OF THE PROJECT GUTENBERG EBOOK ***\nLicence."
    )
    assert list(read_texts(write("a.txt", book.replace("\n", "\r\n")), format="book")) == [
        "Mr. Gray came home.",
        '"It is very late.',
        'Go away," she said.',
        "I know.",
    ]


@pytest.mark.parametrize(
    "frame",
    ["<MedlineCitationSet>{}{}</MedlineCitationSet>", "<S><A>{}</A><A>{}</A></S>"],
)
def test_pubmed_keeps_inline_markup_as_text_and_leaves_the_rest(write, frame):
    full = (
        "<MedlineCitation><PMID>1</PMID><Article><Abstract>"
        "<AbstractText>CO<sub>2</sub> rose. So did heat.</AbstractText>"
        "<CopyrightInformation>Ours.</CopyrightInformation></Abstract></Article>"
        "<OtherAbstract><AbstractText>Autre.</AbstractText></OtherAbstract></MedlineCitation>"
    )
    path = write("a.xml", frame.format(full, "<MedlineCitation><PMID>2</PMID></MedlineCitation>"))
    stream = TextStream(Source(files=[str(path)]))
    assert [(t.text, t.group) for t in stream] == [("CO2 rose.", "1"), ("So did heat.", "1")]
    assert stream.dropped == {"no_abstract": 1}


@pytest.mark.parametrize(
    ("raw", "normalised"),
    [
        ("@bob_1 see https://t.co/x &amp; mail a@b.org", "@USER see HTTPURL & mail a@b.org"),
        ("見てhttps://a.jp/bこれ https://t.co/x,it is", "見て HTTPURL これ HTTPURL,it is"),
        ("http://t.co/ahttp://t.co/b@bob", "HTTPURL HTTPURL @USER"),
        ("ok👍🏽🇫🇷", "ok :thumbs_up_medium_skin_tone: :France:"),
        (".@bob (www.a.org/b), this&not that &amp;lt;3", ".@USER (HTTPURL), this&not that <3"),
        (
            "look:\nhttp://t.co/x😂 awww.so cute https…",
            "look: HTTPURL :face_with_tears_of_joy: awww.so cute HTTPURL",
        ),
    ],
)
def test_tweets_are_normalised_once_and_for_all(raw, normalised):
    assert normalise_tweet(raw) == normalised
    assert normalise_tweet(normalised) == normalised


STREAM = json_lines(
    {"delete": {}},
    {"text": "hi @bob"},
    {"text": "cut…", "extended_tweet": {"full_text": "the whole of it"}},
    {
        "text": "RT @a: cu…",
        "retweeted_status": {"text": "cu…", "extended_tweet": {"full_text": "all"}},
    },
    {"text": "RT @a: by hand"},
)


def test_stream_records_give_full_texts_and_counted_skips(write):
    stream = TextStream(Source(files=[str(write("00.json", STREAM))], tweets=True))
    assert [text.text for text in stream] == ["hi @USER", "the whole of it"]
    assert stream.dropped == {"no_text": 1, "retweet": 2}


def test_retweets_and_placeholders_are_options(write):
    path = write("a.jsonl", STREAM)
    kept = list(read_texts(path, tweets=True, retweets=True))
    assert kept[2:] == ["RT @USER: all", "RT @USER: by hand"]
    assert next(read_texts(path, tweets=True, placeholders=False)) == "hi"


def test_half_an_emoji_in_json_does_not_stop_a_run(write):
    assert list(read_texts(write("a.jsonl", r'{"text": "cut \ud83d"}'))) == ["cut \ufffd"]


def test_the_language_filter_takes_texts_of_several_lines(write, language_model):
    path = write("a.jsonl", json_lines({"text": "good morning\nmy friends"}, {"text": "der hund"}))
    options = {"language_model": language_model}
    assert list(read_texts(path, language="en", **options)) == ["good morning\nmy friends"]
    assert list(read_texts(write("b.txt", "GOOD MORNING\nDER HUND"), language="en", **options)) == [
        "GOOD MORNING"
    ]
    with pytest.raises(InputError, match="knows no language 'english'"):
        read_texts(path, language="english", **options)


def test_labels_in_a_file_of_their_own_must_line_up(write):
    texts, labels = write("t.txt", "a\nb\n"), write("l.txt", "0\n1\n")
    assert list(read_texts(texts, label_files=labels, labels={1: None})) == ["a"]
    with pytest.raises(InputError, match="differ in length"):
        list(read_texts(texts, label_files=write("short.txt", "0\n")))
