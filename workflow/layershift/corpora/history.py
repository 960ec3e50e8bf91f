"""The folder `history` of a study, with the dated rows of all exports that it has seen."""

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from layershift.config import Source
from layershift.disk import atomic_write, read_json, read_rows, write_rows
from layershift.errors import InputError


class DatedRow(NamedTuple):
    """`date` is an ISO day, or empty. `source` is the row's place in an export."""

    date: str
    text: str
    label: str | None
    source: str
    group: str = ""
    doubt: str = ""
    logged: Mapping[str, str] = {}


class StoredRows(NamedTuple):
    """One file of a history. `dropped` counts, by reason, the last export's rows without a text.

    `removed_labels` are those of removed rows, by a hash of the row, in case it comes back.
    """

    rows: Sequence[DatedRow] = ()
    dropped: Mapping[str, int] = {}
    removed_labels: Mapping[str, str] = {}

    @classmethod
    def load(cls, path: Path) -> Self:
        rows, others = [], dict[str, Any]()
        for number, cells in enumerate(read_rows(path) if path.is_file() else (), 1):
            try:
                if set(cells) <= set(cls._fields[1:]):
                    others |= cells
                else:
                    rows.append(DatedRow(**cells))
            except TypeError:
                raise InputError(
                    f"{path}:{number} is no row of a study's history. Restore or remove it."
                ) from None
        return cls(rows, **others)

    def save(self, path: Path) -> None:
        required = DatedRow._fields[:4]
        rows = ({k: v for k, v in r._asdict().items() if v or k in required} for r in self.rows)
        others = ({key: getattr(self, key)} for key in self._fields[1:] if getattr(self, key))
        with atomic_write(path) as partial:
            write_rows(partial, [*rows, *others])


@dataclass(frozen=True)
class History:
    """`original` has the labelled rows before the date that parts an export, and `new` the rest."""

    study: Path

    def file(self, name: str) -> Path:
        return self.study / "history" / name

    @functools.cached_property
    def about(self) -> dict[str, Any]:
        return read_json(path) if (path := self.file("about.json")).is_file() else {}

    @functools.cached_property
    def original(self) -> StoredRows:
        return StoredRows.load(self.file("original.jsonl"))

    @functools.cached_property
    def new(self) -> StoredRows:
        return StoredRows.load(self.file("new.jsonl"))

    def source(self, name: str, like: Source) -> Source:
        """The source that reads one of its files, with the `labels` and the words of `like`."""
        kept = like.model_dump(include={"labels", "tokenised"}, exclude_defaults=True)
        return Source(files=[str(self.file(f"{name}.jsonl"))], format="history", **kept)

    @contextlib.contextmanager
    def undone_on_failure(self) -> Iterator[None]:
        """An export that the run refuses leaves no row or label behind."""
        paths = [self.file(f"{name}.jsonl") for name in ("original", "new")]
        earlier = {path: path.read_bytes() for path in paths if path.is_file()}
        try:
            yield
        except Exception:
            for path in paths:
                if path in earlier:
                    with atomic_write(path) as partial:
                        partial.write_bytes(earlier[path])
                else:
                    path.unlink(missing_ok=True)
            raise
