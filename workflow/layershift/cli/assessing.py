"""From labelled and new files, or from one export, to a study that assesses a model on them."""

import contextlib
import copy
import datetime
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from layershift.cli.classifiers import Classifier, are_those_of, class_names, entries
from layershift.cli.continuing import Request, continued
from layershift.cli.label_columns import as_export, new_domains, with_label_column
from layershift.cli.studies import (
    Settings,
    as_name,
    name_of_file,
    save_study,
    settings_in,
    study_file,
)
from layershift.config import Source, SplitBy
from layershift.config.assessments import Decisions
from layershift.config.files import validate
from layershift.errors import InputError
from layershift.registry.tasks import TaskName

_OF_THE_TEXTS = ("new_labels", "new_classes")
_SET_ANEW = ("new_labels", "train", "zero_shot", "prediction_column", "score_column", "task")


class AssessedSources(NamedTuple):
    """What is assessed, with the file of its study. `new` are entries of that key.

    A new study starts with the `inherited` keys of another classifier's assessment of these files.
    """

    study: Path
    labelled: Source
    new: list[Settings]
    inherited: Settings = {}


def of_files(
    labelled: Source,
    new: Sequence[Source],
    classifiers: Sequence[Classifier],
    split_by: SplitBy | None,
    task: TaskName,
) -> AssessedSources:
    labelled = with_label_column(labelled, task)
    domains = new_domains(new, labelled.label_column, task)
    of_new = [_entry(name, source, split_by) for name, source in domains.items()]
    own = _files({"labelled": labelled.model_dump(), "new": of_new})

    inherited: Settings = {}

    def is_same(study: Settings) -> bool:
        """Another way to read the same files is the same assessment, and keeps its vectors."""
        other, *_ = study.get("assessments") or [{}]
        if _files(other) == own:
            inherited.update({key: other[key] for key in _OF_THE_TEXTS if key in other})
        return _files(other) == own and are_those_of(study, classifiers)

    by = f"-by-{as_name(split_by.column, 'column')}" if split_by else ""
    name = f"{name_of_file(labelled)}-to-{'-'.join(domains)}{by}"[:90]
    return AssessedSources(study_file(name, is_same)[0], labelled, of_new, inherited)


@contextlib.contextmanager
def of_periods(
    first: Source,
    new: Sequence[Source],
    classifiers: Sequence[Classifier],
    split_by: SplitBy,
    before: datetime.date | None,
    name: str | None,
    renews_reference: bool,
    task: TaskName,
) -> Iterator[AssessedSources]:
    """With `before`, the `first` source is an export. Else it has the labelled texts.

    If the block fails, the study's history is as it was.
    """
    if name and name != as_name(name, "study"):
        raise InputError(f"--study takes a plain name, such as {as_name(name, 'study')}.")
    asked, labelled = first.label_column, None if before else with_label_column(first, task)
    if labelled:
        exports = list(new_domains(new, labelled.label_column, task).values())
    else:
        exports = [first := as_export(first, task)]
    # The history has its dates in one format.
    periods = split_by.model_dump(exclude={"day_first", "date_format"}, exclude_unset=True)
    column = asked or "label"
    request = Request(
        classifiers, split_by, before, labelled, exports, name, renews_reference, column, task
    )
    with continued(request) as history:
        entry = _entry(history.about["name"], history.source("new", exports[0]), SplitBy(**periods))
        labelled = labelled or history.source("original", first)
        yield AssessedSources(history.study / "study.yaml", labelled, [entry])


@contextlib.contextmanager
def written_study(
    texts: AssessedSources,
    classifiers: Sequence[Classifier],
    max_length: int | None,
    settings: Settings,
    options: Settings,
) -> Iterator[None]:
    """`settings` are further keys of the study, and `options` of each assessment.

    If the block fails, the study forgets the sheets and classes given, since they may be why.
    """
    file, earlier, options = texts.study, settings_in(texts.study), dict(options)
    models, assessments = entries(classifiers, max_length)
    stored = [
        dict(each) for each in earlier.get("assessments") or [texts.inherited] * len(assessments)
    ]
    first, given = stored[0], options.pop("new_labels", {})
    before = _still_there(first.get("new_labels", {}))
    classes = _with_earlier_classes(first, options)
    options.pop("new_classes", None)
    options |= {"train": first.get("train") or True} if options.pop("train") else {}
    if "zero_shot" in options:
        names = class_names(texts.labelled, classes.get("new_classes", ()))
        options["zero_shot"] = {"classes": names} | options["zero_shot"]
    options |= {"labelled": texts.labelled.model_dump(exclude_unset=True), "new": texts.new}
    for each in stored[: len(assessments)]:
        for key in _SET_ANEW:
            each.pop(key, None)

    def save(sheets: Settings, files: list[str], **more: Any) -> None:
        shared = options | ({"new_labels": sheets | {"files": files}} if files else {}) | more
        changes = {
            "models": _updated(earlier.get("models", []), models),
            "assessments": _updated(stored, [each | copy.deepcopy(shared) for each in assessments]),
        }
        save_study(file, settings_in(file), settings | changes)

    files = given.get("files", [])
    if kept := [each for each in before.get("files", ()) if each not in files]:
        print(f"Keeping the labels of {', '.join(kept)}")
    save(before | given, [*kept, *files], **classes)
    assessed = ", ".join(each.prediction_column or each.model for each in classifiers)
    print(f"Assessing {assessed}, by {file}", flush=True)
    try:
        yield
    except Exception:
        save(before, kept)
        raise


def _updated(earlier: list[Settings], first: list[Settings]) -> list[Settings]:
    """The keys and the further entries that the user added stay."""
    return [(old or {}) | (new or {}) for old, new in itertools.zip_longest(earlier, first)]


def _entry(name: str, source: Source, split_by: SplitBy | None) -> Settings:
    splitting = {"split_by": split_by.model_dump(exclude_unset=True)} if split_by else {}
    return {"name": name, **source.model_dump(exclude_unset=True), **splitting}


def _still_there(sheets: Settings) -> Settings:
    """Labels that were handed back before still count, while their file is there."""
    files = [file for file in Source(**sheets).files if Path(file).is_file()] if sheets else []
    return sheets | {"files": files} if files else {}


def _with_earlier_classes(earlier: Settings, options: Settings) -> Settings:
    """Earlier sheets may use a class that this command does not name again."""
    declared = validate(Decisions, {"new_classes": earlier.get("new_classes", [])}, "the study")
    classes = list(dict.fromkeys([*declared.new_classes, *options.get("new_classes", ())]))
    return {"new_classes": classes} if classes else {}


def _files(assessment: Settings) -> list[Any]:
    sources = (assessment.get("labelled", {}), *assessment.get("new", ()))
    return [source.get("files") or source.get("dataset") for source in sources]
