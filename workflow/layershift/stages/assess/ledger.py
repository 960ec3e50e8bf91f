"""A copy of every label that was ever handed back, in case its file is overwritten or lost."""

from collections.abc import Sequence
from pathlib import Path

from layershift.assessment.answers import answers_for
from layershift.assessment.new_labels import Entry, Label
from layershift.disk import atomic_write
from layershift.registry.tasks import TaskName
from layershift.stages.job import Job
from layershift.tables import Table

_LEDGER = Table("all_labels", id=str, domain=str, label=str, source=str, other_answers=str)


def keep(
    folder: Path, entries: Sequence[Entry], classes: Sequence[str], task: TaskName, job: Job
) -> None:
    """The copy can be handed back as a sheet. It is no output, which Snakemake would delete.

    A text's `label` is its latest answer that names a class, and no other answer is dropped.
    """
    path = folder / f"{_LEDGER.name}.csv"
    stored = _LEDGER.read(path).to_dict("records") if path.is_file() else []
    rows = {(row["id"], row["domain"]): dict(row) for row in stored}
    if missing := {key for key, _ in rows} - {entry.id for entry in entries}:
        job.say(
            f"{len(missing):,} labels that you gave earlier are in none of today's files. "
            f"To use them, hand back {path}"
        )
    answers = answers_for(task, classes, (entry.label for entry in entries))
    for domain, key, label, *_ in entries:
        first = {"id": key, "domain": domain, "label": label.name, "source": label.place}
        row = rows.setdefault((key, domain), first | {"other_answers": ""})
        earlier = Label(row["label"], row["source"])
        if earlier.name != label.name:
            latest = answers.settled(earlier, label) or label
            names = [*row["other_answers"].splitlines(), earlier.name, label.name]
            others = dict.fromkeys(name for name in names if name != latest.name)
            row.update(label=latest.name, source=latest.place, other_answers="\n".join(others))
    if list(rows.values()) != stored:
        with atomic_write(path) as partial:
            _LEDGER.write(partial, rows.values(), encoding="utf-8-sig")
