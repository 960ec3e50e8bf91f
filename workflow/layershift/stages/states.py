"""Run a model once over a probe's dataset, block by block, into an HDF5 file."""

import itertools
import shutil
import time

import numpy as np

from layershift import store
from layershift.encoding.words import split_words
from layershift.errors import InputError
from layershift.stages import embed
from layershift.stages.job import Job, read_rows
from layershift.stages.model import load_encoder, provenance

_BLOCK_BYTES = 1 << 29


def run(job: Job) -> None:
    if job.settings["pooled"]:
        embed.run(job)
        return
    encoder, path = load_encoder(job), job.output("vectors")
    sentences = [row["words"] for row in read_rows(job.input("texts"))]
    pieces = split_words(encoder.tokenizer, sentences)
    starts = np.cumsum([0, *(len(sentence.ids) for sentence in pieces)])
    shape = (encoder.layers + 1, int(starts[-1]), encoder.hidden)
    piece_bytes = 4 * shape[0] * shape[2]
    size, free = piece_bytes * shape[1], shutil.disk_usage(path.parent).free
    job.say(f"writing {size / 1e6:,.0f} MB for {len(sentences):,} sentences")
    if size > free:
        raise InputError(
            f"{path} would take {size / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free. "
            "Set `max_texts` on that dataset, or point `results_dir` at a larger disk."
        )
    with store.create(path, provenance(job, encoder) | {"domain": job.settings["domain"]}) as file:
        word_lengths = np.concatenate([np.diff(sentence.offsets) for sentence in pieces])
        for name, lengths in (("sentence", list(map(len, sentences))), ("word", word_lengths)):
            offsets = store.add_column(file, f"{name}_offsets", 1 + len(lengths), np.int64)
            offsets[:] = np.cumsum([0, *lengths])
        if job.settings["store_text"]:
            words = list(itertools.chain.from_iterable(sentences))
            store.add_column(file, "words", len(words), str)[:] = words
        states, started = store.add_layers(file, "states", shape, "piece"), time.perf_counter()
        block_of = starts[:-1] * piece_bytes // _BLOCK_BYTES
        for block in np.unique(block_of):
            members = np.flatnonzero(block_of == block)
            job.progress(int(members[0]), len(pieces))
            results = encoder.piece_states([pieces[index].ids for index in members])
            states[:, starts[members[0]] : starts[members[-1] + 1]] = np.concatenate(
                results, axis=1
            )
        file.attrs["seconds"] = time.perf_counter() - started
