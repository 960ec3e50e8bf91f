"""What a file of vectors was made from, as far as the file itself need not say.

With `store_text` off a file has no texts. So their hashes lie under parts/, and not in the file,
which people pass on.
"""

import itertools
from pathlib import Path
from typing import NamedTuple, Self

import h5py
import numpy as np

from layershift.disk import read_json, write_json
from layershift.hashing import digest


class Manifest(NamedTuple):
    """`seed` is that of random weights. `rows` has the digest of each text or list of words."""

    version: int
    seed: int | None
    rows: list[str]

    @classmethod
    def of(cls, file: h5py.File, results: Path) -> Self:
        if (path := _path(results, name_of(file))).is_file():
            return cls(*read_json(path))
        # Then the file is of release 0.1.0, or parts/ was deleted.
        seed = None if file.attrs["random_weights"] else 0
        return cls(1, seed, list(map(digest, _stored_texts(file))))

    def keys(self) -> np.ndarray:
        """The `rows` as numbers."""
        return np.frombuffer(bytes.fromhex("".join(self.rows)), np.uint64)

    def save(self, results: Path, name: str = "") -> str:
        """Gives the name, for the file's attribute `manifest`."""
        name = name or digest(self)
        write_json(_path(results, name), self)
        return name


def name_of(file: h5py.File) -> str:
    """A file of release 0.1.0 names no manifest. How long it took tells it from any other."""
    attributes = file.attrs
    return attributes.get("manifest") or digest([attributes["revision"], attributes["seconds"]])


def row_digest(row: dict[str, object]) -> str:
    """Of a row of a sample or of a probe's dataset."""
    return digest(row.get("text") or row["words"])


def _stored_texts(file: h5py.File) -> list[object]:
    if "words" in file:
        words = file["words"].asstr()[:].tolist()
        return [words[a:b] for a, b in itertools.pairwise(file["sentence_offsets"][:])]
    return file["text"].asstr()[:].tolist() if "text" in file else []


def _path(results: Path, name: str) -> Path:
    return results / "parts/_manifests" / f"{name}.json"
