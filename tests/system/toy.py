"""A small study in a folder, for the checks that are too slow or invasive for the test suite."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml

sys.path.insert(0, str(Path(__file__).parents[1]))
import tiny

LAYERSHIFT = str(Path(sys.executable).with_name("layershift"))
TUNED = {"name": "tuned", "base": "tiny", "steps": 200}
STUDY = {
    "study": "toy",
    "models": [{"name": "tiny", "id": "my model"}],
    "domains": [{"name": name, "files": [f"{name} é.txt"]} for name in ("garden", "chat")],
    "sample": {"size": 40, "splits": 3},
    "embed": {"shard_size": 60, "device": "cpu"},
    "measures": ["mk_mmd", "variance_share"],
    "probes": [
        {
            "name": "pos",
            "task": "pos",
            "seeds": [0],
            "train": {"files": ["garden.conllu"]},
            "test": [{"name": "chat", "files": ["chat.conllu"]}],
        }
    ],
    "adaptations": [TUNED | {"objectives": [{"kind": "mlm", "train": {"domain": "chat"}}]}],
}
BY_MONTH = {"column": "created", "period": "month"}
TICKETS = {"name": "tickets", "files": ["tickets.csv"], "split_by": BY_MONTH}
DATED_STUDY = STUDY | {
    "domains": [TICKETS],
    "adaptations": [TUNED | {"objectives": [{"kind": "mlm", "train": {"files": ["chat é.txt"]}}]}],
    "assessments": [
        {
            "name": "topics",
            "model": "tiny",
            "labelled": {"files": ["labelled.csv"], "label_column": "topic"},
            "new": [TICKETS | {"label_column": "topic"}],
            "train": True,
        }
    ],
}


def write_study(folder):
    tiny.build_model("bert", folder / "my model")
    for name in ("garden", "chat"):
        (folder / f"{name} é.txt").write_text("\n".join(tiny.texts(name, 200)))
        (folder / f"{name}.conllu").write_text(tiny.conllu(name, 40, seed=1))
    (folder / "config.yaml").write_text(yaml.safe_dump(STUDY))


def write_dated_study(folder):
    """The model is a classifier, and the domains are two months. The first has some labels."""
    write_study(folder)
    tiny.build_classifier("bert", folder / "my model", steps=25)
    texts, labels = tiny.topics(1000)
    pd.DataFrame({"text": texts, "topic": labels}).to_csv(folder / "labelled.csv", index=False)
    (march, labels), (april, _) = tiny.topics(130, 1, slang=1), tiny.topics(130, 2, slang=6)
    days = [f"2024-{month}-{n % 30 + 1:02}" for month in ("03", "04") for n in range(130)]
    tickets = pd.DataFrame({"created": days, "text": march + april})
    tickets.assign(topic=pd.Series(labels[:40])).to_csv(folder / "tickets.csv", index=False)
    (folder / "config.yaml").write_text(yaml.safe_dump(DATED_STUDY))


def command(results, *options):
    """The `options` are Snakemake's."""
    return [LAYERSHIFT, "run", "--", *options, "--config", f"results_dir={results}"]


def run(folder, results, *options):
    return subprocess.run(command(results, *options), cwd=folder, capture_output=True, text=True)


def finish(folder, results, *options):
    done = run(folder, results, *options)
    assert done.returncode == 0, done.stderr


def assert_same_tables(folder, one, other):
    """But for the speed, the threads and the adapted model's folder, which say where a job ran."""
    paths = sorted((folder / one).glob("toy/tables/*.csv"))
    assert paths
    for path in paths:
        a, b = (
            pd.read_csv(own).drop(columns=["tokens_per_second", "threads", "id"], errors="ignore")
            for own in (path, folder / other / "toy/tables" / path.name)
        )
        pd.testing.assert_frame_equal(a, b, obj=path.name)
    print(f"{other}: the same {len(paths)} tables as in {one}")
