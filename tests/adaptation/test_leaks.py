"""Every text names its row and its customer, so these tests need none of the product's keys."""

import csv
import itertools
import re

import pytest

import in_process
from layershift import InputError
from layershift.disk import read_json, read_rows
from layershift.stages.select import Select
from layershift.stages.training_data import TrainingData

OPTIONS = [
    {},
    {"bare": True},
    {"sentences": True},
    {"tweets": True, "sentences": True, "bare": True},
]


@pytest.fixture
def file(tmp_path):
    with (tmp_path / "a.csv").open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["who", "label", "text"])
        for row in range(300):
            mark = f"Row{row}x by Who{row // 3}x"
            text = f"{mark}, @bob: it's late &amp; cold! See https://a.org/b for {mark}."
            writer.writerow([row // 3, "ab"[row % 2], text])
    return {"files": str(tmp_path / "a.csv")}


def marks(rows, kind):
    return {number for row in rows for number in re.findall(rf"(?i){kind}(\d+)x", row["text"])}


def prepared(tmp_path, domain, objective, **config):
    """The measured, tested and trained-on texts."""
    plan = in_process.plan_of(
        tmp_path,
        domains=[{"name": name, **domain} for name in "de"],
        sample={"size": 5, "splits": 2},
        adaptations=[{"name": "a", "base": "m", "objectives": [{"kind": "mlm", **objective}]}],
        **config,
    )
    inputs = in_process.training_inputs(plan)
    for job in plan.jobs(Select):
        in_process.run(plan, job, inputs, texts="s.jsonl", summary="summary.json")
        inputs["selections"] = ["s.jsonl"]
    in_process.run(plan, *plan.jobs(TrainingData), inputs, data="data.json", tests="tests.json")
    measured = [row for path in plan.results.glob("samples/*.jsonl") for row in read_rows(path)]
    trained = read_json(plan.results / "data.json")["objectives"]["mlm"]
    tested = read_json(plan.results / "tests.json")["mlm"].get("t", [])
    return measured, tested, trained["train"] + trained["dev"]


@pytest.mark.parametrize("held_out", OPTIONS)
@pytest.mark.parametrize("training", OPTIONS)
def test_no_reading_option_lets_a_measured_or_tested_record_in(tmp_path, file, held_out, training):
    test = {"name": "t", **file, **held_out, "random_texts": 15}
    objective = {"train": file | training, "test": [test]}
    measured, tested, trained = prepared(tmp_path, file | held_out, objective)
    held = marks(measured + tested, "row")
    assert len(held) > 25 and held.isdisjoint(marks(trained, "row"))
    assert len(marks(trained, "row")) == 300 - len(held)


@pytest.mark.parametrize("train", ["the domain", "its file, without groups", "a selection"])
def test_no_group_of_a_measured_or_tested_text_is_trained_on(tmp_path, file, train):
    selection = {"name": "s", "pool": file | {"bare": True}, "like": file, "scorer": "random"}
    source = {"the domain": {"domain": "d"}, "a selection": {"selection": "s"}}.get(train, file)
    objective = {"train": source, "test": [{"name": "t", "domain": "d", "max_texts": 30}]}
    selections = [selection] if "selection" in source else []
    measured, tested, trained = prepared(
        tmp_path, file | {"group_column": "who"}, objective, selections=selections
    )
    held = marks(measured + tested, "who")
    assert len(tested) == 30 and held.isdisjoint(marks(trained, "who"))
    assert len(marks(trained, "who")) == 100 - len(held) > 60


def test_groups_that_leave_nothing_to_train_on_are_named_as_the_cause(tmp_path, file):
    with pytest.raises(InputError, match="share a document or group"):
        prepared(tmp_path, file | {"group_column": "label"}, {"train": {"domain": "d"}})


def test_a_book_loses_only_the_paragraphs_that_are_measured(tmp_path, write):
    paragraphs = (f"This is Row{n}x of it. And Row{n}x goes on." for n in range(100))
    paragraphs = (f"Chapter {n}\n\n{p}" if n % 5 == 0 else p for n, p in enumerate(paragraphs))
    book = {"files": str(write("book.txt", "\n\n".join(paragraphs))), "format": "book"}
    measured, _, trained = prepared(tmp_path, book, {"train": {"domain": "d"}})
    assert marks(trained, "row") == {str(n) for n in range(100)} - marks(measured, "row")


@pytest.mark.parametrize("named_by", ["training", "a filtered test"])
def test_groups_count_whichever_side_names_them(tmp_path, file, named_by):
    grouped = file | {"group_column": "who"}
    test = {"name": "t", **file, "random_texts": 20}
    if named_by != "training":
        test |= grouped | {"where": {"label": "a"}}
    objective = {"train": grouped if named_by == "training" else file, "test": [test]}
    _, tested, trained = prepared(tmp_path, file, objective)
    assert marks(trained, "who") and marks(tested, "who").isdisjoint(marks(trained, "who"))


@pytest.mark.parametrize(
    "formats", list(itertools.permutations(["lines", "whole_file", "book"], 2))
)
def test_another_format_of_the_same_files_changes_nothing(tmp_path, write, formats):
    for n in range(60):
        write(f"d/{n}.txt", f"It starts with Row{n}x here\nand ends with Row{n + 100}x there")
    held_out, training = ({"files": str(tmp_path / "d"), "format": name} for name in formats)
    measured, _, trained = prepared(tmp_path, held_out, {"train": training})
    assert marks(trained, "row") and marks(measured, "row").isdisjoint(marks(trained, "row"))


@pytest.mark.parametrize("copy", ["RT @bob: {0} {1}", "{0}\n{1}"])
def test_a_retweet_or_a_sentence_in_another_file_is_a_copy(tmp_path, write, copy):
    pairs = [(f"Well, this is Row{n}x!", f"It's Row{n + 100}x, too.") for n in range(60)]
    domain = {
        "files": str(write("a.txt", "\n".join(map(" ".join, pairs)))),
        "sentences": True,
        "bare": True,
    }
    copies = write("b.txt", "\n".join(copy.format(*pair) for pair in pairs))
    measured, _, trained = prepared(tmp_path, domain, {"train": {"files": str(copies)}})
    assert marks(trained, "row") and marks(measured, "row").isdisjoint(marks(trained, "row"))
