"""An assessment without a workflow."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias, get_args

from layershift import text_pairs
from layershift.api import inputs, items, labelling
from layershift.api.as_a_study import Classifier, evidence_of, periods_of
from layershift.api.assessment import Assessed, Assessment, with_decisions
from layershift.api.logs import Logs, logs_of
from layershift.assessment.domain_results import DomainResults, Options
from layershift.assessment.groups import check_groups, groups_of
from layershift.assessment.inputs import Labelled, New
from layershift.assessment.items.results import AssessedItems
from layershift.assessment.labels import (
    LabelMismatchError,
    check_labelled,
    check_new,
    classes_of,
    with_several,
)
from layershift.assessment.logs.log import Log
from layershift.assessment.logs.reader import LogReader
from layershift.assessment.new_labels import Texts
from layershift.assessment.predictions import Predictions
from layershift.assessment.results import AssessedDomains
from layershift.config import UNNAMED
from layershift.config.assessments import SMALL_ENCODER, ZeroShot
from layershift.config.files import validate
from layershift.corpora.account import DOUBTS, SEVERAL_LABELS, Doubt
from layershift.encoding.encoder import Encoder
from layershift.encoding.heads.base import Head
from layershift.encoding.heads.finding import head_or_tagger
from layershift.encoding.heads.tagger import Tagger
from layershift.encoding.heads.task import common_task, stated_task, task_of
from layershift.encoding.strings import as_list, checked_strings, is_column
from layershift.errors import InputError, suggest
from layershift.registry.tasks import TAGGING, TaskName, only_for_one_label

ModelLike: TypeAlias = Encoder | str | os.PathLike[str]


class _HowToRun(NamedTuple):
    """`is_tokenised` says by domain whether a tagger is given words. None is the labelled texts."""

    task: TaskName
    zero_shot: ZeroShot | None
    is_tokenised: Mapping[Any, bool]


def assess(
    model: ModelLike | Mapping[Any, ModelLike] | None,
    texts: Iterable[Any],
    labels: Iterable[Any],
    new: Mapping[Any, Iterable[Any]],
    *,
    new_labels: labelling.NewLabels | None = None,
    groups: Iterable[Any] | None = None,
    target_accuracy: float | None = None,
    new_classes: Iterable[Any] | None = None,
    predictions: Any = None,
    new_predictions: Mapping[Any, Any] | None = None,
    zero_shot: bool | str = False,
    task: TaskName | None = None,
) -> Assessment:
    """How each `new` domain differs from labelled texts, and how a classifier will do on it.

    Args:
        model: A hub id, a folder or an `Encoder`. The classifier is the model's own head, or else
            a linear probe on its best layer. Several models, by name, are also ranked. With
            `predictions` it gives only the second opinion, and None is a small encoder.
        texts: Labelled texts that the model was not trained on. A pair of texts is a tuple. For
            a tagger, a text is a string or a list of words.
        labels: The true class of each of the `texts`. For a multi-label head it is a list of
            classes, and for a tagger a list of tags or of (start, end, type) in characters.
        new: The texts of each new domain, by its name, or pandas' `groupby`. Names that are pandas
            `Period`s give a timeline, from which periods of too few texts are left out.
        new_labels: True classes of some new texts. For a domain, it has one entry per text, with
            None where there is no label. It may also be what `to_label` gave, filled in, or the
            path of a sheet or of a labelling tool's export.
        groups: The document of each of the `texts`, such as its thread or its author. The probes
            are tested on documents that they have not seen.
        target_accuracy: With it and with `new_labels`, the column `accepted` of the predictions
            marks those that can be accepted without review at this accuracy, such as 0.95.
        new_classes: Classes that the classifier lacks. They are offered for labelling, and are not
            taken for misspellings of its own.
        predictions: What a service or an LLM said about the `texts`: a column of labels, a
            DataFrame of `predicted` and `score`, or one of probabilities by class. Several of
            those, by name, are also ranked.
        new_predictions: The same for each new domain, by its name.
        zero_shot: Whether the model is an NLI model that chooses among the names of the classes.
            It may be the hypothesis, as in "This ticket is about {}."
        task: `single_label`, `multi_label`, `entities` or `word_tags`. By default it is the one
            that the model's config states.

    Returns:
        The findings, verdicts and tables, a report to `save`, and a corrected model to `train`.

    Example:
        >>> found = assess("my-classifier/", texts, labels, {"march": march})  # doctest: +SKIP
        >>> found.verdicts["march"].now["accuracy"]  # doctest: +SKIP
        >>> found.save("report.html")  # doctest: +SKIP
    """
    options = with_decisions(Options(), target_accuracy, new_classes)
    has_logs = predictions is not None or new_predictions is not None
    task = _task(task, model, "`predictions`" if has_logs else "`zero_shot`" if zero_shot else "")
    strings, has_words = _strings(texts, "texts", task)
    values = (labelling.one_each if task == "single_label" else items.cells)(labels, "labels")
    names, documents = _names_of(values, len(strings), task), _documents(groups, len(strings))
    originals = dict(zip(names, values, strict=True))
    rows = _with_one_label(names) if task == "single_label" else list(range(len(names)))
    count = len(strings)
    strings, names, documents = (
        [own[n] for n in rows if own] for own in (strings, names, documents)
    )
    check_labelled(names, "`texts`", task)
    check_groups(numbers := groups_of(strings, documents), "`texts`")
    if not (parts := inputs.by_key(new)):
        raise InputError('Name the new texts, as in assess(model, texts, labels, {"march": new}).')
    read = {str(key): _strings(part, f"new[{key!r}]", task) for key, part in parts.items()}
    domains = {domain: part for domain, (part, _) in read.items()}
    periods = periods_of(parts, domains)
    if any(each.size for each in periods):
        domains = {each.domain: domains[each.domain] for each in periods if each.size}
    for domain, part in domains.items():
        check_new(len(part), f"The domain {domain!r}")
    unlabelled = {domain: [None] * len(part) for domain, part in domains.items()}
    given = {} if new_labels is None else new_labels
    classes = [*(names if task == "single_label" else ()), *options.new_classes]
    of_new = labelling.joined(domains, unlabelled, given, periods, classes, task)

    logs: Mapping[str, Any] = {}
    if has_logs:
        sizes = {domain: len(part) for domain, part in domains.items()}
        logs = logs_of(UNNAMED, predictions, new_predictions, count, sizes)
    places = [f"texts[{n}]" for n in rows]
    labelled = Labelled(Predictions(groups=numbers), names, strings, places)
    tokenised = {None: has_words} | {domain: own for domain, (_, own) in read.items()}
    how = _HowToRun(task, _zero_shot(zero_shot, names, options), tokenised)
    try:
        if logs:
            classifiers = _logged(model, labelled, rows, domains, logs, options, how.zero_shot)
        else:
            classifiers = {
                n: _of_model(n, m, labelled, domains, how) for n, m in _by_name(model).items()
            }
    except LabelMismatchError as error:
        mapping = {originals.get(old, old): new for old, new in error.mapping.items()}
        what = "the texts of any" if task == "single_label" else "any"
        raise InputError(
            f"{error} This map agrees best with the model's predictions. If it is right, rename "
            f"the labels by it, and leave out {what} that it maps to None: {mapping}"
        ) from None
    context = evidence_of(list(classifiers.values()), periods)
    return Assessment(Assessed(classifiers, domains, originals, context), *of_new, options)


def _task(
    task: TaskName | None, model: ModelLike | Mapping[Any, ModelLike] | None, needs_one_label: str
) -> TaskName:
    """`needs_one_label` names an argument that was given, and that no other task takes."""
    if task is not None and task not in get_args(TaskName):
        raise InputError(f"There is no task {task!r}. {suggest(str(task), get_args(TaskName))}")
    if needs_one_label and task not in (None, "single_label"):
        raise InputError(only_for_one_label(needs_one_label, task))
    if task or needs_one_label:
        return task or "single_label"
    return common_task({name: _stated_task(own) for name, own in _by_name(model).items()})


def _stated_task(model: ModelLike) -> TaskName | None:
    if isinstance(model, Encoder):
        return task_of(model.pretrained.checkpoint.config.to_dict())
    return stated_task(os.fspath(model))


def _by_name(model: ModelLike | Mapping[Any, ModelLike] | None) -> Mapping[str, ModelLike]:
    if isinstance(model, list | tuple):
        raise InputError('Give several models by name, as in {"small": a, "large": b}.')
    if model is None or (isinstance(model, Mapping) and not model):
        raise InputError("Give a model, or else `predictions` and `new_predictions`.")
    return inputs.by_name(model, "model") if isinstance(model, Mapping) else {UNNAMED: model}


def _zero_shot(asked: bool | str, labels: list[str], options: Options) -> ZeroShot | None:
    if not asked:
        return None
    classes = list(dict.fromkeys([*classes_of(labels, (), None), *options.new_classes]))
    given = {"classes": classes} | ({"hypothesis": asked} if isinstance(asked, str) else {})
    return validate(ZeroShot, given, "`zero_shot`")


def _of_model(
    name: str, model: ModelLike, labelled: Labelled, new: Texts, how: _HowToRun
) -> Classifier:
    encoder = model if isinstance(model, Encoder) else Encoder(model)
    head = head_or_tagger(encoder, how.task, how.zero_shot)
    passes = ((d, _read(encoder, head, texts, how.is_tokenised[d])) for d, texts in new.items())
    labelled = _read_labelled(encoder, head, labelled, how.is_tokenised[None])
    given = name, labelled, passes, head.labels if head else ()
    try:
        results: DomainResults[Any] = (
            AssessedDomains(*given, is_zero_shot=bool(how.zero_shot))
            if how.task == "single_label"
            else AssessedItems(*given, how.task)
        )
    except LabelMismatchError as error:
        raise LabelMismatchError(f"{encoder.model}: {error}", error.mapping) from None
    return Classifier.of(results, encoder, has_head=bool(head))


def _logged(
    model: ModelLike | Mapping[Any, ModelLike] | None,
    labelled: Labelled,
    rows: list[int],
    new: Texts,
    logs: Mapping[str, tuple[Log, Logs]],
    options: Options,
    zero_shot: ZeroShot | None,
) -> dict[str, Classifier]:
    """`rows` are those of the logs that the labelled texts are. All logs share one pass."""
    if zero_shot or isinstance(model, Mapping):
        raise InputError("With `predictions`, the model is one encoder for the second opinion.")
    readers = {
        name: LogReader(old.take(rows), labelled.labels, of_new.values(), options.new_classes)
        for name, (old, of_new) in logs.items()
    }
    encoder = model if isinstance(model, Encoder) else Encoder(model or SMALL_ENCODER)
    labelled, classifiers = _read_labelled(encoder, None, labelled), {}
    passes = {domain: _read(encoder, None, texts) for domain, texts in new.items()}
    for name, (old, of_new) in logs.items():
        domains = [(domain, own._replace(log=of_new[domain])) for domain, own in passes.items()]
        known = labelled._replace(log=old.take(rows))
        results = AssessedDomains(name, known, domains, log_reader=readers[name])
        classifiers[name] = Classifier.of(results, encoder, has_head=False)
    return classifiers


def _strings(texts: Iterable[Any], what: str, task: TaskName) -> tuple[list[str], bool]:
    """With whether they are a tagger's lists of words. Else two strings are a pair."""
    if task in TAGGING:
        return items.with_words(texts, what)
    if is_column(texts):
        texts = [
            text_pairs.joined(*checked_strings(text, f"{what}[{row}]"))
            if isinstance(text, tuple | list) and len(text) == 2
            else text
            for row, text in enumerate(as_list(texts))
        ]
    return checked_strings(texts, what), False


