import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from layershift import store
from layershift.disk import read_rows
from layershift.measures.rounding import is_one_point
from layershift.selection.recovery import precisions
from layershift.selection.scorers import scorers
from layershift.stages.job import Job
from layershift.stages.recovery import RECOVERY, Recovery


def run(settings: Recovery, job: Job) -> None:
    texts = [row | {"domain": p.stem} for p in job.inputs["texts"] for row in read_rows(p)]
    seed = settings.seed
    trials = (
        _on_layers(settings, job)
        if job.inputs["vectors"]
        else _on_words([t["text"] for t in texts], seed)
    )
    rows = [
        keys | row
        for keys, features in trials
        for row in precisions(scorers(seed)[keys["scorer"]], features, texts, seed)
    ]
    job.write(RECOVERY, rows)


def _on_words(texts: list[str], seed: int) -> Iterator[tuple[dict[str, Any], Any]]:
    for name, scorer in scorers(seed).items():
        if scorer.read:
            yield {"scorer": name}, scorer.read(texts)


def _on_layers(settings: Recovery, job: Job) -> Iterator[tuple[dict[str, Any], Any]]:
    names = [name for name, scorer in scorers(0).items() if not scorer.read]
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(store.read(path)) for path in job.inputs["vectors"]]
        for pooling in store.poolings(files[0], settings.poolings):
            stored = [store.Layers(file, pooling) for file in files]
            for layer in stored[0].numbers:
                job.progress(layer, len(stored[0]))
                vectors = np.vstack([layers[layer] for layers in stored])
                keys = {"model": settings.reader, "pooling": pooling, "layer": layer}
                for name in () if is_one_point(vectors) else names:
                    yield keys | {"scorer": name}, vectors.astype(np.float64)
