"""Which study an export continues, and adding the export to that study's history."""

import contextlib
import datetime
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from layershift.cli.classifiers import Classifier, logged_columns
from layershift.cli.studies import Settings, name_of_file, study_file
from layershift.config import FEWEST_LABELLED, Source, SplitBy
from layershift.corpora import joining
from layershift.corpora.exports import Export, read_export
from layershift.corpora.history import History
from layershift.disk import write_json
from layershift.errors import InputError
from layershift.registry.tasks import TaskName
from layershift.runtime import locks

# Under other values of these, the same rows would give other texts.
_SHAPING = {"where", "sentences", "tweets", "retweets", "placeholders", "bare", "language"}


class Request(NamedTuple):
    """What the command asks for. `labelled` is None if `before` is given, and `name` a study's."""

    classifiers: Sequence[Classifier]
    split_by: SplitBy
    before: datetime.date | None
    labelled: Source | None
    exports: Sequence[Source]
    name: str | None = None
    renews_reference: bool = False
    label_column: str | None = None  # as it was asked for, even if the exports lack it
    task: TaskName = "single_label"

    @property
    def identity(self) -> Settings:
        """What stays the same from one export to the next."""
        models, logs, _ = zip(*self.classifiers, strict=True)
        places = [*models, *(self.labelled.origins if self.labelled else ())]
        return {
            "model_and_labelled": [Path(place).as_posix() for place in places],
            **({"prediction_columns": list(logs)} if any(logs) else {}),
            **self.split_by.model_dump(include={"column", "period"}),
            "before": self.before and str(self.before),
            **self.exports[0].model_dump(include=_SHAPING, exclude_defaults=True),
        }

    @property
    def files(self) -> str:
        return ", ".join(origin for source in self.exports for origin in source.origins)


@contextlib.contextmanager
def continued(request: Request) -> Iterator[History]:
    """The history with the exports' rows in it. They are taken out again if the block fails."""
    known = _candidates(request)
    orders = {each.about.get("day_first") for each in known}
    usual = orders.pop() if len(orders) == 1 else None
    logged = logged_columns(request.classifiers)
    export = read_export(
        request.exports, request.split_by, request.before, usual, logged, request.task
    )
    history = _named(known[0], export, request) if request.name else _chosen(known, export, request)
    _check(export, history, request)
    locks.hold(history.study, is_local=True)
    with history.undone_on_failure():
        about = {
            "identity": request.identity,
            "name": history.about.get("name") or _stem(request.exports[0]),
            "files": request.files,
            "day_first": export.day_first,
            "label_column": request.label_column,
        }
        write_json(history.file("about.json"), history.about or about)
        _add(export, history, request)
        yield History(history.study)
        write_json(history.file("about.json"), about)


def _candidates(request: Request) -> list[History]:
    if request.name:
        return [History(Path("results", request.name))]
    histories = map(History, sorted(Path("results").glob("*/")))
    return [each for each in histories if each.about.get("identity") == request.identity]


def _is_repeated(history: History, export: Export) -> bool:
    sides = (history.original.rows, export.labelled), (history.new.rows, export.rows)
    return any(joining.repeats(*side) for side in sides)


def _chosen(known: list[History], export: Export, request: Request) -> History:
    """An export with a reference of its own, and none of a study's rows, is of other data."""
    used = [each for each in known if each.new.rows]
    fitting = [each for each in used if _is_repeated(each, export)]
    if not fitting and len(export.labelled) < FEWEST_LABELLED:
        fitting = [each for each in used if joining.follows(each.new.rows, export.rows)]
    fitting = [each for each in fitting if each.about["files"] == request.files] or fitting
    if len(fitting) > 1:
        names = " or ".join(each.study.name for each in fitting)
        raise InputError(f"{request.files} could continue {names}. Choose one with --study.")
    name = f"{_stem(request.exports[0])}-assessed-by-{request.split_by.period}"
    fresh = History(study_file(name, lambda _: False)[0].parent)
    return [*fitting, *(each for each in known if each not in used), fresh][0]


