"""Cluster one domain with the reference under one model."""

from layershift import store
from layershift.measures.clustering import clustering_nmi
from layershift.stages.job import Job
from layershift.tables import write_table


def run(job: Job) -> None:
    keys = {key: job.settings[key] for key in ("model", "reference", "domain")}
    rows = []
    with store.read(job.input("reference")) as reference, store.read(job.input("domain")) as domain:
        for pooling in store.poolings(domain):
            for layer in range(len(domain[pooling])):
                x, y = reference[pooling][layer], domain[pooling][layer]
                for split, here in enumerate(store.split_rows(domain)):
                    nmi = clustering_nmi(x[here], y[here], job.settings["seed"])
                    rows.append(keys | dict(pooling=pooling, layer=layer, split=split, nmi=nmi))
    write_table(job.output("clustering"), rows)
