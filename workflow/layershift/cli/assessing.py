"""From a labelled file and new files to a study that assesses a model on them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from layershift.cli.studies import Settings, name_of_file, one_model, save_study, study_file
from layershift.config import UNNAMED, Source
from layershift.corpora.texts import TextStream
from layershift.errors import InputError


def write_study(
    labelled: Source,
    new: Sequence[Source],
    model: str,
    max_length: int | None,
    settings: Settings,
    options: Settings,
) -> Path:
    """`settings` are further keys of the study, and `options` of the assessment."""
    [entry], domains = one_model(model, max_length=max_length), _domains(new, labelled.label_column)
    assessment = {
        "name": UNNAMED,
        "model": entry["name"],
        "labelled": labelled.model_dump(exclude_unset=True),
        "new": [{"name": d, **s.model_dump(exclude_unset=True)} for d, s in domains.items()],
    }

    def is_same(study: Settings) -> bool:
        """Another way to read the same files is the same assessment, and keeps its vectors."""
        other, *_ = study.get("assessments") or [{}]
        return _files(other) == _files(assessment) and study["models"][0]["id"] == model

    file, earlier = study_file(f"{name_of_file(labelled)}-to-{'-'.join(domains)}"[:90], is_same)
    first_model, *models = earlier.get("models", [{}])
    first, *assessments = map(dict, earlier.get("assessments", [{}]))
    handed_back = _all_rounds(first.pop("new_labels", {}), options.pop("new_labels", {}))
    changes = {
        **settings,
        "models": [first_model | entry, *models],
        "assessments": [first | assessment | options | handed_back, *assessments],
    }
    save_study(file, earlier, changes)
    print(f"Assessing {model}, by {file}", flush=True)
    return file


def _domains(new: Sequence[Source], label_column: str | None) -> dict[str, Source]:
    domains: dict[str, Source] = {}
    for number, source in enumerate(new, 1):
        name = name_of_file(source)
        name += f"-{number}" if name in domains else ""
        domains[name] = _with_labels(source, label_column)
        if domains[name] != source:
            print(
                f"Taking the column {label_column!r} of {source.origins[0]} as true labels. "
                "If they are not, add --new-option label_column="
            )
    return domains


def _all_rounds(earlier: Settings, now: Settings) -> Settings:
    """Labels that were handed back before still count, while their file is there."""
    files = Source(**earlier).files if earlier else []
    if kept := [f for f in files if Path(f).is_file() and f not in now.get("files", ())]:
        print(f"Keeping the labels of {', '.join(kept)}")
    files = [*kept, *now.get("files", ())]
    return {"new_labels": (earlier if kept else {}) | now | {"files": files}} if files else {}


def with_label_column(source: Source) -> Source:
    """`label`, unless the user names another column or the format has none."""
    if source.label_column or source.label_files or source.format == "labelled_lines":
        return source
    if (found := _with_labels(source, "label")) == source:
        next(iter(TextStream(source)), None)  # says so, if the file cannot be read at all
        raise InputError(
            f"{source.origins[0]} has no column 'label'. Name its labels with --label-column."
        )
    return found


def _with_labels(source: Source, column: str | None) -> Source:
    """With that column as its labels, if it has one of that name."""
    if "label_column" in source.model_fields_set or not column:
        return source
    labelled = source.model_copy(update={"label_column": column})
    try:
        next(iter(TextStream(labelled)), None)
    except InputError:
        return source
    return labelled


def _files(assessment: Settings) -> list[Any]:
    sources = (assessment.get("labelled", {}), *assessment.get("new", ()))
    return [source.get("files") or source.get("dataset") for source in sources]
