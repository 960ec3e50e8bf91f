"""Saying what an HDF5 file of a study holds."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from layershift import store
from layershift.errors import InputError


def describe(path: Path) -> Iterator[str]:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Look under results/<study>/embeddings/.")
    with store.read(path) as file:
        if not store.is_whole(path):
            raise InputError(f"{path} is damaged. If it is a result, delete it and run again.")
        yield f"{path}, {path.stat().st_size / 1e6:,.1f} MB"
        yield ""
        for name, dataset in file.items():
            sizes = zip(dataset.shape, dataset.dims, strict=True)
            shape = " × ".join(f"{size:,} {dimension.label}".strip() for size, dimension in sizes)
            yield f"/{name:<21}{'text' if dataset.dtype == object else dataset.dtype!s:<9}{shape}"
        yield ""
        if "split" in file:
            yield f"{'texts per split':<22}{', '.join(map(str, np.bincount(file['split'][:])))}"
        if "token_count" in file:
            yield f"{'tokens':<22}{file['token_count'][:].sum():,}"
            yield f"{'truncated texts':<22}{file['truncated'][:].sum():,}"
        for name, value in file.attrs.items():
            yield f"{name:<22}{', '.join(map(str, np.atleast_1d(value)))}"
