"""What a run does for the results, records and rule names of earlier releases."""

import contextlib
import json
import shlex
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from layershift.disk import read_rows
from layershift.errors import InputError
from layershift.hashing import file_hash
from layershift.runtime.fingerprints import fingerprint
from layershift.stages import stage_named
from layershift.stages.encoding import Encoding

_COSTLY = ("pin", "embed", "join_shards", "states", "adapt")
_FIRST_RELEASE_COMMAND = " {params.settings:q} {params.context:q} {log:q}"
_ENDING_ALIKE = {"bag_of_words", "check_sample"}
_POST_NORM = ("bert", "distilbert", "roberta", "xlm-roberta", "electra")


def asks_for(workflow: Any, earlier: str, current: str) -> bool:
    """Whether the arguments or the profile call a rule by its earlier name, which then runs.

    Snakemake parses the Snakefile before it passes on `--until` and the like, so those are read
    from the command line. In another workflow, either name may have a prefix.
    """
    resources = workflow.resource_settings
    typed = [name for argument in sys.argv[1:] for name in argument.split("=") if ":" not in name]
    for names in (typed, [*resources.overwrite_resources, *resources.overwrite_threads]):
        for rule in (current, earlier):
            others = tuple(_ENDING_ALIKE - {rule})
            if any(f"_{n}".endswith(f"_{rule}") and not n.endswith(others) for n in names):
                return rule == earlier
    return False


def upgraded_records(
    output: str, read: Callable[[str], Any], results: Path
) -> Iterator[tuple[str, str, Any]]:
    """Each output, fingerprint and record by which a costly job of release 0.1.0 is current."""
    if _FIRST_RELEASE_COMMAND not in (getattr(record := read(output), "code", "") or ""):
        return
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
        yield from upgraded_records(shard, read, results)
    yield output, fingerprint(job, version=1), record


def incomplete_vectors(results: Path) -> Iterator[Path]:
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
