"""Fix which revision of a model the study uses."""

from layershift.encoding.hub import resolve_revision
from layershift.stages.job import Job, write_json


def run(job: Job) -> None:
    model_id = job.settings["id"] or str(job.input("trained").parent)
    revision = resolve_revision(model_id, job.settings["revision"])
    write_json(job.output("pin"), {"id": model_id, "revision": revision})
