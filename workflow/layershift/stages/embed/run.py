"""Block by block, so that memory does not grow with the sample."""

import contextlib
import itertools
import time
from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np

from layershift import store
from layershift.disk import read_rows
from layershift.encoding.encoder import Encoder, Output
from layershift.segmentation import count_words
from layershift.stages.embed import reuse
from layershift.stages.embed.manifest import Manifest, row_digest
from layershift.stages.embed.model import load_encoder, provenance, stored_outputs
from layershift.stages.encoding import Encoding
from layershift.stages.job import Job

Rows = Iterator[dict[str, Any]]

_BLOCK = 1000  # texts
_CARRIED_COLUMNS = {"text": str, "split": np.int32, "group": np.int32}


def run(settings: Encoding, job: Job) -> None:
    embed(settings, job, slice(None))
    reuse.remove_copies(settings, job)


def embed(settings: Encoding, job: Job, part: slice) -> None:
    with embedded(settings, job, load_encoder(settings, job), part):
        pass


@contextlib.contextmanager
def embedded(
    settings: Encoding, job: Job, encoder: Encoder, part: slice = slice(None)
) -> Iterator[h5py.File]:
    """The job's file with its vectors, while more can still be added to it."""

    def rows() -> Rows:
        return itertools.islice(read_rows(job.input("texts")), part.start, part.stop)

    manifest = Manifest(settings.job_version, settings.encoder.seed, list(map(row_digest, rows())))
    attributes = provenance(settings, job, encoder, manifest) | {
        "poolings": encoder.resolve_poolings(settings.pooling),
        "auto_pooling": encoder.resolve_poolings(["auto"])[0],
    }
    carried = [name for name in _CARRIED_COLUMNS if name in next(rows())]
    if not settings.store_text:
        carried.remove("text")
    with (
        reuse.earlier_vectors(settings, job, attributes, manifest) as earlier,
        store.create(job.output("vectors"), attributes) as file,
    ):
        total = len(manifest.rows)
        for pooling in attributes["poolings"]:
            store.Layers.add(file, pooling, (encoder.layers + 1, total, encoder.hidden), "text")
        for name in carried:
            store.add_column(file, name, total, _CARRIED_COLUMNS[name])
        store.add_column(file, "token_count", total, np.int32)
        store.add_column(file, "truncated", total, np.bool_)
        _fill(file, rows(), carried, encoder, stored_outputs(settings, encoder), earlier, job)
        yield file


def _fill(
    file: h5py.File,
    rows: Rows,
    carried: list[str],
    encoder: Encoder,
    outputs: list[Output],
    earlier: reuse.Earlier,
    job: Job,
) -> None:
    poolings, total = store.poolings(file), len(earlier.places)
    words, subwords = 0, 0
    seconds = earlier.seconds(earlier.file["token_count"][:]) if earlier.file else 0.0
    for start in range(0, total, _BLOCK):
        job.progress(start, total)
        block = list(itertools.islice(rows, _BLOCK))
        here, started = slice(start, start + len(block)), time.perf_counter()
        tokens, places = encoder.tokenise([row["text"] for row in block]), earlier.places[here]
        is_new = places < 0
        new = encoder.pool(list(itertools.compress(tokens.ids, is_new)), poolings, outputs)
        seconds += time.perf_counter() - started if is_new.any() else 0
        for pooling, vectors in new.items():
            stored = store.Layers(file, pooling)
            if not is_new.all():
                joined = np.empty((len(vectors), len(block), encoder.hidden), np.float32)
                joined[:, is_new] = vectors
                joined[:, ~is_new] = earlier.take(pooling, places[~is_new], stored.numbers)
                vectors = joined
            stored.write(here, vectors)
        for name in carried:
            file[name][here] = [row[name] for row in block]
        file["token_count"][here] = [len(ids) for ids in tokens.ids]
        file["truncated"][here] = np.array(tokens.full_lengths) > encoder.max_length
        words += sum(count_words(row["text"]) for row in block)
        subwords += sum(tokens.full_lengths) - encoder.frame_length * len(block)
    file.attrs.update(words=words, pieces_per_word=subwords / words, seconds=seconds)
