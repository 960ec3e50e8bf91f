"""Bring every model and Hugging Face dataset into the cache, so that later jobs need no network."""

from layershift.corpora.texts import TextStream
from layershift.encoding.loading import load
from layershift.stages.job import Job, read_json
from layershift.study import Source


def run(job: Job) -> None:
    pinned = [(pin["id"], pin["revision"]) for pin in map(read_json, job.inputs["pins"])]
    # Loading is the one sure way to fetch just the files that loading will need.
    for model_id, revision in [*pinned, *((name, None) for name in job.settings["helpers"])]:
        load(model_id, revision)
        job.say(f"{model_id} is at hand")
    for options in job.settings["datasets"]:
        next(iter(TextStream(Source(**options))), None)
