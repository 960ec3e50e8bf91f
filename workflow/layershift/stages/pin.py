"""Fix which revision of a model the study uses."""

from layershift.encoding.hub import resolve_revision
from layershift.stages.job import Job, write_json


def run(job: Job) -> None:
    revision = resolve_revision(job.settings["id"], job.settings["revision"])
    write_json(job.output("pin"), {"id": job.settings["id"], "revision": revision})
