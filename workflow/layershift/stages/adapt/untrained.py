"""The model as training starts from it."""

from layershift.adaptation.model import MultiTaskModel
from layershift.adaptation.objectives.base import Backbone
from layershift.disk import read_json
from layershift.stages.adapt import Adapt
from layershift.stages.job import Job


def untrained_model(settings: Adapt, job: Job, seed: int) -> MultiTaskModel:
    base, adaptation = read_json(job.input("pin")), settings.adaptation
    helpers = {pin["id"]: pin["revision"] for pin in map(read_json, job.inputs["helpers"])}
    backbone = Backbone(base["id"], base["revision"], adaptation.max_length, helpers)
    return MultiTaskModel(backbone, adaptation, read_json(job.input("data")), seed)
