"""Join the parts that single jobs wrote into the study's tables."""

import pandas as pd

from layershift.stages.job import Job
from layershift.tables import read_table, write_table


def run(job: Job) -> None:
    for name, [path] in job.outputs.items():
        parts = [part for part in map(read_table, job.inputs[name]) if len(part)]
        # Each model's probe job gives the same account of the data.
        write_table(path, pd.concat(parts).drop_duplicates() if parts else [])
