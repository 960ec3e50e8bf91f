import torch

from layershift.corpora.texts import TextStream
from layershift.disk import read_json
from layershift.encoding.loading import load
from layershift.stages.download import Download
from layershift.stages.job import Job


def run(settings: Download, job: Job) -> None:
    for pin in map(read_json, job.inputs["pins"]):
        # Loading is the one sure way to fetch just the files that a model needs.
        _, model = load(pin["id"], pin["revision"], dtype_for=lambda config: torch.bfloat16)
        if model.sentence_model:
            model.sentence_model.files()
        job.say(f"{pin['id']} is in the cache")
    for source in settings.datasets:
        next(TextStream(source.model_copy(update={"language": None})).in_any_language(), None)