def _read_labelled(
    encoder: Encoder, head: Head | Tagger | None, labelled: Labelled, is_tokenised: bool = False
) -> Labelled:
    predictions = _read(encoder, head, labelled.texts, is_tokenised).predictions
    return labelled._replace(predictions=replace(predictions, groups=labelled.predictions.groups))


def _documents(groups: Iterable[Any] | None, count: int) -> list[str]:
    if groups is None:
        return []
    if len(documents := inputs.documents(groups, "groups")) != count:
        raise InputError(f"There are {count:,} texts and {len(documents):,} groups. Match them.")
    return list(map(str, documents))


def _read(
    encoder: Encoder, head: Head | Tagger | None, texts: Sequence[str], is_tokenised: bool = False
) -> New:
    tokens = encoder.tokenise(texts)
    pooled = encoder.pool(tokens.ids, ["mean", head.pooling] if head else ["mean"])
    predictions = Predictions(pooled["mean"])
    if isinstance(head, Tagger):
        predictions = replace(predictions, words=head.read(texts, is_tokenised))
    elif head:
        predictions = replace(predictions, scores=head.logits(texts, pooled[head.pooling][-1]))
    truncated = sum(length > encoder.max_length for length in tokens.full_lengths) / len(texts)
    return New(predictions, texts, {"text": texts}, truncated)


def _names_of(labels: list[Any], count: int, task: TaskName) -> list[str]:
    if len(labels) != count:
        raise InputError(f"There are {count:,} texts and {len(labels):,} labels. Match them.")
    if "" in (names := list(map(labelling.name_of if task == "single_label" else str, labels))):
        raise InputError(f"labels[{names.index('')}] is empty. Fill it in, or leave its text out.")
    return names


def _with_one_label(names: list[str]) -> list[int]:
    """The rows of the labelled texts that do not have several."""
    if several := with_several(names):
        places = Doubt(len(several), (f"labels[{several[0]}]",)).listed()
        warnings.warn(DOUBTS[SEVERAL_LABELS].format(places=places), stacklevel=3)
    return sorted(set(range(len(names))) - set(several))
