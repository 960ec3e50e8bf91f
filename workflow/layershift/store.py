"""The HDF5 layouts: pooled vectors of texts, and subword states of sentences."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import h5py
import numpy as np

from layershift.disk import atomic_write, remove_partial_files
from layershift.errors import InputError

FORMAT_VERSION = 1
_CHUNK_ROWS = 250
_MOST_READ = 5000  # rows at a time, since a range is read far faster than scattered rows are
_BEFORE_NORM = "_before_norm"


@contextlib.contextmanager
def create(path: Path, attributes: Mapping[str, Any]) -> Iterator[h5py.File]:
    """A new file that appears under its name only once it is whole."""
    remove_partial_files(path)
    with (
        atomic_write(path) as partial,
        h5py.File(partial, "w", libver="v108", locking=False) as file,
    ):
        file.attrs.update({"format_version": FORMAT_VERSION, **attributes})
        yield file


@contextlib.contextmanager
def read(path: Path) -> Iterator[h5py.File]:
    """Numbers and structure carry checksums, so damage is an error here, and never a result."""
    try:
        with _open(path) as file:
            version = file.attrs.get("format_version")
            if version is None:
                raise InputError(f"{path} has no format_version: layershift did not write it.")
            if version > FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {version}. Upgrade layershift to read it."
                )
            yield file
    except InputError:
        raise
    except Exception:
        if is_whole(path):  # the error is another open file's, or no file's
            raise
        raise InputError(
            f"{path} is not a readable HDF5 file. If it is a result, delete it and run again."
        ) from None


def _open(path: Path) -> h5py.File:
    try:
        return h5py.File(path, "r")
    except OSError as error:
        if isinstance(error, BlockingIOError) or "already open" in str(error):
            raise InputError(
                f"{path} is in use: another program, perhaps a notebook, has it open for writing. "
                'Close it there, or open it with mode "r", and run again.'
            ) from None
        if isinstance(error, PermissionError):
            raise InputError(f"{path} may not be read. Check its permissions.") from None
        if "to lock" not in str(error):
            raise
    return h5py.File(path, "r", locking=False)  # this file system has no locks


def is_whole(path: Path) -> bool:
    try:
        with _open(path) as file:
            dict(file.attrs)
            for name in file:
                for part in file[name].iter_chunks() if file[name].chunks else [...]:
                    file[name][part]
    except InputError:
        raise
    except (OSError, KeyError, RuntimeError, ValueError):
        return False
    return True


class Layers:
    """The vectors under one name, as the measures read them: `layers[number]` is [rows, hidden].

    That dataset's last layer is as the model gives it. Where a final norm sets it apart from the
    others, this reads `<name>_before_norm` in its place. A layer that was not kept takes no room.
    """

    def __init__(self, file: h5py.File, name: str) -> None:
        self._all, self._before_norm = file[name], file.get(name + _BEFORE_NORM)
        self.shape, self.numbers = self._all.shape, kept_layers(file.attrs, len(self._all))
        self.is_pre_norm = bool(file.attrs.get("final_norm"))

    @classmethod
    def add(cls, file: h5py.File, name: str, shape: tuple[int, int, int], row: str) -> Self:
        """[layers + 1, rows, hidden], in chunks of one layer, so that a layer is read by itself."""
        chunks = (1, min(shape[1], _CHUNK_ROWS), shape[2])
        has_last = shape[0] - 1 in kept_layers(file.attrs, shape[0])
        for suffix in ["", _BEFORE_NORM] if file.attrs.get("final_norm") and has_last else [""]:
            axes = slice(1 if suffix else 0, None)
            dataset = file.create_dataset(
                name + suffix,
                shape[axes],
                dtype="float32",
                chunks=chunks[axes],
                fillvalue=np.nan,
                fletcher32=True,
            )
            for dimension, label in zip(dataset.dims, ("layer", row, "hidden")[axes], strict=True):
                dimension.label = label
        return cls(file, name)

    def __len__(self) -> int:
        return len(self._all)

    def __getitem__(self, key: int | tuple[int, Any]) -> np.ndarray:
        layer, rows = key if isinstance(key, tuple) else (key, slice(None))
        if self._before_norm is not None and layer == len(self) - 1:
            return self._before_norm[rows]
        return self._all[layer, rows]

    def read(self, rows: slice, numbers: Sequence[int]) -> Iterator[np.ndarray]:
        """All that is stored of these layers: each of them, and then the last before its norm."""
        yield from (self._all[number, rows] for number in numbers)
        if self._before_norm is not None and len(self) - 1 in numbers:
            yield self._before_norm[rows]

    def write(self, rows: slice, vectors: Iterable[np.ndarray]) -> None:
        """In the order of `read`."""
        places: list[Any] = [(self._all, (number, rows)) for number in self.numbers]
        places += [] if self._before_norm is None else [(self._before_norm, rows)]
        for (dataset, key), block in zip(places, vectors, strict=True):
            dataset[key] = block


class Layer:
    """One layer of a dataset as it is stored, or some of its `rows`, which are in order.

    A slice of it is read when it is asked for. An array of rows gives another `Layer`. A dataset
    that has no axis of layers takes no `number`.
    """

    def __init__(
        self, dataset: h5py.Dataset, number: int | None = None, rows: np.ndarray | None = None
    ) -> None:
        self._dataset, self._number, self._rows = dataset, number, rows

    @classmethod
    def all_of(cls, dataset: h5py.Dataset) -> list["Layer"]:
        return [cls(dataset, number) for number in range(len(dataset))]

    def __len__(self) -> int:
        return self._dataset.shape[-2] if self._rows is None else len(self._rows)

    def __getitem__(self, rows: slice | np.ndarray) -> Any:
        if self._rows is None and isinstance(rows, slice):
            return self._read(rows)
        own = rows if self._rows is None else self._rows[rows]
        if isinstance(own, np.ndarray) and isinstance(rows, slice):
            ranges = np.split(own, np.flatnonzero(np.diff(own // _MOST_READ)) + 1)
            read = (self._read(slice(r[0], r[-1] + 1))[r - r[0]] for r in ranges)
            return np.concatenate(list(read))
        return Layer(self._dataset, self._number, np.asarray(own))

    def _read(self, rows: slice) -> np.ndarray:
        return self._dataset[rows if self._number is None else (self._number, rows)]


def kept_layers(attributes: Mapping[str, Any], count: int) -> list[int]:
    """A file that does not list its layers has them all."""
    return [int(number) for number in attributes.get("layers", range(count))]


def add_column(file: h5py.File, name: str, length: int, dtype: Any) -> h5py.Dataset:
    if np.dtype(dtype).kind in "UO":  # HDF5 has no checksum for strings of varying length
        return file.create_dataset(name, (length,), dtype=h5py.string_dtype())
    return file.create_dataset(name, (length,), dtype=dtype, fletcher32=True)


def append(file: h5py.File, name: str, rows: np.ndarray) -> None:
    """To a dataset of [rows, columns], which the first call creates."""
    if name not in file:
        width = rows.shape[1]
        sizes = {"maxshape": (None, width), "chunks": (_CHUNK_ROWS, width)}
        file.create_dataset(name, (0, width), rows.dtype, fletcher32=True, **sizes)
    start = len(dataset := file[name])
    dataset.resize(start + len(rows), axis=0)
    dataset[start:] = rows


def poolings(file: h5py.File, asked: Sequence[str] = ()) -> list[str]:
    """The poolings in an embeddings file, in the order of those `asked` for, if any are."""
    stored = [str(name) for name in file.attrs["poolings"]]
    unnamed = next((name for name in stored if name not in asked), stored[0])
    auto = str(file.attrs.get("auto_pooling", unnamed))  # release 0.1.0 did not record it
    return list(dict.fromkeys(auto if name == "auto" else name for name in asked)) or stored


def split_rows(file: h5py.File) -> Sequence[slice]:
    """The rows of each split. Samples are stored split after split."""
    sizes = np.bincount(file["split"][:])
    ends = np.cumsum(sizes)
    return [slice(int(end - size), int(end)) for size, end in zip(sizes, ends, strict=True)]
