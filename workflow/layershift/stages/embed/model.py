"""Loading the pinned model, and saying how a file of its vectors was made."""

import functools
from importlib import metadata
from typing import Any

import torch

from layershift.disk import read_json
from layershift.encoding.encoder import Encoder, Output
from layershift.errors import InputError
from layershift.stages.embed.manifest import Manifest
from layershift.stages.encoding import Encoding
from layershift.stages.job import Job
from layershift.version import __version__

_version = functools.cache(metadata.version)


def load_encoder(settings: Encoding, job: Job) -> Encoder:
    pin, options = read_json(job.input("pin")), settings.encoder.model_dump()
    return Encoder(pin["id"], revision=pin["revision"], device=settings.device, **options)


def stored_outputs(settings: Encoding, encoder: Encoder) -> list[Output]:
    """In the order of `store.Layers`: the kept layers, and then the last before its norm."""
    normed, raw = (set(encoder.outputs(settings.layers, norm)) for norm in (True, False))
    if max(raw).layer == 0:  # the config cannot see this of a negative number
        raise InputError(
            f"For {encoder.model}, `layers: {settings.layers}` keeps only layer 0, the embeddings. "
            "Add a higher layer; -1 is the last."
        )
    return [*sorted(normed), *(raw - normed)]


def provenance(
    settings: Encoding, job: Job, encoder: Encoder, manifest: Manifest
) -> dict[str, Any]:
    """The attributes of the HDF5 file."""
    return {
        "model": encoder.model,
        "revision": encoder.revision,
        "architecture": encoder.architecture,
        "random_weights": settings.encoder.random_weights,
        "precision": encoder.precision,
        "max_length": encoder.max_length,
        "prefix": encoder.prefix,
        "layers": sorted({output.layer for output in stored_outputs(settings, encoder)}),
        "final_norm": encoder.has_final_norm,
        "first_token_ratios": encoder.first_token_ratios,
        "device": encoder.device.type,
        "backend": encoder.backend,
        "threads": torch.get_num_threads(),
        **{f"{name}_version": _version(name) for name in ("torch", "transformers")},
        "layershift_version": __version__,
        "domain": settings.texts,
        "manifest": manifest.save(job.results),
    }
