"""The commands of docs/tutorial.md, read from the page and run as they stand."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

import layershift
import tiny
from layershift.disk import read_json
from layershift.locations import workflow_root

DOCS = workflow_root() / "docs"
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TOPICS = {"account", "billing", "delivery"}


def test_the_tutorial_leads_from_an_export_to_a_corrected_model(tmp_path, monkeypatch, warm):
    page = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    (_, setup), *steps = re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", page)
    # The first block installs layershift, which has been done, and copies this folder.
    assert "cp -r docs/tutorial " in setup
    monkeypatch.chdir(shutil.copytree(DOCS / "tutorial", tmp_path / "tutorial"))

    # A local folder takes precedence over the hub id, so the commands need no change.
    words = re.findall(r"[a-z]+|[.,?]", Path("tickets.py").read_text(encoding="utf-8").lower())
    monkeypatch.setattr(tiny, "WORDS", sorted(set(words)))
    tiny.build_model("bert", MODEL, num_hidden_layers=1)

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment, variables = os.environ | warm() | {"PATH": path}, {}
    for language, code in steps:
        if language == "python":
            exec(code, variables)
        else:
            done = subprocess.run(
                [language, "-ec", code], env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, code + done.stderr

    for mentioned in re.findall(r"`(results/[^`]+)`", page):
        assert Path(mentioned).exists()

    comparisons = read_json(Path("results/export-by-month/findings.json"))["comparisons"]
    [shifted] = [each for each in comparisons if each["significant"]]
    assert shifted["domain"] == "export-2025-04" and "plus" in shifted["terms"]

    tables = layershift.load("results/march-to-april").tables
    accuracy = tables["estimates"].query("metric == 'accuracy'").set_index("estimator")["value"]
    assert accuracy["measured_corrected"] > accuracy["measured"]
    assert len(variables["likely_errors"]) == 5

    # The page promises a test set that neither the correction nor the training has seen.
    tested = set(pd.read_csv("april-test.csv")["text"])
    predictions = tables["predictions"]
    passed_back = set(predictions["text"][predictions["label"].isin(TOPICS)])
    training = read_json(Path("results/march-to-april/training/corrected.json"))
    trained = {row["text"] for row in training["objectives"]["classify"]["train"]}
    assert len(tested) == len(passed_back) == 100 and tested.isdisjoint(passed_back | trained)
    assert trained and trained <= set(pd.read_csv("april.csv")["text"])

    scores = tables["adaptation"].query("metric == 'accuracy' and dataset != 'dev'")
    assert len(scores.groupby(["dataset", "stage"])) == 4  # April and March, before and after
    assert set(variables["classify"].model.config.id2label.values()) == TOPICS
