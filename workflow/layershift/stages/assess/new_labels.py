"""The file of texts to label, and the labels that come back in it."""

from pathlib import Path

from layershift.assessment.to_label import TO_LABEL, text_ids, to_label
from layershift.config import Source
from layershift.corpora.texts import TextStream
from layershift.disk import atomic_write
from layershift.errors import InputError, suggest
from layershift.stages.assess import Assess
from layershift.stages.job import Job

Texts = dict[str, list[str]]
Labels = dict[str, list[str | None]]


def with_handed_back(labels: Labels, texts: Texts, source: Source) -> Labels:
    rows = {d: {key: row for row, key in enumerate(text_ids(t))} for d, t in texts.items()}
    labels = {domain: list(given) for domain, given in labels.items()}
    filled = [entry for entry in TextStream(source) if entry.label is not None]
    if not filled:
        raise InputError(
            f"{', '.join(source.files)} has no label yet. Fill in its column `label`, and save it."
        )
    for entry in filled:
        domain = entry.group
        if domain not in rows:
            raise InputError(
                f"{entry.source}: there is no new domain {domain!r}. {suggest(domain, rows)}"
            )
        if (row := rows[domain].get(entry.text)) is None:
            raise InputError(
                f"{entry.source}: no text of {domain} has the id {entry.text!r}. The id or the "
                "text has changed since to_label.csv was written. Restore it, or remove this row."
            )
        if (earlier := labels[domain][row]) and earlier.casefold() != str(entry.label).casefold():
            raise InputError(
                f"{entry.source}: this text has the label {entry.label!r} here, and {earlier!r} "
                "elsewhere. Keep one of them."
            )
        labels[domain][row] = entry.label
    return labels


def write_to_label(path: Path, texts: Texts, labels: Labels, settings: Assess, job: Job) -> None:
    """People fill it in where it lies, so it is no output that Snakemake would delete."""
    if path.is_file() and _is_edited(path):
        job.say(f"leaving {path} as it is, since it was edited. Move it to get more texts to label")
        return
    count, seed = settings.to_label, settings.seed
    rows = [row for d in texts for row in to_label(d, texts[d], labels[d], count, seed)]
    with atomic_write(path) as partial:
        TO_LABEL.write(partial, rows, encoding="utf-8-sig")  # the mark tells Excel the encoding


def _is_edited(path: Path) -> bool:
    try:
        return not path.read_bytes().startswith(b"\xef\xbb\xbfid,") or any(
            TO_LABEL.read(path).label
        )
    except ValueError:  # another encoding, delimiter or column
        return True
