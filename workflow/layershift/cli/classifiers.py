"""From the flags of `assess` to the classifiers that it assesses."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from layershift.cli.studies import Settings, as_name
from layershift.config import UNNAMED, Source
from layershift.config.assessments import SMALL_ENCODER
from layershift.corpora.labels import label_key, labels_in
from layershift.corpora.texts import TextStream
from layershift.encoding.heads.task import (
    common_task,
    is_encoder_decoder,
    stated_config,
    stated_task,
    untrainable,
)
from layershift.errors import InputError
from layershift.registry.tasks import TaskName, only_for_one_label


class Classifier(NamedTuple):
    """A model, or a column of logged predictions with the model of its second opinion."""

    model: str
    prediction_column: str | None = None
    score_column: str | None = None


def classifiers_of(
    models: Sequence[str], predictions: Sequence[str], scores: Sequence[str]
) -> list[Classifier]:
    """In the order of their names, so that the order of the flags makes no other study."""
    if scores and len(scores) != len(predictions):
        raise InputError(
            "Give one --score-column for each --prediction-column, in the same order. "
            "--score-column '' stands for a column without scores."
        )
    if not (models or predictions):
        raise InputError("Name the classifier with --model, or its log with --prediction-column.")
    if predictions and models[1:]:
        raise InputError("With --prediction-column, one --model gives the second opinion.")
    if not predictions:
        return list(map(Classifier, sorted(set(models))))
    columns = itertools.zip_longest(predictions, (name or None for name in scores))
    model = next(iter(models), SMALL_ENCODER)
    return [Classifier(model, *both) for both in sorted(dict(columns).items())]


def checked_task(
    classifiers: Sequence[Classifier], task: TaskName | None, train: bool, zero_shot: bool
) -> TaskName:
    """The given `task`, or else the one that the models state, if it suits the other flags.

    A log has one label for each text, whatever its encoder is.
    """
    models = [each.model for each in classifiers if not each.prediction_column]
    task = task or common_task({model: stated_task(model) for model in models})
    flags = {"--train": train, "--zero-shot": zero_shot, "--prediction-column": not models}
    for flag, given in flags.items():
        if given and task != "single_label":
            raise InputError(only_for_one_label(flag, task))
    if train and classifiers[1:]:
        raise InputError("--train takes one classifier. Rank them first, and then name the best.")
    if train and is_encoder_decoder(stated_config(classifiers[0].model)):
        raise untrainable(classifiers[0].model)
    return task


def logged_columns(classifiers: Iterable[Classifier]) -> list[str]:
    return [column for each in classifiers for column in each[1:] if column]


def entries(
    classifiers: Sequence[Classifier], max_length: int | None
) -> tuple[list[Settings], list[Settings]]:
    """Those of the study's `models` and `assessments`. Several are named as the user named them."""
    ids = list(dict.fromkeys(each.model for each in classifiers))
    depth = 1 if len({Path(own).name for own in ids}) == len(ids) else 2  # as of two checkpoints
    wanted = (as_name("-".join(Path(own).parts[-depth:]), "model") for own in ids)
    names = dict(zip(ids, _distinct(wanted), strict=True))
    length = {} if max_length is None else {"max_length": max_length}
    own_names = _distinct(
        as_name(each.prediction_column or names[each.model], "log") for each in classifiers
    )
    assessments = [
        {"name": name if classifiers[1:] else UNNAMED}
        | {key: value for key, value in each._asdict().items() if value}
        | {"model": names[each.model]}
        for name, each in zip(own_names, classifiers, strict=True)
    ]
    return [{"name": name, "id": own, **length} for own, name in names.items()], assessments


def are_those_of(study: Settings, classifiers: Sequence[Classifier]) -> bool:
    """Whether the command wrote the study for these. Other scores leave them the same."""
    ids = {model["name"]: model.get("id") for model in study.get("models", ())}
    first, *others = study.get("assessments") or [{}]
    rivals = [each for each in others if each.get("labelled") == first.get("labelled")]
    stored = [first, *(() if first.get("name") == UNNAMED else rivals)]
    found = [(ids.get(each.get("model")), each.get("prediction_column")) for each in stored]
    return found == [each[:2] for each in classifiers]


def class_names(labelled: Source, further: Sequence[str]) -> list[str]:
    """For zero-shot classification: each label in its commonest spelling."""
    labels = Counter(text.label for text in TextStream(labelled) if text.label)
    names = [name for name, _ in labels.most_common() if not labels_in(name)[1:]]
    return sorted({label_key(name): name for name in reversed([*names, *further])}.values())


def _distinct(names: Iterable[str]) -> list[str]:
    found: list[str] = []
    for name in names:
        numbered = (f"{name}-{n}" if n > 1 else name for n in itertools.count(1))
        found.append(next(each for each in numbered if each not in found))
    return found
