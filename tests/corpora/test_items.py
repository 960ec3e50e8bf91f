"""The ways in which people and tools write a text's labels, entities and tags."""

import json

import datasets
import numpy as np
import pytest

import in_process
from layershift import InputError
from layershift.adaptation import data
from layershift.assessment.new_labels import text_id
from layershift.assessment.sheets.matching import with_handed_back
from layershift.assessment.sheets.reading import read_sheets
from layershift.cli.label_columns import new_domains, with_label_column
from layershift.config import Source
from layershift.corpora.item_cells import items_in
from layershift.corpora.items import written
from layershift.corpora.reading import Reading
from layershift.corpora.tagged import SentenceStream, has_word_rows
from layershift.corpora.texts import TextStream
from layershift.disk import read_json
from layershift.stages.assessed_texts import AssessedTexts

TEXT, ENTITIES = "New York is not York", '[[0, 8, "LOC"], [16, 20, "PER"]]'
TAGS = ["B-LOC", "I-LOC", "O", "O", "B-PER"]
SPANS = [{"start": 0, "end": 9, "labels": ["LOC"]}, {"start": 16, "end": 20, "label": "PER"}]


@pytest.mark.parametrize(
    "cell",
    [
        ENTITIES,
        json.dumps(SPANS),
        str([SPANS, SPANS[::-1]]),
        str(TAGS),
        " ".join(TAGS),
        "I-LOC E-LOC O O S-PER",
        "[New  York](LOC) is not [York] (PER)",
        "[York](PER); [new york](LOC)",
    ],
)
def test_each_notation_gives_the_same_entities(cell):
    assert written(items_in(cell, TEXT, "entities")) == ENTITIES


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("[York](PER)", "'York' once, and the text has it twice"),
        ("[Oslo](LOC)", "the text has it nowhere"),
        ("[New York](LOC) [York(PER)", "is in no mark"),
        ("[New York](LOC), York: PER", "'York: PER' is in no mark"),
        ("[Yor](PER)", "the text has it nowhere"),
        ("O O", "5 words, and the label has tags for 2"),
        ("[1, 2, 0, 0, 3]", "Give the tags' names"),
        ("New York", r"as in \[Oslo\]\(LOC\)"),
        ('[[16, 40, "PER"]]', "no word from character 16 to 40"),
        (str([SPANS, []]), "people disagree"),
    ],
)
def test_an_ambiguous_label_says_why(cell, message):
    with pytest.raises(InputError, match=message):
        items_in(cell, TEXT, "entities")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *((cell, ["a", "b"]) for cell in ("a;b", "b, a", "a#b", "['a', 'b']", "[[['b', 'a']]]")),
        ('{"choices": ["a", "b"]}', ["a", "b"]),
        ("[0, 1, 1]", ["LABEL_1", "LABEL_2"]),
        ("['a' 'b']", ["a", "b"]),
        ("c#; a", ["a", "c#"]),
        ("x, y", ["x, y"]),
        *((cell, []) for cell in ("None", "[]", "none of these")),
    ],
)
def test_a_cell_of_labels(cell, expected):
    assert json.loads(written(items_in(cell, "", "multi_label", {"x, y", "c#"}))) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "New B-LOC\nYork I-LOC\nis O\nnot O\nYork B-PER\n"),
        ("a.tsv", "word\ttag\r\nNew\tB-LOC\r\nYork\tI-LOC\r\nis\tO\r\nnot\tO\r\nYork\tB-PER\r\n"),
        ("a.jsonl", json.dumps({"tokens": TEXT.split(), "ner_tags": TAGS, "label": "news"})),
        ("a.jsonl", json.dumps({"text": f" {TEXT}", "label": [[1, 9, "LOC"], [17, 21, "PER"]]})),
        ("a.csv", f'tokens,tags\n"{TEXT.split()}","{TAGS}"\n'),
        ("a.csv", f'tokens,tags\n"{np.array(TEXT.split())}","{np.array(TAGS)}"\n'),
        ("a.csv", f"text,tokens,label\n{TEXT},7,[New York](LOC) [York](PER)\n"),
    ],
)
def test_a_taggers_file_is_read_without_options(write, name, content):
    source = with_label_column(Source(files=[str(write(name, content))]), "entities")
    read = SentenceStream if has_word_rows(source) else TextStream
    assert [(t.text, t.label) for t in read(source, task="entities")] == [(TEXT, ENTITIES)]


