"""From a labelled file and new files to a study that assesses a model on them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from layershift.cli.studies import name_of_file, one_model, save_study
from layershift.config import UNNAMED, Source
from layershift.corpora.texts import TextStream
from layershift.errors import InputError


def write_study(
    labelled: Source,
    new: Sequence[Source],
    model: str,
    max_length: int | None,
    seed: int,
    options: dict[str, Any],
) -> Path:
    """`options` are further keys of the assessment."""
    name, [entry] = name_of_file(labelled), one_model(model, max_length)
    domains: dict[str, Source] = {}
    for number, source in enumerate(new, 1):
        domain = name_of_file(source)
        domain += f"-{number}" if domain in domains else ""
        domains[domain] = _with_labels(source, labelled.label_column)
        if domains[domain] != source:
            print(
                f"Taking the column {labelled.label_column!r} of {source.origins[0]} as true labels"
            )
    assessment = {
        "name": UNNAMED,
        "model": entry["name"],
        "labelled": labelled.model_dump(exclude_unset=True),
        "new": [{"name": d, **s.model_dump(exclude_unset=True)} for d, s in domains.items()],
    }

    def is_same(earlier: dict[str, Any]) -> bool:
        """Another way to read the same files is the same assessment, and keeps its vectors."""
        [other] = earlier.get("assessments", [{}])[:1]
        return earlier["models"][0]["id"] == model and _files(other) == _files(assessment)

    study = {"seed": seed, "models": [entry], "assessments": [assessment | options]}
    file = save_study(f"{name}-to-{'-'.join(domains)}"[:90], study, is_same)
    print(f"Assessing {model}, by {file}", flush=True)
    return file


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


def _files(assessment: dict[str, Any]) -> list[Any]:
    sources = (assessment.get("labelled", {}), *assessment.get("new", ()))
    return [source.get("files") or source.get("dataset") for source in sources]
