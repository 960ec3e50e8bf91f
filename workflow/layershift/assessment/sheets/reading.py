"""Filled-in sheets: tables, workbooks, and the exports of doccano and Label Studio."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from layershift.assessment.new_labels import TEXT_ID, Entry, Label, text_ids
from layershift.config import ReadOptions, Source
from layershift.corpora.account import Account
from layershift.corpora.download import locate
from layershift.corpora.files import UNDECODED, DataFile
from layershift.corpora.item_cells import NOTHING
from layershift.corpora.readers.columns import MissingColumnError
from layershift.corpora.records import Text
from layershift.corpora.texts import TextStream
from layershift.errors import InputError
from layershift.registry.tasks import TaskName

# Labelling tools number their rows under `id`, so their files have the id under another name.
TOOLS_ID = "text_id"


class _Column(NamedTuple):
    """The cells that are not empty, by their place, each with its row's label and domain."""

    cells: dict[str, Text]
    account: Account


class _Sheet:
    def __init__(
        self, source: Source, file: DataFile, options: ReadOptions, task: TaskName
    ) -> None:
        self._task, self._has_items = task, task != "single_label"
        if self._has_items:  # which are read and renamed once their texts are known
            options = options.model_copy(update={"labels": {}})
        self._source, self._file = source, replace(file, is_strict=False)
        self._options = options.model_copy(update={"label_column": options.label_column or "label"})
        self._stated = source.model_fields_set & {"text_column", "group_column"}
        self.ids, self.texts = self._ids(), None
        # Beside ids, the texts only serve as a check.
        with contextlib.suppress(*([InputError] if self.ids else [])):
            self.texts = self._column("text" if self.ids else None)

    def entries(self) -> Iterator[Entry]:
        ids, texts = (column.cells if column else {} for column in (self.ids, self.texts))
        of_texts = dict(zip(texts, text_ids([row.text for row in texts.values()]), strict=True))
        rows = [row for row in (texts | ids).values() if row.label]
        if len(rows) < self._labels():
            raise InputError(f"{self._file.name} has a label in a row without an id or a text.")
        for row in _as_far_as_filled(rows) if self._has_items else rows:
            place, label = row.source, str(row.label)
            if UNDECODED.search(label):
                raise InputError(f"{place}: the label's {self._file.not_decoded}")
            key = row.text if place in ids and TEXT_ID.fullmatch(row.text) else of_texts.get(place)
            if key is None:
                raise InputError(f"{place}: the id {row.text!r} is damaged. Restore it.")
            domain, text = "" if row.group == row.text else row.group, texts.get(place)
            yield Entry(
                domain, key, Label(label, place), text.text if text else "", self._file.name
            )

    @property
    def account(self) -> Account:
        column = self.ids or self.texts
        assert column
        return column.account

    def _labels(self) -> int:
        return sum(sum(outcomes.values()) for outcomes in self.account.by_label.values())

    def _ids(self) -> _Column | None:
        for name in (TOOLS_ID, "id"):
            try:
                column = self._column(name)
            except MissingColumnError as error:
                if error.column == self._options.label_column:
                    raise
            else:
                if any(TEXT_ID.fullmatch(row.text) for row in column.cells.values()):
                    return column
        return None

    def _column(self, name: str | None, domain: str | None = "domain") -> _Column:
        """Without a name, it is the column that any source would take for its texts."""
        columns = {"text_column": [name] if name else [], "group_column": domain}
        update = {key: value for key, value in columns.items() if value and key not in self._stated}
        files = [(self._file, self._options.model_copy(update=update))]
        try:
            stream = TextStream(
                self._source, files=files, task=self._task, is_verbatim=self._has_items
            )
            return _Column({row.source: row for row in stream}, stream.account)
        except MissingColumnError as error:
            if error.column != domain or not domain:
                raise
        return self._column(name, None)


def _as_far_as_filled(rows: list[Text]) -> Iterator[Text]:
    """doccano gives an empty list both for a text without items and for one that nobody has seen.

    A sheet is filled in from the top, so it means the former up to a domain's last label.
    """
    domains = ["" if row.group == row.text else row.group for row in rows]
    last = {domain: n for n, domain in enumerate(domains) if rows[n].label != "[]"}
    for number, row in enumerate(rows):
        if number <= last.get(domains[number], -1):
            yield row._replace(label=NOTHING) if row.label == "[]" else row


def read_sheets(source: Source, task: TaskName = "single_label") -> tuple[list[Entry], int]:
    """The rows that are filled in, and how many more the option `labels` drops."""
    sheets = [_Sheet(source, *located, task) for located in locate(source)]
    if not (entries := [entry for sheet in sheets for entry in sheet.entries()]):
        files = ", ".join(source.files)
        raise InputError(f"{files} has no label yet. Fill in its column `label`, and save it.")
    return entries, sum(sheet.account.dropped["dropped_label"] for sheet in sheets)
