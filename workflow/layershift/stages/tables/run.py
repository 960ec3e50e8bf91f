import pandas as pd

from layershift.stages.job import Job
from layershift.stages.tables import Tables, all_tables


def run(settings: Tables, job: Job) -> None:
    [folder] = {path.parent for [path] in job.outputs.values()}
    for name, table in all_tables().items():
        if name in job.outputs:
            parts = [part for part in map(table.read, job.inputs[name]) if len(part)]
            # Each model's probe job gives the same account of the data.
            job.write(table, pd.concat(parts).drop_duplicates() if parts else [])
        else:  # the study may have had it before
            (folder / f"{name}.csv").unlink(missing_ok=True)
