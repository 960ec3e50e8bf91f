"""An assessment through the real workflow: from the command, to labels, to a corrected model."""

import csv
import shutil
from collections import Counter

import pandas as pd
import pytest
import transformers

import in_process
import layershift
import tiny
from layershift.assessment.tables import ESTIMATES, PREDICTIONS
from layershift.disk import read_json, read_rows, write_json
from layershift.stages.assessed_texts import AssessedTexts
from layershift.stages.pin import Pin
from layershift.stages.retrain import Retrain

pytestmark = pytest.mark.xdist_group("assessment")

OLD, LABELS = tiny.topics(120)
NEW, TRUTH = tiny.topics(80, seed=1, slang=6)
NEW[0] = "=1+1 <img src=x onerror=alert(1)> the rose, é"
COMMAND = ["layershift", "assess", "old.csv", "May's.csv", "--model", "head", "--to-label", "30"]
COMMAND += ["--no-figures"]
STUDY = "results/old-to-may-s"
ASSESSMENT = {
    "name": "topics",
    "model": "head",
    "labelled": {"files": "old.csv", "label_column": "label"},
    "new": {"name": "may", "files": "May's.csv"},
}


@pytest.fixture(scope="module")
def assessed(unrun, classifier):
    project = unrun()
    shutil.copytree(classifier, project.folder / "head")
    pd.DataFrame({"text": OLD, "label": LABELS}).to_csv(project.folder / "old.csv", index=False)
    pd.DataFrame({"text": NEW}).to_csv(project.folder / "May's.csv", index=False)
    project.config = {"study": "toy", "models": [{"name": "head", "id": "head"}]}
    project.first_run = project.call(*COMMAND)
    assert project.first_run.returncode == 0, project.first_run.stderr
    return project


def test_the_command_and_python_agree(assessed, classifier):
    found = layershift.assess(classifier, OLD, LABELS, {"may-s": NEW})
    for table in (ESTIMATES, PREDICTIONS):
        stored = table.read(assessed.folder / STUDY / f"tables/{table.name}.csv")
        same = [column for column in stored if column not in ("source", "label")]
        pd.testing.assert_frame_equal(stored[same], found.tables[table.name][same], atol=1e-4)
    assert stored["source"][0] == "May's.csv:2"
    assert "Does the classifier still work on “may-s”?" in assessed.first_run.stdout
    written = read_json(assessed.folder / STUDY / "findings.json")
    [stored], verdict = written["assessments"], found.verdicts["may-s"]
    assert stored["accuracy"]["value"] == pytest.approx(verdict.now["accuracy"].value, abs=1e-4)
    assert written["domains"]["may-s"]["classifier"] == verdict.loss
    assert "<img src=x" not in (assessed.folder / STUDY / "report.html").read_text()


def test_labels_come_back_from_a_spreadsheet_and_the_model_does_not_run_again(assessed, tmp_path):
    project = assessed.copy(tmp_path)
    path = project.folder / STUDY / "assessments/classifier/to_label.csv"
    sheet = pd.read_csv(path, encoding="utf-8-sig")
    sheet.assign(label="plant").to_csv(project.folder / "refused.csv")
    failed = project.call(*COMMAND, "--new-labels", "refused.csv")
    assert len(sheet) == 30 and "'plant' is none of the classifier's classes" in failed.stderr
    sheet["label"] = [f" {TRUTH[row].title()}" for row in sheet["row"][:25]] + [""] * 5
    sheet.sort_values("text").to_csv(path, sep=";", index=False, quoting=csv.QUOTE_ALL)
    saved, done = path.read_bytes(), project.call(*COMMAND, "--new-labels", path)
    assert "by the labels of 25 new texts" in done.stdout and "vectors" not in done.stderr
    assert path.read_bytes() == saved
    further = pd.read_csv(second := path.with_stem("to_label-2"))
    assert len(further) == 30 and set(further["id"]).isdisjoint(sheet["id"][:25])
    sheets = pd.read_csv(project.folder / STUDY / "tables/assessed.csv")["next_sheets"]
    assert sheets.item().splitlines() == ["to_label-2.csv", "to_label.xlsx"]
    predictions = PREDICTIONS.read(project.folder / STUDY / "tables/predictions.csv")
    assert all(predictions["corrected"][row].lower() == TRUTH[row] for row in sheet["row"][:25])

    project.edit(f"{STUDY}/study.yaml", "  to_label: 30", "  use_labels: false")
    further.assign(label=[TRUTH[row] for row in further["row"]]).to_excel(
        second.with_suffix(".xlsx")
    )
    done = project.call(*COMMAND, "--new-labels", second.with_suffix(".xlsx"))
    assert "by the labels of 55 new texts" in done.stdout
    assert "use_labels: false" in (project.folder / STUDY / "study.yaml").read_text()

    project.edit("May's.csv", NEW[sheet["row"][1]], "another text")
    second.with_suffix(".xlsx").unlink()
    done = project.call(*COMMAND)
    assert "One answer is set aside" in done.stdout and "30 labels that you gave" in done.stderr
    assert len(pd.read_csv(path.with_name("all_labels.csv"))) == 55


