"""Content hashes of users' files, model folders and values."""

import hashlib
import json
import unicodedata
from pathlib import Path

from layershift.disk import remembered

_REMEMBER_FROM_BYTES = 1 << 24


def file_hash(path: Path) -> str:
    """The SHA-256 of a file. That of a large file is remembered until the file is next changed."""
    stat = path.stat()
    if stat.st_size < _REMEMBER_FROM_BYTES:
        return _sha256(path)
    # Unlike the modification time, the change time cannot be set back by `cp -p` or `rsync`.
    state = (path.resolve(), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    return remembered(f"hashes/{digest(repr(state))}", lambda: _sha256(path))


def folder_hash(folder: Path) -> str:
    """One hash of the files directly in a model's folder, less hidden ones and its card."""
    files = sorted(p for p in folder.iterdir() if p.is_file() and not p.name.startswith("."))
    hashes = [(path.name, file_hash(path)) for path in files if path.suffix != ".md"]
    return hashlib.sha256(repr(hashes).encode()).hexdigest()


def digest(value: object) -> str:
    """Sixteen hex digits for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def text_key(text: str, salt: str = "") -> int:
    """64 bits that are the same for texts that differ only in their Unicode form."""
    salted = salt + unicodedata.normalize("NFC", text)
    return int.from_bytes(hashlib.blake2b(salted.encode(errors="replace"), digest_size=8).digest())
