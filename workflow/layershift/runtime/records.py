"""Making Snakemake's records true of a study's results, where they are not.

Snakemake keeps them in the working folder, and takes a file without one for current. So results
that were copied, or last written from another folder, would keep settings that they do not have.
Each run therefore leaves a token with both. Where the two differ, every job is made to look at its
results again, which costs the costly ones little. Each place that Snakemake can keep its records
in has a token of its own.
"""

import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from layershift.disk import atomic_write, read_json
from layershift.hashing import digest
from layershift.runtime import earlier_releases
from layershift.runtime.fingerprints import fingerprint
from layershift.stages.encoding import Encoding
from layershift.stages.pin import Pin

_TOKEN_PREFIX = f"{Encoding.version}-"


def reconcile(results: Path, workflow: Any) -> None:
    tokens = _token_files(results, workflow)
    theirs, ours = (path.read_text() if path.is_file() else "" for path in tokens)
    is_ours = theirs and theirs == ours
    if is_ours and theirs.startswith(_TOKEN_PREFIX):
        return
    records = _records(workflow)
    for path in () if is_ours else _outputs(results):
        if theirs or records._read_record(str(path)) is None:
            _restate(records, str(path), _fingerprint_in_doubt(path, results))
        for upgraded in earlier_releases.upgraded_records(str(path), records._read_record, results):
            _restate(records, *upgraded)
    for path in (
        () if theirs.startswith(_TOKEN_PREFIX) else earlier_releases.incomplete_vectors(results)
    ):
        _restate(records, str(path), "written by an earlier release")
    _write(tokens[1], theirs)


def leave_token(results: Path, workflow: Any) -> None:
    token = _TOKEN_PREFIX + uuid.uuid4().hex
    for path in _token_files(results, workflow):
        _write(path, token)


def _database(workflow: Any) -> dict[str, str | None]:
    """Its address, if Snakemake keeps its records in one."""
    settings = workflow.workflow_settings
    is_used = settings.persistence_backend.name == "DB"
    return {"db_url": settings.persistence_backend_db_url} if is_used else {}


def _records(workflow: Any) -> Any:
    from snakemake.persistence.db import DbPersistence
    from snakemake.persistence.file import FilePersistence

    database = _database(workflow)
    return (DbPersistence if database else FilePersistence)(nolock=True, **database)


def _token_files(results: Path, workflow: Any) -> tuple[Path, Path]:
    place = [str(results), database] if (database := _database(workflow)) else str(results)
    return results / ".token", Path(".snakemake/layershift", digest(place))


def _write(path: Path, text: str) -> None:
    with atomic_write(path) as partial:
        partial.write_text(text)


def _outputs(results: Path) -> Iterator[Path]:
    for path in results.rglob("[!.]*"):
        top, *below = path.relative_to(results).parts
        is_inside = top in ("logs", "figures") or (top == "models" and path.name != "training.json")
        if (path.is_file() and not is_inside) or (top == "figures" and not below):
            yield path


def _restate(records: Any, output: str, params: str, record: Any = None) -> None:
    from snakemake.persistence import RECORD_FORMAT_VERSION, MetadataRecord

    record = record or MetadataRecord(record_format_version=RECORD_FORMAT_VERSION)
    record.params, record.code, record.input = [repr(params)], None, None
    records._write_record(output, record)


def _fingerprint_in_doubt(path: Path, results: Path) -> str:
    """A hub model's pin says what it is of, and must not move to a newer commit."""
    if (
        path.parent == results / "pins"
        and not Path((pin := read_json(path))["id"]).expanduser().is_dir()
    ):
        return fingerprint(Pin(model="", id=pin["id"], revision=pin.get("requested")))
    return "not recorded"
