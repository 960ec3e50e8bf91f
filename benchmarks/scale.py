"""Processor time and peak memory as the input grows tenfold, and of all measures on large splits.

python benchmarks/scale.py [sampling] [embedding] [measures]
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from measuring import measure, write_lines

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MEASURES = """
import numpy as np
from layershift.measures.curves import measure_layers
from layershift.measures.domain import Split
from layershift.registry.measures import MEASURES

vectors = np.random.default_rng(0).standard_normal((1, 20_000, 768), dtype=np.float32)
x, y = Split(vectors, slice(0, 10_000)), Split(vectors, slice(10_000, 20_000))
measure_layers(x, y, list(MEASURES), permutations=199)
"""


def job(folder, stage, settings, inputs, outputs):
    """One job as the workflow starts it."""
    files = {"inputs": inputs, "outputs": outputs}
    paths = {side: {k: [str(folder / v)] for k, v in own.items()} for side, own in files.items()}
    request = {"stage": stage, "settings": settings, "results": str(folder), **paths}
    request |= {"environment": {}, "code": "", "is_forced": True, "may_fork": False}
    request |= {"gpu_slots": [], "gpus": 0}
    return measure(sys.executable, "-m", "layershift.runtime", json.dumps(request), folder / "log")


def compare(what, costs):
    (few, small), (many, large) = costs.items()
    print(
        f"{what}: {few:,} take {small}; {many:,} take {large}; "
        f"time × {large.seconds / small.seconds:.1f}, "
        f"memory × {large.megabytes / small.megabytes:.2f}"
    )


def sampling(folder):
    def cost(lines):
        source = {"files": [str(write_lines(folder / "lines.txt", lines, seed=0))]}
        settings = {"domain": "a", "seed": 0, "sample": {}, "domains": {"a": {"source": source}}}
        outputs = {"texts": "a.jsonl", "counts": "a.json", "copies": "a.npy"}
        return job(folder, "sample", settings, {}, outputs)

    compare("sampling lines", {lines: cost(lines) for lines in (10**6, 10**7)})


def embedding(folder):
    """In one job, without shards. Four words a text keep it short."""
    (folder / "pin.json").write_text(json.dumps({"id": MODEL, "revision": None}))
    encoder = dict(max_length=None, prefix="", random_weights=False, precision="float32", seed=0)
    settings = {"domain": "a", "pooling": ["mean"], "store_text": True, "encoder": encoder}
    settings |= {"model": "m", "device": "cpu"}

    def cost(texts):
        lines = write_lines(folder / "lines.txt", texts, seed=0).read_text().splitlines()
        rows = (json.dumps({"text": " ".join(line.split()[:4]), "split": 0}) for line in lines)
        (folder / "a.jsonl").write_text("\n".join(rows))
        return job(
            folder, "embed", settings, {"pin": "pin.json", "texts": "a.jsonl"}, {"vectors": "a.h5"}
        )

    compare("embedding texts", {texts: cost(texts) for texts in (5000, 50_000)})


def measures(folder):
    print(
        f"all measures on one layer of 2 × 10,000 × 768: {measure(sys.executable, '-c', MEASURES)}"
    )


PARTS = {part.__name__: part for part in (sampling, embedding, measures)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    for name in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Path(scratch))
