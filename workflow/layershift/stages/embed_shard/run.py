from layershift.disk import read_rows
from layershift.stages.embed.vectors import embed
from layershift.stages.embed_shard import NO_TEXTS, EmbedShard
from layershift.stages.job import Job


def run(settings: EmbedShard, job: Job) -> None:
    if settings.rows[0] < sum(1 for _ in read_rows(job.input("texts"))):
        embed(settings, job, slice(*settings.rows))
    else:  # the domain had too few texts for the sample that was planned
        job.output("vectors").write_bytes(NO_TEXTS)
