"""Measure one domain under one model."""

import h5py

from layershift import store
from layershift.measures.curves import Split, comparisons, measure_layers
from layershift.stages.job import Job
from layershift.tables import write_table


def run(job: Job) -> None:
    settings = job.settings
    values, tests = [], []
    with store.read(job.input("reference")) as reference, store.read(job.input("domain")) as domain:
        work = [
            ({"model": settings["model"], "pooling": pooling, **keys}, x, y)
            for pooling in store.poolings(domain)
            for keys, x, y in comparisons(
                settings["reference"],
                _splits(reference, pooling),
                settings["domain"],
                _splits(domain, pooling),
            )
        ]
        for done, (keys, x, y) in enumerate(work):
            job.progress(done, len(work))
            seed = settings["seed"] + keys["split"]
            measured = measure_layers(x, y, settings["measures"], settings["permutations"], seed)
            values += [keys | row for row in measured[0]]
            tests += [keys | row for row in measured[1]]
    write_table(job.output("divergence"), values)
    write_table(job.output("significance"), tests)


def _splits(file: h5py.File, pooling: str) -> list[Split]:
    return [Split(file[pooling], rows, store.groups(file, rows)) for rows in store.split_rows(file)]
