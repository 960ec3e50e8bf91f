from layershift import store
from layershift.measures.clustering import clustering_rows
from layershift.measures.domain import DomainData
from layershift.stages.by_domain import Rows, write_tables
from layershift.stages.clustering import CLUSTERING, Clustering
from layershift.stages.job import Job


def run(settings: Clustering, job: Job) -> None:
    write_tables(settings, job, _rows)


def _rows(settings: Clustering, job: Job) -> Rows:
    keys, rows = {**settings.names, "reference": settings.reference}, []
    with store.read(job.input("reference")) as reference, store.read(job.input("domain")) as domain:
        for pooling in store.poolings(domain, settings.poolings):
            x, y = (DomainData.stored(file, pooling) for file in (reference, domain))
            rows += [r | keys | {"pooling": pooling} for r in clustering_rows(x, y, settings.seed)]
    return {CLUSTERING.name: rows}
