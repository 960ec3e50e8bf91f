"""Embed a part of a large sample, so that a failure loses no more than that part."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from layershift.stages.costs import Cost
from layershift.stages.embed import Embed
from layershift.stages.plan import Plan

NO_TEXTS = b"The sample ends before this shard.\n"


class EmbedShard(Embed):
    wildcards = ("model", "domain", "shard")

    shard: int
    rows: tuple[int, int]

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        size = plan.study.embed.shard_size
        for whole in plan.jobs(Embed) if plan.is_sharded else ():
            for shard in shards(plan, whole.domain):
                yield cls(**dict(whole), shard=shard, rows=(shard * size, (shard + 1) * size))

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        whole, count = super().cost(plan, input_bytes), len(shards(plan, self.domain))
        return whole._replace(flops=whole.flops / count, disk=whole.disk / count)


def is_past_the_end(shard: Path) -> bool:
    return shard.stat().st_size == len(NO_TEXTS) and shard.read_bytes() == NO_TEXTS


def shards(plan: Plan, domain: str) -> range:
    return range(math.ceil(plan.texts_of(domain) / plan.study.embed.shard_size))
