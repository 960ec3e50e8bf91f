import itertools
import shutil
import time

import h5py
import numpy as np

from layershift import store
from layershift.disk import read_rows
from layershift.encoding.encoder import Encoder, Output
from layershift.encoding.words import Subwords, split_words
from layershift.errors import InputError
from layershift.stages.embed import reuse
from layershift.stages.embed.manifest import Manifest, row_digest
from layershift.stages.embed.model import load_encoder, provenance, stored_outputs
from layershift.stages.embed.vectors import embed
from layershift.stages.job import Job
from layershift.stages.states import States

_BLOCK_BYTES = 1 << 29


def run(settings: States, job: Job) -> None:
    if settings.pooled:
        embed(settings, job)
    else:
        _write_states(settings, job)
    reuse.remove_copies(settings, job)


def _write_states(settings: States, job: Job) -> None:
    encoder, path = load_encoder(settings, job), job.output("vectors")
    rows = list(read_rows(job.input("texts")))
    sentences = [row["words"] for row in rows]
    subwords = split_words(encoder.tokenizer, sentences)
    shape = (encoder.layers + 1, sum(len(sentence.ids) for sentence in subwords), encoder.hidden)
    outputs = stored_outputs(settings, encoder)
    size, free = 4 * len(outputs) * shape[1] * shape[2], shutil.disk_usage(path.parent).free
    job.say(f"writing {size / 1e6:,.0f} MB for {len(sentences):,} sentences")
    if size > free:
        raise InputError(
            f"{path} would take {size / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free. "
            "Set `embed.layers` or that dataset's `max_texts`, or choose another `results_dir`."
        )
    manifest = Manifest(settings.job_version, settings.encoder.seed, list(map(row_digest, rows)))
    attributes = provenance(settings, job, encoder, manifest)
    with (
        reuse.earlier_vectors(settings, job, attributes, manifest) as earlier,
        store.create(path, attributes) as file,
    ):
        word_lengths = np.concatenate([np.diff(sentence.offsets) for sentence in subwords])
        for name, lengths in (("sentence", list(map(len, sentences))), ("word", word_lengths)):
            offsets = store.add_column(file, f"{name}_offsets", 1 + len(lengths), np.int64)
            offsets[:] = np.cumsum([0, *lengths])
        if settings.store_text:
            words = list(itertools.chain.from_iterable(sentences))
            store.add_column(file, "words", len(words), str)[:] = words
        store.Layers.add(file, "states", shape, "piece")
        _fill(file, subwords, encoder, outputs, earlier, job)


def _fill(
    file: h5py.File,
    sentences: list[Subwords],
    encoder: Encoder,
    outputs: list[Output],
    earlier: list[reuse.Earlier],
    job: Job,
) -> None:
    starts, stored = _sentence_starts(file), store.Layers(file, "states")
    others = [(each, _sentence_starts(each.file)) for each in earlier]
    seconds = sum(each.seconds(np.diff(its_starts)) for each, its_starts in others)
    is_new = reuse.is_new(earlier, len(sentences))
    block_of = starts[:-1] * 4 * len(outputs) * encoder.hidden // _BLOCK_BYTES
    for block in np.unique(block_of):
        members = np.flatnonzero(block_of == block)
        job.progress(int(members[0]), len(sentences))
        new, started = members[is_new[members]], time.perf_counter()
        states = dict(
            zip(new, encoder.subword_states([sentences[n].ids for n in new], outputs), strict=True)
        )
        seconds += time.perf_counter() - started if len(new) else 0
        for each, its_starts in others:
            found = each.within(slice(members[0], members[-1] + 1))
            if kept := [np.arange(*its_starts[place : place + 2]) for place in found.places]:
                ends = np.cumsum([len(rows) for rows in kept])[:-1]
                taken = each.take("states", np.concatenate(kept), stored.numbers)
                states.update(zip(found.rows, np.split(taken, ends, axis=1), strict=True))
        joined = np.concatenate([states[member] for member in members], axis=1)
        stored.write(slice(starts[members[0]], starts[members[-1] + 1]), joined)
    file.attrs["seconds"] = seconds


def _sentence_starts(file: h5py.File) -> np.ndarray:
    return file["word_offsets"][:][file["sentence_offsets"][:]]
