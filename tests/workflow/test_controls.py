"""A second real run, with the controls on and the user's text kept out of the results."""

import re

import h5py
import pandas as pd
import pytest

import tiny

pytestmark = pytest.mark.xdist_group("controls")


@pytest.fixture(scope="module")
def private(unrun):
    project = unrun()
    for name in ("garden", "chat"):
        (project.folder / f"{name}.txt").write_text("\n".join(tiny.texts(name, 400)))
    train = {"files": ["data/train.conllu"], "max_texts": 20}
    done = project.run(
        models=[{"name": "tiny", "id": "my model", "random_weights": True}],
        domains=[{"name": name[:2], "files": [f"{name}.txt"]} for name in ("garden", "chat")],
        sample={"size": 20, "splits": 2, "match_length": True, "by_group": True},
        embed={"store_text": False},
        measures=["mk_mmd", "a_distance"],
        report={"show_texts": False},
        probes=[
            {
                "name": "ner",
                "task": "ner",
                "seeds": 0,
                "train": train,
                "test": [{"name": "t", **train}],
            }
        ],
    )
    assert done.returncode == 0, done.stderr
    return project.results


def test_nothing_that_is_passed_on_holds_the_users_words(private):
    words = re.compile(rb"gardener|sparrow|admires|yeets|UNESCO")
    assert words.search((private / "samples/ga.jsonl").read_bytes())
    shared = [private / "report.html", *private.glob("[ft]*/*"), *private.rglob("*.h5")]
    assert [path.name for path in shared if words.search(path.read_bytes())] == []
    assert len([path for path in shared if path.suffix == ".h5"]) == 3


def test_the_controls_reach_the_results(private):
    samples = [pd.read_json(private / f"samples/{name}.jsonl", lines=True) for name in ("ga", "ch")]
    first, second = (sorted(sample["text"].str.count(" ")) for sample in samples)
    assert first == second
    with h5py.File(private / "embeddings/tiny/ga.h5") as file:
        assert list(file["group"]) == list(samples[0]["group"]) and file.attrs["random_weights"]
    with h5py.File(next(private.glob("states/tiny/*.h5"))) as file:
        assert len(file["sentence_offsets"]) == 20 + 1
