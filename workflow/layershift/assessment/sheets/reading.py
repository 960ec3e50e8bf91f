"""Filled-in sheets: tables, workbooks, and the exports of doccano and Label Studio."""

from collections.abc import Iterator
from dataclasses import replace

from layershift.assessment.new_labels import TEXT_ID, Entry, Label, text_id
from layershift.config import ReadOptions, Source
from layershift.corpora.account import KEPT
from layershift.corpora.download import locate
from layershift.corpora.files import UNDECODED, DataFile
from layershift.corpora.labels import label_key, labels_in
from layershift.corpora.readers.columns import MissingColumnError
from layershift.corpora.records import Text
from layershift.corpora.texts import TextStream
from layershift.errors import InputError

# Labelling tools number their rows under `id`, so their files have the id under another name.
TOOLS_ID = "text_id"


def read_sheets(source: Source) -> tuple[list[Entry], int]:
    """The rows that are filled in, and how many more the option `labels` drops."""
    entries, dropped = [], 0
    for file, options in locate(source):
        rows, stream = _read(source, replace(file, is_strict=False), options)
        if any(set(outcomes) - {KEPT} for outcomes in stream.account.by_label.values()):
            raise InputError(f"{file.name} has a label in a row without an id. Restore that id.")
        entries += _merged(_entries(rows, file))
        dropped += stream.dropped["dropped_label"]
    if not entries:
        files = ", ".join(source.files)
        raise InputError(f"{files} has no label yet. Fill in its column `label`, and save it.")
    return entries, dropped


def _read(source: Source, file: DataFile, options: ReadOptions) -> tuple[list[Text], TextStream]:
    """By the column of ids or, in a file that has none of ours, by the texts."""
    stated = options.model_dump(include=source.model_fields_set & {"text_column", "group_column"})
    label = options.label_column or "label"

    def read(**columns: object) -> tuple[list[Text], TextStream]:
        columns |= stated | {"label_column": label}
        stream = TextStream(source, files=[(file, options.model_copy(update=columns))])
        return list(stream), stream

    for column, domain in ((TOOLS_ID, "domain"), ("id", "domain"), ("id", None)):
        try:
            rows, stream = read(text_column=[column], group_column=domain)
        except MissingColumnError as error:
            if error.column == label:
                raise
        else:
            if any(TEXT_ID.fullmatch(row.text) for row in rows):
                return rows, stream
    return read()


def _entries(rows: list[Text], file: DataFile) -> Iterator[Entry]:
    for row in rows:
        if row.label and UNDECODED.search(row.label):
            raise InputError(f"{row.source}: the label's {file.not_decoded}")
        if row.label:
            key = row.text if TEXT_ID.fullmatch(row.text) else text_id(row.text)
            yield Entry(
                "" if row.group == row.text else row.group, key, Label(row.label, row.source)
            )


def _merged(entries: Iterator[Entry]) -> list[Entry]:
    """A text that two people labelled has two rows in one file. It gets a list of their labels."""
    first: dict[tuple[str, str], Entry] = {}
    names: dict[tuple[str, str], dict[str, str]] = {}
    for entry in entries:
        first.setdefault(entry[:2], entry)
        names.setdefault(entry[:2], {}).update(
            {label_key(n): n for n in labels_in(entry.label.name)}
        )
    return [
        entry._replace(label=entry.label._replace(name=str(list(names[key].values()))))
        if len(names[key]) > 1
        else entry
        for key, entry in first.items()
    ]
