"""What the stages that run a model share."""

from importlib.metadata import version
from typing import Any

import torch

from layershift.encoding.encoder import Encoder
from layershift.stages.job import Job, read_json
from layershift.version import __version__


def load_encoder(job: Job) -> Encoder:
    pin = read_json(job.input("pin"))
    return Encoder(pin["id"], revision=pin["revision"], **job.settings["encoder"])


def provenance(job: Job, encoder: Encoder) -> dict[str, Any]:
    """The attributes that say how an HDF5 file was made."""
    return {
        "model": encoder.model,
        "revision": encoder.revision,
        "architecture": encoder.architecture,
        "random_weights": job.settings["encoder"]["random_weights"],
        "precision": encoder.precision,
        "max_length": encoder.max_length,
        "prefix": encoder.prefix,
        "device": encoder.device.type,
        "backend": encoder.backend,
        "threads": torch.get_num_threads(),
        **{f"{name}_version": version(name) for name in ("torch", "transformers")},
        "layershift_version": __version__,
    }