def _named(history: History, export: Export, request: Request) -> History:
    study, rows = history.study, history.new.rows
    if not history.about and (study / "study.yaml").exists():
        raise InputError(f"{study} is a study of another kind. Give --study another name.")
    if not rows:
        return history
    if (earlier := history.about["identity"]["before"]) != request.identity["before"]:
        began = f"--before {earlier}" if earlier else "a file of labelled texts"
        raise InputError(f"{study} began with {began}. Keep that, or give --study a new name.")
    if not (joining.repeats(rows, export.rows) or joining.follows(rows, export.rows)):
        raise InputError(
            f"{request.files} has other texts than {study} for the same days, so they would count "
            "twice. If the texts are now written differently, give --study a new name."
        )
    return history


def _stem(export: Source) -> str:
    """The file's name without the date or number that the next export will not have.

    >>> [_stem(Source(files=[f"{n}.csv"])) for n in ("t26_2024-W14", "all20240414", "2024-04")]
    ['t26', 'all', 'texts']
    """
    return re.sub(r"(-w?\d+|(?<=[a-z])\d{6,})+$", "", name_of_file(export))


def _check(export: Export, history: History, request: Request) -> None:
    files, before = request.files, request.before
    dates = sorted(row.date for row in (*export.earlier, *export.rows) if row.date)
    if not dates:
        column = request.split_by.column
        raise InputError(f"{files} has no text with a date in the column {column!r}.")
    asked, usual = request.label_column, history.about.get("label_column")
    if history.new.rows and asked != usual and not request.exports[0].label_column:
        raise InputError(f"{files} has no column {asked!r}. The study's labels are from {usual!r}.")
    span = f"Its dates run from {dates[0]} to {dates[-1]}."
    if before and not (history.original.rows or export.labelled):
        raise InputError(
            f"{files} has no labelled text before {before}. {span} Check --before and "
            "--label-column. To continue a study, keep its model and options, or give --study."
        )
    if not (history.new.rows or any(row.date for row in export.rows)):
        raise InputError(f"{files} has no text from {before} on. {span} Check --before.")


def _add(export: Export, history: History, request: Request) -> None:
    stored, changes = joining.joined(history.new, export.rows)
    if history.new.rows:
        print(f"Continuing {history.study}\n{_in_words(changes, request.files)}")
    last, newest = (
        max(r.date for r in side.rows) if side.rows else "" for side in (export, stored)
    )
    if last < newest:
        print(
            f"The study has later rows than this export, up to {newest}. If those are wrong, "
            f"delete {history.file('new.jsonl')}, and give a whole export."
        )
    if request.before:
        _update_reference(history, export, request.renews_reference)
    stored._replace(dropped=export.dropped).save(history.file("new.jsonl"))


def _update_reference(history: History, export: Export, is_asked: bool) -> None:
    """Once there are verdicts it stays as it is, since each of them rests on it."""
    stored, changes = joining.joined(history.original, export.labelled)
    has_verdicts = history.original.rows and (history.study / "tables/assessed.csv").is_file()
    if is_asked or not has_verdicts:
        stored.save(history.file("original.jsonl"))
        if unlabelled := len(export.earlier) - len(export.labelled):
            print(f"Leaving out {unlabelled:,} earlier rows that have no label.")
    elif count := changes.added + changes.relabelled + changes.removed:
        print(
            f"The export differs in {count:,} of the labelled rows before the date. They stay as "
            "they were, so that earlier verdicts hold. --renew-reference judges all periods anew."
        )


def _in_words(changes: joining.Changes, files: str) -> str:
    counts = {
        "New or changed labels of earlier rows": changes.relabelled,
        "Earlier rows that now have another date": changes.moved,
        "Earlier rows that are gone from it, and are removed": changes.removed,
        "Labels that it lacks, and that are kept": changes.labels_kept,
    }
    others = (f" {what}: {count:,}." for what, count in counts.items() if count)
    return f"New rows in {files}: {changes.added:,}.{''.join(others)}"
