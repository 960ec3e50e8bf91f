"""The study that an export continues, and the history of rows that such a study keeps."""

import datetime
import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from layershift.cli.studies import Settings, name_of_file, study_file
from layershift.config import FEWEST_LABELLED, Source, SplitBy
from layershift.corpora import history
from layershift.corpora.exports import Export, read_export
from layershift.corpora.history import Rows
from layershift.disk import read_json, write_json
from layershift.errors import InputError

# Under other values of these, the same rows would give other texts.
_SHAPING = {"where", "sentences", "tweets", "retweets", "placeholders", "bare", "language"}


class Series(NamedTuple):
    """What stays the same from one export to the next. `labelled` is None if `before` is given."""

    model: str
    split_by: SplitBy
    before: datetime.date | None
    labelled: Source | None
    export: Source

    @property
    def identity(self) -> Settings:
        places = [self.model, *(self.labelled.origins if self.labelled else ())]
        return {
            "model_and_labelled": [Path(place).as_posix() for place in places],
            **self.split_by.model_dump(include={"column", "period"}),
            "before": self.before and str(self.before),
            **self.export.model_dump(include=_SHAPING, exclude_defaults=True),
        }


@dataclass(frozen=True)
class History:
    """The folder `history` of a study: the labelled rows from `before`, and all later rows."""

    study: Path

    def file(self, name: str) -> Path:
        return self.study / "history" / name

    @functools.cached_property
    def about(self) -> Settings:
        return read_json(path) if (path := self.file("about.json")).is_file() else {}

    @functools.cached_property
    def original(self) -> Rows:
        return Rows.load(self.file("original.jsonl"))

    @functools.cached_property
    def new(self) -> Rows:
        return Rows.load(self.file("new.jsonl"))

    def source(self, name: str, like: Source) -> Source:
        labels = like.model_dump(include={"labels"}, exclude_defaults=True)
        return Source(files=[str(self.file(f"{name}.jsonl"))], format="history", **labels)

    def is_repeated_by(self, export: Export) -> bool:
        sides = (self.original.rows, export.labelled), (self.new.rows, export.rows)
        return any(history.repeats(*side) for side in sides)

    def may_go_on_with(self, export: Export) -> bool:
        """An export with a reference of its own is of other data."""
        has_reference = len(export.labelled) >= FEWEST_LABELLED
        return not has_reference and history.follows(self.new.rows, export.rows)


def continued(
    series: Series, exports: Sequence[Source], name: str | None, renews_reference: bool
) -> History:
    """Add the exports' rows to the study of that `name`, or else to the one that they continue."""
    folders = [Path("results", name)] if name else sorted(Path("results").glob("*/"))
    known = [h for h in map(History, folders) if name or h.about.get("identity") == series.identity]
    orders = {each.about.get("day_first") for each in known}
    usual = orders.pop() if len(orders) == 1 else None
    export = read_export(exports, series.split_by, series.before, usual)
    files = [origin for source in exports for origin in source.origins]
    if name:
        _check_named(own := known[0], series)
    else:
        own = _chosen(known, export, files) or _started(series)
    _check(export, own, series, ", ".join(files))
    if own.about:
        print(f"Continuing {own.study}")
    if series.before:
        _update_reference(own, export, renews_reference)
    rows, changes = history.joined(own.new.rows, export.rows)
    if own.about:
        print(_told(changes, ", ".join(files)))
    Rows(rows, export.dropped).save(own.file("new.jsonl"))
    stem = own.about.get("name") or _stem(series.export)
    about = {"identity": series.identity, "name": stem, "files": files}
    write_json(own.file("about.json"), about | {"day_first": export.day_first})
    return History(own.study)


def _chosen(known: list[History], export: Export, files: list[str]) -> History | None:
    fitting = [h for h in known if h.is_repeated_by(export)]
    fitting = fitting or [h for h in known if h.may_go_on_with(export)]
    fitting = [h for h in fitting if h.about["files"] == files] or fitting
    if len(fitting) > 1:
        names = " or ".join(each.study.name for each in fitting)
        raise InputError(f"{', '.join(files)} could continue {names}. Choose one with --study.")
    return next(iter(fitting), None)


def _started(series: Series) -> History:
    name = f"{_stem(series.export)}-assessed-by-{series.split_by.period}"
    return History(study_file(name, lambda _: False)[0].parent)


def _stem(export: Source) -> str:
    """Without the date or number that the next export will not have."""
    return re.sub(r"(-w)?[-\d]+$", "", name_of_file(export))


def _check_named(own: History, series: Series) -> None:
    if not own.about and (own.study / "study.yaml").exists():
        raise InputError(f"{own.study} is a study of another kind. Give --study another name.")
    if own.about and own.about["identity"]["before"] != series.identity["before"]:
        earlier = own.about["identity"]["before"]
        began = f"--before {earlier}" if earlier else "a file of labelled texts"
        raise InputError(f"{own.study} began with {began}. Keep that, or give --study a new name.")


def _check(export: Export, own: History, series: Series, files: str) -> None:
    dates = sorted(row.date for row in (*export.earlier, *export.rows) if row.date)
    if not dates:
        column = series.split_by.column
        raise InputError(f"{files} has no text with a date in the column {column!r}.")
    span = f"Its dates run from {dates[0]} to {dates[-1]}."
    if series.before and not (own.original.rows or export.labelled):
        raise InputError(
            f"{files} has no labelled text before {series.before}. {span} Check --before and "
            "--label-column. To continue a study, keep its model and options, or give --study."
        )
    if not (own.new.rows or any(row.date for row in export.rows)):
        raise InputError(f"{files} has no text from {series.before} on. {span} Check --before.")


def _update_reference(own: History, export: Export, is_asked: bool) -> None:
    """Once there are verdicts it stays as it is, since each of them rests on it."""
    rows, changes = history.joined(own.original.rows, export.labelled)
    if is_asked or not (own.original.rows and (own.study / "tables/assessed.csv").is_file()):
        Rows(rows).save(own.file("original.jsonl"))
        if unlabelled := len(export.earlier) - len(export.labelled):
            print(f"Leaving out {unlabelled:,} earlier rows that have no label.")
    elif count := changes.added + changes.relabelled + changes.removed:
        print(
            f"The export differs in {count:,} of the labelled rows before the date. They stay as "
            "they were, so that earlier verdicts hold. --renew-reference judges all periods anew."
        )


def _told(changes: history.Changes, files: str) -> str:
    counts = {
        "New or changed labels of earlier rows": changes.relabelled,
        "Earlier rows that are gone from it, and are removed": changes.removed,
        "Labels that it lacks, and that are kept": changes.labels_kept,
    }
    others = (f" {what}: {count:,}." for what, count in counts.items() if count)
    return f"New rows in {files}: {changes.added:,}.{''.join(others)}"
