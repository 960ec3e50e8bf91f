from layershift.corpora import catalogue
from layershift.corpora.download import fetch
from layershift.disk import write_json
from layershift.stages.fetch import Fetch
from layershift.stages.job import Job


def run(settings: Fetch, job: Job) -> None:
    fetch(catalogue.entry(settings.corpus))
    files = {file.path: file.sha256 for file in settings.files}
    write_json(job.output("pin"), {"corpus": settings.corpus, "sha256": files})
