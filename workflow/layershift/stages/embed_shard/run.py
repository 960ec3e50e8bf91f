from layershift.stages.embed.run import embed
from layershift.stages.embed_shard import EmbedShard
from layershift.stages.job import Job


def run(settings: EmbedShard, job: Job) -> None:
    embed(settings, job, slice(*settings.rows))
