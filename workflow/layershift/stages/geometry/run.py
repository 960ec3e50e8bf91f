import contextlib
from collections.abc import Iterator
from typing import Any

import h5py

from layershift import store
from layershift.disk import read_rows
from layershift.measures.domain import DomainData
from layershift.measures.geometry import ROWS_OF_TABLES
from layershift.stages.geometry import FIRST_TOKEN, MODELS, Geometry
from layershift.stages.job import Job

_COPIED_ATTRIBUTES = ("revision", "architecture", "pieces_per_word", "device", "threads")


def run(settings: Geometry, job: Job) -> None:
    with contextlib.ExitStack() as stack:
        opened = [stack.enter_context(store.read(path)) for path in job.inputs["domains"]]
        files = dict(zip(settings.domains, opened, strict=True))
        model, poolings = settings.names, store.poolings(opened[0], settings.poolings)
        job.write(MODELS, (row | model for row in _facts(files, poolings[0])))
        ratios = enumerate(opened[0].attrs.get("first_token_ratios", ()))
        job.write(FIRST_TOKEN, (model | {"layer": n, "norm_ratio": ratio} for n, ratio in ratios))
        samples = zip(settings.domains, job.inputs["texts"], strict=True)
        texts = {name: [row["text"] for row in read_rows(path)] for name, path in samples}
        domains = {
            p: {name: DomainData.stored(f, p, texts[name]) for name, f in files.items()}
            for p in poolings
        }
        for table in (table for table in settings.tables if table.name in ROWS_OF_TABLES):
            rows = ROWS_OF_TABLES[table.name]
            job.write(
                table, (model | {"pooling": p} | r for p in poolings for r in rows(domains[p]))
            )


def _facts(files: dict[str, h5py.File], pooling: str) -> Iterator[dict[str, Any]]:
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
