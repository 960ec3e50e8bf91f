"""List the samples with their hashes, as the one input of a job that embeds them all.

Snakemake records every input for every output, which takes long for hundreds of each.
"""

from collections.abc import Iterator
from typing import Self

from layershift.stages.plan import Plan
from layershift.stages.stage import Stage


class ListSamples(Stage):
    is_light = True

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        yield cls()
