from layershift import store
from layershift.measures.curves import divergence_rows
from layershift.measures.domain import DomainData
from layershift.stages.by_domain import Rows, write_tables
from layershift.stages.divergence import Divergence
from layershift.stages.job import Job


def run(settings: Divergence, job: Job) -> None:
    write_tables(settings, job, _rows)


def _rows(settings: Divergence, job: Job) -> Rows:
    rows: Rows = {table.name: [] for table in settings.tables}
    names, how = (settings.reference, settings.domain), (settings.permutations, settings.seed)
    with store.read(job.input("reference")) as reference, store.read(job.input("domain")) as domain:
        for pooling in store.poolings(domain, settings.poolings):
            splits = [DomainData.stored(file, pooling).splits for file in (reference, domain)]
            for table, row in divergence_rows(names, splits, settings.measures, *how, job.progress):
                rows[table].append({"model": settings.model, "pooling": pooling} | row)
    return rows
