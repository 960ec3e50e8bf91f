"""How far bfloat16 moves the shift and an assessment from those in float32.

python benchmarks/assessment/precision.py
"""

import time

import numpy as np
from domains import DISTILBERT, MINILM
from speed import sample

import layershift

TEXTS = 500
CASES = [
    (MINILM, "crisislex-t6-sandy", "crisislex-t6-alberta"),
    (MINILM, "hint3-curekart-train", "hint3-curekart-test"),
    (DISTILBERT, "sst2-test", "custrev"),
]


def results(model, precision, labelled, new):
    encoder, texts = layershift.Encoder(model, precision=precision), [t.text for t in labelled]
    start = time.perf_counter()
    vectors = {"old": encoder.embed(texts), "new": encoder.embed(new)}
    seconds = time.perf_counter() - start
    found = layershift.assess(encoder, texts, [t.label for t in labelled], {"new": new})
    numbers = {
        "seconds": seconds,
        "shift": layershift.analyse(vectors, measures=[]).tables["shift"]["value"].item(),
        "accuracy": found.verdicts["new"].now["accuracy"].value,
    }
    return numbers, found.tables["predictions"][["predicted", "corrected"]]


if __name__ == "__main__":
    for model, source, target in CASES:
        sides = sample(source, TEXTS), [t.text for t in sample(target, TEXTS)]
        (exact, labels), (rough, others) = (
            results(model, p, *sides) for p in ("float32", "bfloat16")
        )
        print(model, source, {k: np.round([exact[k], rough[k]], 5).tolist() for k in exact})
        print("  labels that differ:", (labels != others).mean().to_dict(), flush=True)
