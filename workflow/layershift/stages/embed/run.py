from layershift.stages.embed import Embed, reuse
from layershift.stages.embed.together import embed_together
from layershift.stages.embed.vectors import embed
from layershift.stages.job import Job


def run(settings: Embed, job: Job) -> None:
    if settings.together:
        embed_together(settings, job)
    else:
        embed(settings, job)
        reuse.remove_copies(settings, job)
