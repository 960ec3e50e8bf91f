"""to_label.csv, as it is written and as it comes back."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from layershift.assessment.new_labels import TO_LABEL, Label, Texts, text_ids
from layershift.config import Source
from layershift.corpora.account import KEPT
from layershift.corpora.texts import TextStream
from layershift.disk import atomic_write
from layershift.errors import InputError
from layershift.hashing import file_hash
from layershift.stages.job import Job
from layershift.tables import Rows


def read_sheets(source: Source, job: Job) -> Iterator[tuple[str, str, Label]]:
    """The domain, id and label of each row that is filled in."""
    stream, files = TextStream(source), ", ".join(source.files)
    try:
        filled = [
            (row.group, row.text, Label(row.label, row.source)) for row in stream if row.label
        ]
    except InputError as error:
        raise InputError(
            f"{error} Options for this file go under `new_labels`, or after --new-labels-option."
        ) from None
    if any(set(outcomes) - {KEPT} for outcomes in stream.account.by_label.values()):
        raise InputError(f"{files} has a label in a row without an id. Restore that id.")
    if not filled:
        raise InputError(f"{files} has no label yet. Fill in its column `label`, and save it.")
    if dropped := stream.dropped["dropped_label"]:
        job.say(f"leaving out {dropped:,} labels of {files}, which `labels` drops")
    return iter(filled)


def still_there(
    entries: Iterable[tuple[str, str, Label]], texts: Texts, job: Job
) -> Iterator[tuple[str, str, Label]]:
    """The entries whose rows a later export has not removed. With none left, it is an error."""
    ids, entries = {domain: set(text_ids(own)) for domain, own in texts.items()}, list(entries)
    kept = [(domain, key, label) for domain, key, label in entries if key in ids.get(domain, ())]
    if kept and (gone := sorted(set(entries) - set(kept))):
        job.say(f"leaving out {len(gone):,} labels whose texts are gone, as at {gone[0][2].place}")
    return iter(kept or entries)


def write_sheet(folder: Path, rows: Rows, job: Job) -> None:
    """People fill it in where it lies. So it is no output, which Snakemake would delete."""
    record = folder / ".last-written"
    untouched = record.read_text() if record.is_file() else None
    names = itertools.chain(["to_label.csv"], (f"to_label-{n}.csv" for n in itertools.count(2)))
    paths = (folder / name for name in names)
    path = next(path for path in paths if not path.exists() or file_hash(path) == untouched)
    with atomic_write(path) as partial:
        TO_LABEL.write(partial, rows, encoding="utf-8-sig")  # the mark tells Excel the encoding
    record.write_text(file_hash(path))
    if path.stem != "to_label":
        job.say(f"to_label.csv was edited and stays. The next texts to label are in {path}")
