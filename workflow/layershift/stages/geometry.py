"""Describe what one model makes of each domain."""

import contextlib
from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np

from layershift import store
from layershift.measures.geometry import activation_scale, project, typicality
from layershift.stages.job import Job
from layershift.tables import write_table

Rows = Iterator[dict[str, Any]]

_POINTS_SHOWN = 200  # per domain and layer, of the first split
_TEXTS_AT_EACH_END = 5


def run(job: Job) -> None:
    with contextlib.ExitStack() as stack:
        opened = [stack.enter_context(store.read(path)) for path in job.inputs["domains"]]
        files = dict(zip(job.settings["domains"], opened, strict=True))
        model = {"model": job.settings["model"]}
        write_table(job.output("models"), (row | model for row in _facts(files)))
        for table, rows in (("projection", _points), ("scale", _scales), ("typicality", _ends)):
            write_table(
                job.output(table),
                (
                    model | {"pooling": pooling} | row
                    for pooling in store.poolings(opened[0])
                    for row in rows(files, pooling)
                ),
            )


def _facts(files: dict[str, h5py.File]) -> Rows:
    for domain, file in files.items():
        pooling = store.poolings(file)[0]
        yield dict(file.attrs) | {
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
            for name, own in zip(both, np.split(points, 2), strict=True):
                for row in shown:
                    yield keys | {"of": name, "row": row, "x": own[row, 0], "y": own[row, 1]}


def _scales(files: dict[str, h5py.File], pooling: str) -> Rows:
    for domain, file in files.items():
        for layer, vectors in enumerate(file[pooling]):
            yield {"domain": domain, "layer": layer, "scale": activation_scale(vectors)}


def _ends(files: dict[str, h5py.File], pooling: str) -> Rows:
    last = {domain: file[pooling][-1] for domain, file in files.items()}
    for domain, own in last.items():
        scores = typicality(own, [other for name, other in last.items() if name != domain])
        order, layer = np.argsort(-scores), len(files[domain][pooling]) - 1
        for row in dict.fromkeys([*order[:_TEXTS_AT_EACH_END], *order[-_TEXTS_AT_EACH_END:]]):
            yield {"domain": domain, "layer": layer, "row": row, "typicality": scores[row]}
