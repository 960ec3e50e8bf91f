from layershift import store
from layershift.measures.clustering import clustering_nmi
from layershift.stages.clustering import CLUSTERING, Clustering
from layershift.stages.job import Job


def run(settings: Clustering, job: Job) -> None:
    keys: dict[str, object] = {**settings.names, "reference": settings.reference}
    rows = []
    with store.read(job.input("reference")) as reference, store.read(job.input("domain")) as domain:
        for pooling in store.poolings(domain, settings.poolings):
            for layer in range(len(domain[pooling])):
                x, y = reference[pooling][layer], domain[pooling][layer]
                for split, here in enumerate(store.split_rows(domain)):
                    nmi = clustering_nmi(x[here], y[here], settings.seed)
                    rows.append(keys | dict(pooling=pooling, layer=layer, split=split, nmi=nmi))
    job.write(CLUSTERING, rows)