def test_a_dataset_gives_the_names_of_its_tags(tmp_path):
    names = datasets.List(datasets.ClassLabel(names=["O", "B-LOC", "I-LOC", "B-PER"]))
    table = datasets.Dataset.from_dict({"tokens": [TEXT.split()], "ner_tags": [[1, 2, 0, 0, 3]]})
    table.cast_column("ner_tags", names).to_parquet(path := str(tmp_path / "a.parquet"))
    [text] = TextStream(with_label_column(Source(files=[path]), "entities"), task="entities")
    assert (text.text, text.label) == (TEXT, ENTITIES)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"{TEXT}\n"),
        ("a.conll", "\n".join(TEXT.split())),
        ("a.conll", "".join(f"{word}\tO\n" for word in TEXT.split())),
        ("a.csv", f"text,label\n{TEXT},news\n"),
    ],
)
def test_new_texts_need_no_tags(write, name, content):
    [source] = new_domains([Source(files=[str(write(name, content))])], None, "entities").values()
    read = SentenceStream if has_word_rows(source) else TextStream
    assert [(t.text, t.label) for t in read(source, task="entities")] == [(TEXT, None)]


def test_a_bad_first_label_is_an_error_and_numbers_can_be_named(write):
    files = [
        str(write("a.jsonl", json.dumps({"tokens": TEXT.split(), "ner_tags": [1, 2, 0, 0, 3]})))
    ]
    [source] = new_domains([Source(files=files)], None, "entities").values()
    with pytest.raises(InputError, match=r"a.jsonl:1: '1' is no entity.*name the numbers"):
        list(TextStream(source, task="entities"))
    names = {"0": "O", "1": "B-LOC", "2": "I-LOC", "3": "B-PER"}
    [text] = TextStream(source.model_copy(update={"labels": names}), task="entities")
    assert text.label == ENTITIES


@pytest.mark.parametrize(("task", "label"), [("single_label", "news"), ("entities", ENTITIES)])
def test_label_studio_gives_each_task_its_own_answers(write, task, label):
    result = [{"from_name": "ner", "value": span} for span in SPANS]
    tasks = [{"data": {"text": TEXT, "label": "news"}, "annotations": [{"result": result}]}]
    source = Source(files=[str(write("a.json", json.dumps(tasks)))], label_column="label")
    assert [text.label for text in TextStream(source, task=task)] == [label]


def handed_back(write, name, content, **options):
    texts = {"new": [TEXT, "b", "c", "d"]}
    source = Source(files=[str(write(name, content))], **options)
    entries, _ = read_sheets(source, "entities")
    labels, _ = with_handed_back(texts, {"new": [None] * 4}, entries, (), "entities", source.labels)
    return [label and label.name for label in labels["new"]]


def test_doccanos_empty_lists_are_answers_as_far_as_the_sheet_is_filled(write):
    rows = [("b", []), (TEXT, [[0, 8, "place"], [16, 20, "PER"]]), ("c", [])]
    lines = (json.dumps({"text": t, "text_id": text_id(t), "label": own}) for t, own in rows)
    found = handed_back(write, "a.jsonl", "\n".join(lines), labels={"place": "LOC"})
    assert found == [ENTITIES, "[]", None, None]


def test_label_studios_spans_empty_answers_and_disagreements(write):
    spans = [{"from_name": "label", "value": span} for span in SPANS]
    other = [{"value": {"start": 0, "end": 1, "labels": ["PER"]}}]
    answers = {TEXT: [spans, spans], "b": [[]], "c": [[], other], "d": []}
    tasks = [
        {"data": {"text": text}, "annotations": [{"result": each} for each in own]}
        for text, own in answers.items()
    ]
    found = handed_back(write, "a.json", json.dumps(tasks))
    assert found == [ENTITIES, "[]", "(people disagree)", None]


def test_a_target_that_looks_like_a_list_stays_as_it_is(write):
    source = Source(files=[str(write("a.csv", "text,y\na,[1]\nb,[]\n"))], label_column="y")
    found, _ = data.read(Reading.of(source), "seq2seq", "")
    assert [each.example["label"] for each in found] == ["[1]", "[]"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["a", "a", ""], ["a", "a", "none"]),
        (["a", "", ""], ["a", None, None]),
        (["a", "[]", ""], ["a", "[]", None]),
        (["[]", "[]", ""], [None] * 3),
    ],
)
def test_when_an_empty_label_of_a_new_text_means_that_it_has_none(write, tmp_path, cells, expected):
    rows = "".join(f"text number {n},{cell}\n" for n, cell in enumerate(cells * 8))
    source = {"files": [str(write("a.csv", f"text,label\n{rows}"))], "label_column": "label"}
    assessment = {"name": "it", "model": "m", "labelled": source, "new": [source | {"name": "new"}]}
    plan = in_process.plan_of(tmp_path, assessments=[assessment | {"task": "multi_label"}])
    [_, job] = plan.jobs(AssessedTexts)
    in_process.run(plan, job, {}, texts="texts", labels="labels", logged="logged")
    assert read_json(plan.results / "labels") == expected * 8
    objective = {"kind": "classify", "train": {"assessment": "it"}}
    with pytest.raises(ValueError, match="give one label to a text"):
        in_process.plan_of(
            tmp_path,
            assessments=[assessment | {"task": "multi_label"}],
            adaptations=[{"name": "a", "base": "m", "objectives": [objective]}],
        )
