"""Finish a small study with the installed layershift, and store it for later releases to open.

python tests/releases/make.py NAME     # writes tests/releases/NAME.tar.xz
"""

import csv
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pandas as pd
import yaml

TOPICS = {"files": ["topics.csv"], "label_column": "topic"}
TESTED = {"files": ["new-topics.csv"], "label_column": "topic"}
STUDY = {
    "study": "old",
    "models": [
        {"name": "tiny", "id": "model"},
        {"name": "untrained", "id": "model", "random_weights": True},
    ],
    "domains": [{"name": name, "files": [f"{name}.txt"]} for name in ("garden", "chat")],
    "sample": {"size": 8, "splits": 2},
    "embed": {"pooling": ["mean", "auto"], "store_text": False},
    "measures": ["coral", "variance_share"],
    "probes": [
        {
            "name": "pos",
            "task": "pos",
            "models": ["tiny"],
            "seeds": [0],
            "training": {"max_epochs": 2},
            "train": {"files": ["train.conllu"]},
            "test": [{"name": "clinic", "files": ["test.conllu"]}],
        },
        {
            "name": "topic",
            "task": "classify",
            "models": ["tiny"],
            "train": TOPICS,
            "test": [{"name": "new", **TESTED}],
        },
    ],
    "adaptations": [
        {
            "name": "tuned",
            "base": "tiny",
            "steps": 4,
            "learning_rate": 0.003,
            "precision": "float32",
            "objectives": [
                {"kind": "classify", "train": TOPICS, "test": [{"name": "new", **TESTED}]}
            ],
        }
    ],
    "assessments": [
        {
            "name": "topics",
            "model": "tuned",
            "labelled": {"files": ["assessed.csv"], "label_column": "topic"},
            "new": [{"name": "may", "files": ["may.txt"]}],
            "to_label": 25,
        }
    ],
}


def write_study(folder):
    sys.path.insert(0, str(Path(__file__).parents[1]))
    import tiny

    tiny.build_model("bert", folder / "model", hidden_size=16, num_hidden_layers=2)
    for name in ("garden", "chat"):
        (folder / f"{name}.txt").write_text("\n".join(tiny.texts(name, 30, seed=1)))
    (folder / "train.conllu").write_text(tiny.conllu("garden", 20, seed=2))
    (folder / "test.conllu").write_text(tiny.conllu("clinic", 5, seed=3))
    for name, count, seed in (("topics", 15, 4), ("new-topics", 5, 5), ("assessed", 15, 6)):
        rows = [
            (t, topic) for topic in ("garden", "clinic") for t in tiny.texts(topic, count, seed)
        ]
        with (folder / f"{name}.csv").open("w", newline="") as stream:
            csv.writer(stream).writerows([("text", "topic"), *rows])
    may = [text for topic in ("garden", "clinic") for text in tiny.texts(topic, 20, seed=7)]
    (folder / "may.txt").write_text("\n".join(may))


def run(folder, study):
    (folder / "config.yaml").write_text(yaml.safe_dump(study))
    subprocess.run([Path(sys.executable).with_name("layershift"), "run"], cwd=folder, check=True)


def with_labels(folder):
    """The study with its sheet filled in where it lies. The first 20 texts are of the garden."""
    sheet = "results/old/assessments/topics/to_label.csv"
    rows = pd.read_csv(folder / sheet)
    rows["label"] = ["garden" if row < 20 else "clinic" for row in rows["row"]]
    rows.to_csv(folder / sheet, index=False)
    return STUDY | {"assessments": [STUDY["assessments"][0] | {"new_labels": {"files": [sheet]}}]}


def trim(folder):
    """Drop what is large and says nothing of the formats, and this machine's paths."""
    for name in ("results/old/logs", ".snakemake/log"):
        shutil.rmtree(folder / name)
    for path in (folder / "results/old/report.html", *folder.glob("results/old/figures/*.*g")):
        path.unlink()
    for record in folder.glob(".snakemake/metadata/*"):
        record.write_text(record.read_text().replace(sys.executable, "python"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_study(folder := Path(scratch))
        run(folder, STUDY)
        run(folder, with_labels(folder))
        trim(folder)
        with tarfile.open(Path(__file__).with_name(f"{sys.argv[1]}.tar.xz"), "w:xz") as archive:
            archive.add(folder, ".")
