"""Embed a sample into an HDF5 file, block by block, so that memory does not grow with it."""

import itertools
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from layershift import store
from layershift.stages.job import Job, read_rows
from layershift.stages.model import load_encoder, provenance

_BLOCK = 1000  # texts
_CARRIED_COLUMNS = {"text": str, "split": np.int32, "group": np.int32}


def run(job: Job) -> None:
    encoder = load_encoder(job)
    poolings = encoder.resolve_poolings(job.settings["pooling"])
    total, given = sum(1 for _ in _rows(job)), set(next(_rows(job)))
    carried = [name for name in _CARRIED_COLUMNS if name in given]
    if not job.settings["store_text"]:
        carried.remove("text")
    attributes = provenance(job, encoder) | {"domain": job.settings["domain"], "poolings": poolings}
    with store.create(job.output("vectors"), attributes) as file:
        for pooling in poolings:
            store.add_layers(file, pooling, (encoder.layers + 1, total, encoder.hidden), "text")
        for name in carried:
            store.add_column(file, name, total, _CARRIED_COLUMNS[name])
        store.add_column(file, "token_count", total, np.int32)
        store.add_column(file, "truncated", total, np.bool_)
        rows, words, pieces, started = _rows(job), 0, 0, time.perf_counter()
        for start in range(0, total, _BLOCK):
            job.progress(start, total)
            block = list(itertools.islice(rows, _BLOCK))
            here = slice(start, start + len(block))
            tokens = encoder.tokenise([row["text"] for row in block])
            for pooling, vectors in encoder.pool(tokens.ids, poolings).items():
                file[pooling][:, here] = vectors
            for name in carried:
                file[name][here] = [row[name] for row in block]
            file["token_count"][here] = [len(ids) for ids in tokens.ids]
            file["truncated"][here] = np.array(tokens.full_lengths) > encoder.max_length
            words += sum(len(row["text"].split()) for row in block)
            pieces += sum(tokens.full_lengths) - encoder.frame_length * len(block)
        seconds = time.perf_counter() - started
        file.attrs.update(words=words, pieces_per_word=pieces / words, seconds=seconds)


def _rows(job: Job) -> Iterator[dict[str, Any]]:
    """All texts, or those of the job's shard."""
    return itertools.islice(read_rows(job.input("texts")), *job.settings.get("rows", [None]))
