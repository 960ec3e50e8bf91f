"""Join the parts that single jobs wrote into the study's tables."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Self

from layershift.stages import all_stages
from layershift.stages.plan import SEVERAL, Plan
from layershift.stages.stage import Stage
from layershift.tables import Table


class Tables(Stage):
    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        yield cls()


def all_tables() -> dict[str, Table]:
    return {table.name: table for stage in all_stages() for table in stage.tables}


def parts_of_tables(plan: Plan) -> dict[str, list[str]]:
    """For each table that the study has, the folders under parts/ that hold its parts."""
    folders = defaultdict(list)
    for job in plan.all_jobs():
        for table in job.fills():
            names = {key: name or SEVERAL for key, name in job.names.items()}
            folders[table.name].append(job.folder.format(**names))
    return dict(folders)
