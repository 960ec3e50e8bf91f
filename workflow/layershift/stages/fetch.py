"""Download a corpus of the catalogue into the cache, and note what it is."""

from layershift.corpora import catalogue
from layershift.corpora.download import fetch
from layershift.stages.job import Job, write_json


def run(job: Job) -> None:
    entry = catalogue.entry(job.settings["corpus"])
    fetch(entry)
    files = {file.path: file.sha256 for file in (*entry.files, *entry.label_files)}
    write_json(job.output("pin"), {"corpus": entry.name, "sha256": files})
