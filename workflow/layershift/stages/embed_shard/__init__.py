"""Embed a part of a large sample, so that a failure loses no more than that part."""

import itertools
import math
from collections.abc import Iterator
from typing import Self

from layershift.stages.costs import Cost
from layershift.stages.embed import Embed
from layershift.stages.plan import Plan


class EmbedShard(Embed):
    wildcards = ("model", "domain", "shard")

    shard: int
    rows: tuple[int, int]

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        size = plan.study.embed.shard_size
        for whole, shard in itertools.product(plan.jobs(Embed), shards(plan)):
            yield cls(**dict(whole), shard=shard, rows=(shard * size, (shard + 1) * size))

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        whole, count = super().cost(plan, input_bytes), len(shards(plan))
        return whole._replace(flops=whole.flops / count, disk=whole.disk / count)


def shards(plan: Plan) -> range:
    """Empty if one job embeds a whole domain."""
    sample = plan.study.sample
    count = math.ceil(sample.size * sample.splits / plan.study.embed.shard_size)
    return range(count if count > 1 else 0)
