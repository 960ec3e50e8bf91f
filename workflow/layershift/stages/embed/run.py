import functools

from layershift.stages.embed import Embed, reuse
from layershift.stages.embed.model import load_encoder
from layershift.stages.embed.together import embed_together
from layershift.stages.embed.vectors import embed
from layershift.stages.job import Job


def run(settings: Embed, job: Job) -> None:
    if settings.together:
        each = functools.partial(embed, encoder=load_encoder(settings, job))
        embed_together(settings, job, "samples", each)
    else:
        embed(settings, job)
        reuse.remove_copies(settings, job)
