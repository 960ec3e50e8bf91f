"""Reading an export into dated rows, and parting it at a date."""

import datetime
import functools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from layershift import text_pairs
from layershift.config import Source, SplitBy
from layershift.corpora.history import DatedRow
from layershift.corpora.periods import Calendar
from layershift.corpora.texts import TextStream
from layershift.errors import InputError
from layershift.registry.tasks import TaskName


class Export(NamedTuple):
    """`earlier` are the rows before the date that parts it, and `rows` all others.

    `day_first` is the order of day and month, if that is known.
    """

    earlier: list[DatedRow]
    rows: list[DatedRow]
    dropped: Counter[str]
    day_first: bool | None

    @property
    def labelled(self) -> list[DatedRow]:
        """The earlier rows that have a label."""
        return [row for row in self.earlier if row.label is not None]


def read_export(
    sources: Sequence[Source],
    split_by: SplitBy,
    before: datetime.date | None,
    usual_day_first: bool | None = None,
    logged_columns: Sequence[str] = (),
    task: TaskName = "single_label",
) -> Export:
    """Labels stay as the files spell them, so that a study can rename them later."""
    export = Export([], [], Counter(), usual_day_first)
    for source in (source.model_copy(update={"labels": {}}) for source in sources):
        read = functools.partial(TextStream, source, split_column=split_by.column)
        stream = read(logged_columns=logged_columns, task=task)
        calendar = Calendar(split_by, read, stream.account, export.day_first)
        for text in stream:
            days = calendar.days_of(text)
            if days and before and days[0] < before <= days[1]:
                raise InputError(
                    f"{text.source}: {text.split_cell!r} may be before {before} or after it. "
                    f"Choose the first day of a {split_by.period} for --before."
                )
            group = "" if text.group == text.text else text.group
            doubt = stream.account.doubt_at(text.source)
            day, whole = str(days[1]) if days else "", text_pairs.joined(text.text, text.pair)
            row = DatedRow(day, whole, text.label, text.source, group, doubt, text.logged)
            (export.earlier if days and before and days[1] < before else export.rows).append(row)
        calendar.check()
        export.dropped.update(stream.dropped)
        export = export._replace(day_first=calendar.day_first)
    return export
