import contextlib
from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np

from layershift import store
from layershift.measures.geometry import activation_scale, between_share, project, typicality
from layershift.stages.geometry import MODELS, PROJECTION, SCALE, TYPICALITY, Geometry
from layershift.stages.job import Job

Rows = Iterator[dict[str, Any]]

_POINTS_SHOWN = 200  # per domain and layer, of the first split
_TEXTS_AT_EACH_END = 5
_COPIED_ATTRIBUTES = ("revision", "architecture", "pieces_per_word", "device", "threads")


def run(settings: Geometry, job: Job) -> None:
    with contextlib.ExitStack() as stack:
        opened = [stack.enter_context(store.read(path)) for path in job.inputs["domains"]]
        files = dict(zip(settings.domains, opened, strict=True))
        model, poolings = settings.names, store.poolings(opened[0], settings.poolings)
        job.write(MODELS, (row | model for row in _facts(files, poolings[0])))
        for table, rows in ((PROJECTION, _points), (SCALE, _scales), (TYPICALITY, _ends)):
            job.write(
                table,
                (
                    model | {"pooling": pooling} | row
                    for pooling in poolings
                    for row in rows(files, pooling)
                ),
            )


def _facts(files: dict[str, h5py.File], pooling: str) -> Rows:
    for domain, file in files.items():
        yield {key: file.attrs[key] for key in _COPIED_ATTRIBUTES} | {
            "domain": domain,
            "id": file.attrs["model"],
            "layers": len(file[pooling]) - 1,
            "hidden": file[pooling].shape[2],
            "default_pooling": pooling,
            "truncated": file["truncated"][:].mean(),
            "tokens_per_second": file["token_count"][:].sum() / file.attrs["seconds"],
        }


def _points(files: dict[str, h5py.File], pooling: str) -> Rows:
    reference, *domains = files
    first = store.split_rows(files[reference])[0]
    # Evenly spaced, since a sample by document lists each document's texts together.
    shown = np.unique(np.linspace(0, first.stop - 1, _POINTS_SHOWN).astype(int))
    for domain in domains:
        for layer in range(len(files[domain][pooling])):
            both = (reference, domain)
            points, explained = project(np.vstack([files[d][pooling][layer, first] for d in both]))
            keys = {
                "reference": reference,
                "domain": domain,
                "layer": layer,
                "explained": explained,
            }
            for name, side in zip(both, np.split(points, 2), strict=True):
                for row in shown:
                    yield keys | {"of": name, "row": row, "x": side[row, 0], "y": side[row, 1]}


def _scales(files: dict[str, h5py.File], pooling: str) -> Rows:
    for domain, file in files.items():
        for layer, vectors in enumerate(file[pooling]):
            yield {"domain": domain, "layer": layer, "scale": activation_scale(vectors)}


def _ends(files: dict[str, h5py.File], pooling: str) -> Rows:
    """At the layer that best separates the domains. A fine-tuned last layer shows its task."""
    stored = [file[pooling] for file in files.values()]
    layer = max(range(1, len(stored[0])), key=lambda n: between_share([each[n] for each in stored]))
    at_layer = {domain: file[pooling][layer] for domain, file in files.items()}
    for domain, vectors in at_layer.items():
        scores = typicality(vectors, [other for name, other in at_layer.items() if name != domain])
        order = np.argsort(-scores)
        for row in dict.fromkeys([*order[:_TEXTS_AT_EACH_END], *order[-_TEXTS_AT_EACH_END:]]):
            yield {"domain": domain, "layer": layer, "row": row, "typicality": scores[row]}
