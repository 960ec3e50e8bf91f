"""Writing the vectors of a set of texts, block by block, so that memory does not grow with it."""

import contextlib
import dataclasses
import itertools
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import h5py
import numpy as np
import pandas as pd

from layershift import store
from layershift.disk import read_rows
from layershift.encoding.encoder import Encoder
from layershift.segmentation import count_words
from layershift.stages.embed import reuse
from layershift.stages.embed.manifest import Manifest, row_digest
from layershift.stages.embed.model import load_encoder, provenance, stored_outputs
from layershift.stages.encoding import Encoding
from layershift.stages.job import Job

Row = dict[str, Any]

_BLOCK = 1000  # texts
_CARRIED_COLUMNS = {"text": str, "split": np.int32, "group": np.int32}


def embed(
    settings: Encoding, job: Job, part: slice = slice(None), encoder: Encoder | None = None
) -> None:
    with embedded(settings, job, encoder or load_encoder(settings, job), part):
        pass


@contextlib.contextmanager
def embedded(
    settings: Encoding, job: Job, encoder: Encoder, part: slice = slice(None)
) -> Iterator[h5py.File]:
    """The job's file with its vectors, while more can still be added to it."""

    def rows() -> Iterator[Row]:
        return itertools.islice(read_rows(job.input("texts")), part.start, part.stop)

    manifest, attributes = _described(settings, job, encoder, rows())
    with contextlib.ExitStack() as stack:
        earlier = stack.enter_context(reuse.earlier_vectors(settings, job, attributes, manifest))
        is_new = reuse.is_new(earlier, len(manifest.rows))
        if is_new.sum() > settings.shard_size:
            is_new &= ~pd.Series(manifest.keys()).duplicated().to_numpy()
            _save_shards(settings, job, encoder, itertools.compress(rows(), is_new), is_new.sum())
            job = dataclasses.replace(job, is_quiet=True)
            saved = reuse.earlier_vectors(settings, job, attributes, manifest, after_shards=True)
            earlier = stack.enter_context(saved)
        file = stack.enter_context(store.create(job.output("vectors"), attributes))
        _fill(file, rows(), len(is_new), settings, encoder, earlier, job)
        yield file


def _described(
    settings: Encoding, job: Job, encoder: Encoder, rows: Iterable[Row]
) -> tuple[Manifest, dict[str, Any]]:
    """The manifest and the attributes of a file with these rows."""
    manifest = Manifest(settings.job_version, settings.encoder.seed, list(map(row_digest, rows)))
    return manifest, provenance(settings, job, encoder, manifest) | {
        "poolings": encoder.resolve_poolings(settings.pooling),
        "auto_pooling": encoder.resolve_poolings(["auto"])[0],
    }


def _save_shards(
    settings: Encoding, job: Job, encoder: Encoder, rows: Iterator[Row], count: int
) -> None:
    """Embed these rows into files that are no outputs, so that a kill loses at most one of them."""
    folder, quiet = reuse.shards_of(settings, job), dataclasses.replace(job, is_quiet=True)
    for done in range(0, count, settings.shard_size):
        job.progress(done, int(count))
        shard = [{"text": row["text"]} for row in itertools.islice(rows, settings.shard_size)]
        _, attributes = _described(settings, job, encoder, shard)
        with store.create(folder / f"{attributes['manifest']}.h5", attributes) as file:
            _fill(file, iter(shard), len(shard), settings, encoder, [], quiet)


def _fill(
    file: h5py.File,
    rows: Iterator[Row],
    total: int,
    settings: Encoding,
    encoder: Encoder,
    earlier: Sequence[reuse.Earlier],
    job: Job,
) -> None:
    block, outputs = list(itertools.islice(rows, _BLOCK)), stored_outputs(settings, encoder)
    carried = [
        n for n in _CARRIED_COLUMNS if n in block[0] and (settings.store_text or n != "text")
    ]
    shape, poolings = (encoder.layers + 1, total, encoder.hidden), store.poolings(file)
    stored = {pooling: store.Layers.add(file, pooling, shape, "text") for pooling in poolings}
    kinds = {n: _CARRIED_COLUMNS[n] for n in carried} | {"token_count": np.int32, "truncated": bool}
    columns = {name: store.add_column(file, name, total, kind) for name, kind in kinds.items()}
    words, subwords, is_new = 0, 0, reuse.is_new(earlier, total)
    seconds = sum(each.seconds(each.file["token_count"][:]) for each in earlier)
    for start in range(0, total, _BLOCK):
        job.progress(start, total)
        here, started = slice(start, start + len(block)), time.perf_counter()
        tokens = encoder.tokenise([row["text"] for row in block])
        new = list(map(tuple, itertools.compress(tokens.ids, is_new[here])))
        distinct = {ids: number for number, ids in enumerate(dict.fromkeys(new))}
        pooled = encoder.pool(list(map(list, distinct)), poolings, outputs)
        seconds += time.perf_counter() - started if new else 0
        for pooling, layers in stored.items():
            vectors = np.empty((len(outputs), len(block), encoder.hidden), np.float32)
            vectors[:, is_new[here]] = pooled[pooling][:, [distinct[ids] for ids in new]]
            for each in earlier:
                if len((found := each.within(here)).rows):
                    vectors[:, found.rows - start] = each.take(
                        pooling, found.places, layers.numbers
                    )
            layers.write(here, vectors)
        for name in carried:
            columns[name][here] = [row[name] for row in block]
        columns["token_count"][here] = [len(ids) for ids in tokens.ids]
        columns["truncated"][here] = np.array(tokens.full_lengths) > encoder.max_length
        words += sum(count_words(row["text"]) for row in block)
        subwords += sum(tokens.full_lengths) - encoder.frame_length * len(block)
        block = list(itertools.islice(rows, _BLOCK))
    file.attrs.update(words=words, pieces_per_word=subwords / max(1, words), seconds=seconds)