def test_the_map_that_a_mismatch_shows_is_the_one_to_write(assessed, tmp_path):
    project = assessed.copy(tmp_path)
    project.edit("old.csv", ",plants", ",1")
    failed = project.call(*COMMAND, "--labelled-option", "labels={1: green}")
    assert failed.returncode == 1 and """'labels={"1": "PLANTS"}'""" in failed.stderr
    done = project.call(*COMMAND, "--labelled-option", 'labels={"1": "PLANTS"}')
    assert done.returncode == 0 and "vectors" not in failed.stderr + done.stderr


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("May's.csv", "text\n", "May's.csv is empty"),
        ("old.csv", "text,topic\nsome words here,a\n", "--label-column"),
        ("old.csv", "text,label\n" + "some words here,a\n" * 30, "only one class"),
    ],
)
def test_bad_files_get_a_clear_error(assessed, tmp_path, file, content, message):
    project = assessed.copy(tmp_path)
    (project.folder / file).write_text(content)
    failed = project.call(*COMMAND)
    assert failed.returncode == 1 and message in failed.stderr and "Traceback" not in failed.stderr


def test_corrected_labels_train_a_model_that_can_be_assessed_in_turn(assessed, tmp_path):
    project = assessed.copy(tmp_path)
    pd.DataFrame({"text": [*OLD, *NEW], "label": [*LABELS, *TRUTH]}).to_csv(
        project.folder / "all.csv"
    )
    objective = {
        "kind": "classify",
        "train": {"assessment": "topics"},
        "test": [{"name": "old", **ASSESSMENT["labelled"]}],
    }
    again = {
        "name": "again",
        "model": "fixed",
        "labelled": {"files": "all.csv", "label_column": "label"},
    }
    project.config |= {
        "assessments": [ASSESSMENT, ASSESSMENT | again],
        "adaptations": [{"name": "fixed", "base": "topics", "steps": 2, "objectives": [objective]}],
        "report": {"show_texts": False},
    }
    _, said = project.finish()
    predictions = PREDICTIONS.read(project.results / "tables/predictions.csv")
    corrected = dict(
        zip(NEW, predictions.query("assessment == 'topics'")["corrected"], strict=True)
    )
    train = read_json(project.results / "training/fixed.json")["objectives"]["classify"]["train"]
    assert len(train) == 72 and all(corrected[row["text"]] == row["label"] for row in train)
    assert "72 texts of `labelled` do not measure fixed" in said
    assert set(predictions["text"]) == {""}
    trained = transformers.pipeline("text-classification", project.results / "models/fixed")
    assert trained(OLD[0])[0]["label"] == "PLANTS"

    june = [ASSESSMENT["new"], {"name": "june", "files": "old.csv"}]
    stale = project.stale(assessments=[ASSESSMENT, ASSESSMENT | again | {"new": june}])
    assert {job for job in stale if "vectors" in job or "adapt" in job} == {
        "assessed_vectors fixed again.june"
    }


def test_a_corrected_model_is_trained_again_only_for_other_data(classifier, tmp_path, capsys):
    source = {"files": [str(tmp_path)], "label_column": "label"}
    assessment = ASSESSMENT | {"labelled": source, "new": {"name": "may", **source}, "train": "v2"}
    models = [{"name": "head", "id": str(classifier)}]
    (tmp_path / "texts.csv").write_text("text,label\n")
    plan = in_process.plan_of(tmp_path, models=models, assessments=[assessment])
    in_process.run(plan, plan.jobs(Pin)[0], {}, pin="pin.json")
    (plan.results / "models/v2").mkdir(parents=True)
    examples = [
        {"text": t, "label": x.upper(), "origin": "old"} for t, x in zip(OLD, LABELS, strict=True)
    ]

    def run(train, tested):
        old = [each | {"predicted": "PLANTS"} for each in tested]
        write_json(plan.results / "data.json", {"train": train, "new": [], "old": old})
        inputs, [job] = {"pin": "pin.json", "data": "data.json"}, plan.jobs(Retrain)
        tables = in_process.run(plan, job, inputs, trained="models/v2/training.json")
        return tables["retrained"].set_index("dataset").loc["old"], capsys.readouterr().out

    scores, _ = run(examples[:40], examples[40:60])
    assert (scores["before"], scores["after"], scores["fixed"]) == (0.5, 1, 10)
    scores, said = run(examples[:40], examples[40:])
    assert "keeping the trained model" in said and scores["texts"] == 80
    assert "the earlier model is now" in run(examples[:30], examples[40:])[1]


def test_groups_named_like_handles_stay_apart_and_copies_join_them(write, tmp_path):
    rows = [
        f"{text},{label},@user{n // 10}"
        for n, (text, label) in enumerate(zip(OLD, LABELS, strict=True))
    ]
    old = write(
        "old.csv", "\n".join(["text,label,author", *rows, f"{OLD[0].upper()},plants,@user1"])
    )
    labelled = {"files": [str(old)], "label_column": "label", "group_column": "author"}
    new = {"name": "new", "files": [str(old)]}
    assessment = {"name": "a", "model": "m", "labelled": labelled, "new": new}
    plan = in_process.plan_of(tmp_path, assessments=[assessment])
    in_process.run(
        plan, plan.jobs(AssessedTexts)[0], {}, texts="a.jsonl", labels="a.json", logged="log.json"
    )
    sizes = Counter(row["group"] for row in read_rows(plan.results / "a.jsonl"))
    assert sorted(sizes.values())[-1] >= 21 and len(sizes) > 5
