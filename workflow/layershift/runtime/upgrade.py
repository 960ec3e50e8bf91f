"""Restating Snakemake's records of the costly jobs of release 0.1.0, so that they stay current.

Without this the jobs would run once more, and find their results good. But a file without its texts
would have to be made again, and a hub model's pin would move.
"""

import base64
import contextlib
import json
import shlex
from pathlib import Path
from typing import Any

from layershift.disk import read_rows, write_json
from layershift.errors import InputError
from layershift.hashing import file_hash
from layershift.runtime.fingerprints import fingerprint
from layershift.stages import stage_named
from layershift.stages.encoding import Encoding

_STAGES = ("pin", "embed", "embed_shard", "join_shards", "states", "adapt")
_COMMAND_END = " {params.settings:q} {params.context:q} {log:q}"


def upgrade_records(results: Path) -> None:
    # A record's name is the path of its output in base64, which takes three bytes at a time.
    folder = f"{results}/".encode()
    start = base64.urlsafe_b64encode(folder[: len(folder) // 3 * 3]).decode()
    for path in Path(".snakemake/metadata").glob(f"{start}*"):
        if _COMMAND_END in (text := path.read_text()):
            _upgrade(path, json.loads(text), results)


def _upgrade(path: Path, record: dict[str, Any], results: Path) -> None:
    name, settings, context = shlex.split(record["shellcmd"])[-4:-1]
    settings, context = json.loads(settings), json.loads(context)
    if name not in _STAGES:
        return
    stage = stage_named("embed_shard" if "rows" in settings else name)
    if "encoder" in settings:
        settings["device"] = settings["encoder"].pop("device")
    names = dict(zip(stage.wildcards, context["names"], strict=True))
    job = stage(
        **{key: value for key, value in settings.items() if key in stage.model_fields} | names
    )
    if isinstance(job, Encoding) and "rows" not in settings:
        _write_manifest(job, record, results)
    params = [repr(fingerprint(job, version=1))]
    write_json(path, record | {"params": params, "code": None, "input": None})


def _write_manifest(job: Encoding, record: dict[str, Any], results: Path) -> None:
    """While the texts that were embedded are still there."""
    from layershift import store
    from layershift.stages.embed.manifest import Manifest, name_of, row_digest

    folder = "samples" if job.directory == "embeddings" else "datasets"
    vectors, texts = results / job.file, results / folder / f"{job.texts}.jsonl"
    if not (vectors.is_file() and texts.is_file()):
        return
    recorded = record["input_checksums"].get(str(texts))
    is_as_it_was = recorded == f"sha256:{file_hash(texts)}"
    if is_as_it_was or (not recorded and texts.stat().st_mtime <= vectors.stat().st_mtime):
        with contextlib.suppress(InputError), store.read(vectors) as file:
            rows = list(map(row_digest, read_rows(texts)))
            Manifest(1, job.encoder.seed, rows).save(results, name_of(file))
