"""The commands of docs/tutorial.md, read from the page and run on a tiny model."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import tiny
from layershift.disk import read_json
from layershift.locations import workflow_root

DOCS = workflow_root() / "docs"
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
RESULTS = Path("results/export-assessed-by-week")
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
    # Other tests draw the figure files, which take long.
    steps = [(kind, code.replace("--model ", "--no-figures --model ")) for kind, code in steps]

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment, variables = os.environ | warm() | {"PATH": path}, {}
    for language, code in steps:
        if language == "python":
            exec(code, variables)
        else:
            done = subprocess.run(
                [language, "-ec", code], env=environment, capture_output=True, text=True
            )
            assert done.returncode == (3 if "--fail-below" in code else 0), code + done.stderr

    for mentioned in re.findall(r"`(results/[^`]+)`", page):
        assert Path(mentioned).exists()

    found = read_json(RESULTS / "findings.json")
    shifted = {c["domain"][-2:]: c["terms"] for c in found["comparisons"] if c["significant"]}
    assert list(shifted) == ["15", "16", "17"] and all("plus" in own for own in shifted.values())
    samples = [each["labels"]["sample"] for each in found["assessments"]]
    assert samples == [None, None, None, "sheet", "assumed random"]

    [retrained] = found["retrained"]
    assert retrained["new"]["texts"] > 50 and retrained["old"]["texts"] == 100
    assert all(each["review"]["target"] == 0.9 for each in found["assessments"])
    assert set(variables["classify"].model.config.id2label.values()) == TOPICS
