"""Making Snakemake's records true of a study's results, where they are not.

Snakemake keeps them in the working folder, and takes a file without one for current. So results
that were copied, or last written from another folder, would keep settings that they do not have.
Each run therefore leaves a token with both. Where the two differ, every job is made to look at its
results again, which costs the costly ones little. Records of release 0.1.0 are restated, and
so are those of vectors that may lack what is stored today.
"""

import contextlib
import json
import shlex
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from layershift.disk import atomic_write, read_json, read_rows
from layershift.errors import InputError
from layershift.hashing import digest, file_hash
from layershift.runtime.fingerprints import fingerprint
from layershift.stages import stage_named
from layershift.stages.encoding import Encoding
from layershift.stages.pin import Pin

_COSTLY = ("pin", "embed", "join_shards", "states", "adapt")
_FIRST_RELEASE_COMMAND = " {params.settings:q} {params.context:q} {log:q}"
_TOKEN_PREFIX = f"{Encoding.version}-"
_POST_NORM = ("bert", "distilbert", "roberta", "xlm-roberta", "electra")


def reconcile(results: Path) -> None:
    from snakemake.persistence.file import FilePersistence

    theirs, ours = (path.read_text() if path.is_file() else "" for path in _token_files(results))
    is_ours = theirs and theirs == ours
    if is_ours and theirs.startswith(_TOKEN_PREFIX):
        return
    records = FilePersistence(nolock=True)
    for path in () if is_ours else _outputs(results):
        record = None if theirs else records._read_record(str(path))
        if record is None:
            _restate(records, str(path), _fingerprint_in_doubt(path, results))
        elif _FIRST_RELEASE_COMMAND in (record.code or ""):
            _upgrade(records, str(path), record, results)
    for path in () if theirs.startswith(_TOKEN_PREFIX) else _incomplete_vectors(results):
        _restate(records, str(path), "written by an earlier release")
    _write(_token_files(results)[1], theirs)


def leave_token(results: Path) -> None:
    token = _TOKEN_PREFIX + uuid.uuid4().hex
    for path in _token_files(results):
        _write(path, token)


def _token_files(results: Path) -> tuple[Path, Path]:
    return results / ".token", Path(".snakemake/layershift", digest(str(results)))


def _write(path: Path, text: str) -> None:
    with atomic_write(path) as partial:
        partial.write_text(text)


def _outputs(results: Path) -> Iterator[Path]:
    for path in results.rglob("[!.]*"):
        top, *below = path.relative_to(results).parts
        is_inside = top in ("logs", "figures") or (top == "models" and path.name != "training.json")
        if (path.is_file() and not is_inside) or (top == "figures" and not below):
            yield path


def _incomplete_vectors(results: Path) -> Iterator[Path]:
    """Older files whose model may have a final norm, pooling or prompt.

    Their jobs load the model, and copy the vectors if nothing is missing after all.
    """
    from layershift import store

    for path in results.glob("*/*/*.h5"):
        with contextlib.suppress(InputError), store.read(path) as file:
            attributes = file.attrs
            poolings = attributes.get("poolings", ["cls"])
            auto = attributes.get("auto_pooling", "cls" if "cls" in poolings else "mean")
            is_plain_bert = attributes["architecture"] in _POST_NORM and auto == "cls"
            if "final_norm" not in attributes and not is_plain_bert:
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


def _upgrade(records: Any, output: str, record: Any, results: Path) -> None:
    """So that a costly job of release 0.1.0 does not even start."""
    name, settings, context = shlex.split(record.shellcmd)[-4:-1]
    if name not in _COSTLY:
        return
    settings, names = json.loads(settings), json.loads(context)["names"]
    stage = stage_named("embed_shard" if "rows" in settings else name)
    if "encoder" in settings:
        settings["device"] = settings["encoder"].pop("device")
    settings |= zip(stage.wildcards, names, strict=True)
    job = stage(**{key: settings[key] for key in stage.model_fields if key in settings})
    if isinstance(job, Encoding) and "rows" not in settings:
        _write_manifest(job, record.input_checksums, results)
    for shard in record.input if name == "join_shards" else ():
        if (of_shard := records._read_record(shard)) and of_shard.code:
            _upgrade(records, shard, of_shard, results)
    _restate(records, output, fingerprint(job, version=1), record)


def _write_manifest(job: Encoding, checksums: dict[str, str], results: Path) -> None:
    """While the texts that were embedded are still there."""
    from layershift import store
    from layershift.stages.embed.manifest import Manifest, name_of, row_digest

    folder = "samples" if job.directory == "embeddings" else "datasets"
    vectors, texts = results / job.file, results / folder / f"{job.texts}.jsonl"
    if not (vectors.is_file() and texts.is_file()):
        return
    if recorded := checksums.get(str(texts)):
        is_as_it_was = recorded == f"sha256:{file_hash(texts)}"
    else:
        is_as_it_was = texts.stat().st_mtime <= vectors.stat().st_mtime
    if is_as_it_was:
        with contextlib.suppress(InputError), store.read(vectors) as file:
            rows = list(map(row_digest, read_rows(texts)))
            Manifest(1, job.encoder.seed, rows).save(results, name_of(file))
