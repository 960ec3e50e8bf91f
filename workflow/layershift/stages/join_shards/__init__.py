"""Join the shards of a large domain into its one HDF5 file."""

from collections.abc import Iterator
from typing import Self

from layershift.stages.costs import Cost
from layershift.stages.embed import Embed
from layershift.stages.plan import Plan


class JoinShards(Embed):
    """The shards are gone afterwards, so this job stands for their settings and version."""

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        return super().jobs(plan) if plan.is_sharded else iter(())

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        return Cost()
