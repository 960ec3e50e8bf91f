import functools
from itertools import islice

import h5py
import numpy as np

from layershift import store
from layershift.assessment.predictions import blocks
from layershift.disk import read_rows
from layershift.encoding.encoder import Encoder
from layershift.encoding.heads.base import Head
from layershift.encoding.heads.finding import head_or_tagger
from layershift.encoding.heads.tagger import Tagger
from layershift.stages.assessed_vectors import AssessedVectors
from layershift.stages.embed import reuse
from layershift.stages.embed.model import load_encoder
from layershift.stages.embed.together import embed_together
from layershift.stages.embed.vectors import embedded
from layershift.stages.job import Job


def run(settings: AssessedVectors, job: Job) -> None:
    encoder = load_encoder(settings, job)
    head = (
        head_or_tagger(encoder, settings.task, settings.zero_shot) if settings.runs_head else None
    )
    embed = functools.partial(_embed, encoder=encoder, head=head)
    if settings.together:
        embed_together(settings, job, "assessed", embed)
    else:
        embed(settings, job)
        reuse.remove_copies(settings, job)


def _embed(
    settings: AssessedVectors, job: Job, encoder: Encoder, head: Head | Tagger | None
) -> None:
    shared = _shared_poolings(settings, job, encoder)
    poolings = [*settings.pooling, *([head.pooling] if head else []), *shared]
    domain = "".join(settings.assessed.partition(".")[1:])
    of_rivals = [f"assessed/{settings.model}/{name}{domain}.h5" for name in settings.rivals]
    changes = {"pooling": poolings, "related": [*settings.related, *of_rivals]}
    settings = settings.model_copy(update=changes)
    with embedded(settings, job, encoder) as file:
        if isinstance(head, Tagger):
            _add_words(file, head, job)
        elif head:
            last = store.Layer(file[head.pooling], -1)
            texts = (row["text"] for row in read_rows(job.input("texts")))
            parts = (head.logits([*islice(texts, len(block))], block) for block in blocks(last))
            logits = np.concatenate(list(parts))
            file.create_dataset("logits", data=logits, fletcher32=True)
        if head:
            file.create_dataset("classes", data=head.labels, dtype=h5py.string_dtype())


def _add_words(file: h5py.File, tagger: Tagger, job: Job) -> None:
    is_tokenised = next(read_rows(job.input("texts"))).get("is_tokenised", False)
    texts = (row["text"] for row in read_rows(job.input("texts")))
    for block in tagger.blocks(texts, is_tokenised):
        job.progress(int(block.places[:, 0].max(initial=0)), len(file["truncated"]))
        for name, array in block._asdict().items():
            store.append(file, f"word_{name}", array)


def _shared_poolings(settings: AssessedVectors, job: Job, encoder: Encoder) -> list[str]:
    """The domains' poolings, as far as that costs none of the vectors that are already there."""
    wanted = encoder.resolve_poolings(settings.shared_poolings)
    for stored in reuse.own_poolings(settings, job):
        wanted = [pooling for pooling in wanted if pooling in stored]
    return wanted
