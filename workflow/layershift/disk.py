"""Writing a file whole or not at all, the shared cache, and the JSON files among the results."""

import contextlib
import glob
import json
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from layershift.errors import InputError
from layershift.locations import cache_dir

# JSON leaves these three as they are, but str.splitlines and some editors end a line at them.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@contextlib.contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """A path to write to, which then takes the place of `path`. Each writer has its own."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove_partial_files(path: Path) -> None:
    """What killed writers of `path` have left."""
    for partial in path.parent.glob(f"{glob.escape(path.name)}.*.partial"):
        partial.unlink(missing_ok=True)


def remembered(name: str, compute: Callable[[], str]) -> str:
    """A text from the cache that all studies share. A cache that cannot be used only costs time."""
    path = cache_dir() / name
    with contextlib.suppress(OSError):
        if known := path.read_text(encoding="utf-8"):
            return known
    text = compute()
    with contextlib.suppress(OSError), atomic_write(path) as partial:
        partial.write_text(text, encoding="utf-8")
    return text


def read_json(path: Path) -> Any:
    return _parse(path, path.read_bytes())


def json_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=1) + "\n"


def write_json(path: Path, value: Any) -> None:
    with atomic_write(path) as partial:
        partial.write_text(json_text(value), encoding="utf-8")


def read_rows(path: Path) -> Iterator[dict[str, Any]]:
    with path.open("rb") as stream:
        yield from (_parse(path, line) for line in stream)


def write_rows(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(map(json_line, rows))


def json_line(row: Mapping[str, Any]) -> str:
    return json.dumps(row, ensure_ascii=False).translate(_LINE_ENDS) + "\n"


def _parse(path: Path, content: bytes) -> Any:
    try:
        return json.loads(content)
    except ValueError:
        raise InputError(f"{path} is damaged. Delete it and run again.") from None
