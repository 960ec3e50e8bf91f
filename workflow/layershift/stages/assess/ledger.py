"""A copy of every label that was ever handed back, in case its file is overwritten or lost."""

from collections.abc import Sequence
from pathlib import Path

from layershift.assessment.new_labels import Entry
from layershift.disk import atomic_write
from layershift.stages.job import Job
from layershift.tables import Table

_LEDGER = Table("all_labels", id=str, domain=str, label=str, source=str)


def keep(folder: Path, entries: Sequence[Entry], job: Job) -> None:
    """The copy can be handed back as a sheet. It is no output, which Snakemake would delete."""
    path = folder / f"{_LEDGER.name}.csv"
    stored = _LEDGER.read(path).itertuples(index=False) if path.is_file() else ()
    earlier = {(key, domain): (label, source) for key, domain, label, source in stored}
    given = {(entry.id, entry.domain): tuple(entry.label) for entry in entries}
    if missing := {key for key, _ in earlier} - {key for key, _ in given}:
        job.say(
            f"{len(missing):,} labels that you gave earlier are in none of today's files. "
            f"To use them, hand back {path}"
        )
    changed = {key: row for key, row in given.items() if earlier.get(key, [None])[0] != row[0]}
    if changed:
        rows = (
            dict(zip(_LEDGER.columns, key + row, strict=True))
            for key, row in (earlier | changed).items()
        )
        with atomic_write(path) as partial:
            _LEDGER.write(partial, rows, encoding="utf-8-sig")
