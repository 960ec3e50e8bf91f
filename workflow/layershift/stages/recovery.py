"""Try the scorers on the samples: those that read words, or else those on one model's layers."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from layershift import store
from layershift.adaptation.selection.recovery import precisions
from layershift.adaptation.selection.scorers import scorers
from layershift.measures.rounding import is_one_point
from layershift.stages.job import Job, read_rows
from layershift.tables import write_table


def run(job: Job) -> None:
    texts = [row | {"domain": p.stem} for p in job.inputs["texts"] for row in read_rows(p)]
    seed = job.settings["seed"]
    trials = (
        _on_layers(job) if job.inputs["vectors"] else _on_words([t["text"] for t in texts], seed)
    )
    rows = [
        keys | row
        for keys, features in trials
        for row in precisions(scorers(seed)[keys["scorer"]], features, texts, seed)
    ]
    write_table(job.output("recovery"), rows)


def _on_words(texts: list[str], seed: int) -> Iterator[tuple[dict[str, Any], Any]]:
    for name, scorer in scorers(seed).items():
        if scorer.read:
            yield {"scorer": name}, scorer.read(texts)


def _on_layers(job: Job) -> Iterator[tuple[dict[str, Any], Any]]:
    names = [name for name, scorer in scorers(0).items() if not scorer.read]
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(store.read(path)) for path in job.inputs["vectors"]]
        for pooling in store.poolings(files[0]):
            for layer in range(depth := len(files[0][pooling])):
                job.progress(layer, depth)
                vectors = np.vstack([file[pooling][layer] for file in files])
                keys = {"model": job.settings["model"], "pooling": pooling, "layer": layer}
                for name in () if is_one_point(vectors) else names:
                    yield keys | {"scorer": name}, vectors.astype(np.float64)
