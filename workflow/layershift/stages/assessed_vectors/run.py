import functools

import h5py
import numpy as np

from layershift import store
from layershift.assessment.predictions import blocks
from layershift.encoding.encoder import Encoder
from layershift.encoding.head import Head
from layershift.stages.assessed_vectors import AssessedVectors
from layershift.stages.embed import reuse
from layershift.stages.embed.model import load_encoder
from layershift.stages.embed.together import embed_together
from layershift.stages.embed.vectors import embedded
from layershift.stages.job import Job


def run(settings: AssessedVectors, job: Job) -> None:
    encoder = load_encoder(settings, job)
    embed = functools.partial(_embed, encoder=encoder, head=Head.of(encoder))
    if settings.together:
        embed_together(settings, job, "assessed", embed)
    else:
        embed(settings, job)
        reuse.remove_copies(settings, job)


def _embed(settings: AssessedVectors, job: Job, encoder: Encoder, head: Head | None) -> None:
    shared = _shared_poolings(settings, job, encoder)
    poolings = [*settings.pooling, *([head.pooling] if head else []), *shared]
    settings = settings.model_copy(update={"pooling": poolings})
    with embedded(settings, job, encoder) as file:
        if head:
            last = store.Layer(file[head.pooling], -1)
            logits = np.concatenate(list(map(head.logits, blocks(last))))
            file.create_dataset("logits", data=logits, fletcher32=True)
            file.create_dataset("classes", data=head.labels, dtype=h5py.string_dtype())


def _shared_poolings(settings: AssessedVectors, job: Job, encoder: Encoder) -> list[str]:
    """The domains' poolings, as far as that costs none of the vectors that are already there."""
    wanted = encoder.resolve_poolings(settings.shared_poolings)
    for stored in reuse.own_poolings(settings, job):
        wanted = [pooling for pooling in wanted if pooling in stored]
    return wanted
