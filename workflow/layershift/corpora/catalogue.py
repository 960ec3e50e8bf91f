"""The catalogue of public corpora: what each is, how to read it, and where its files come from."""

import csv
import fnmatch
import functools
from typing import Any

import yaml

from layershift.config import Section
from layershift.errors import InputError, suggest
from layershift.locations import workflow_root

LANGUAGE_MODEL = "fasttext-lid"


class PinnedFile(Section):
    """A file by its catalogue path. `origin` is a URL, a pip requirement, or `bundled`."""

    path: str
    origin: str
    sha256: str  # of the decompressed bytes
    sha256_download: str = ""  # of the bytes at the URL, where they are compressed
    members: str = ""  # the files to take from a wheel or zip file
    encoding: str = ""


class Entry(Section):
    name: str
    description: str
    licence: str
    citation: str
    caveat: str = ""
    options: dict[str, Any] = {}
    files: list[PinnedFile]
    label_files: list[PinnedFile] = []


@functools.cache
def entry(name: str) -> Entry:
    entries, pinned = _load()
    if name not in entries:
        raise InputError(f"The catalogue has no corpus {name!r}. {suggest(name, entries)}")
    files = {
        key: [
            pinned[path]
            for pattern in entries[name].get(key, ())
            for path in fnmatch.filter(pinned, pattern)
        ]
        for key in ("files", "label_files")
    }
    return Entry.model_validate({**entries[name], "name": name, **files})


def names() -> list[str]:
    return list(_load()[0])


@functools.cache
def _load() -> tuple[dict[str, Any], dict[str, PinnedFile]]:
    resources = workflow_root() / "resources"
    with (resources / "corpus-files.tsv").open(encoding="utf-8") as stream:
        rows = csv.DictReader(stream, delimiter="\t", restval="")
        pinned = {row["path"]: PinnedFile.model_validate(row) for row in rows}
    return yaml.safe_load((resources / "corpora.yaml").read_bytes()), pinned
