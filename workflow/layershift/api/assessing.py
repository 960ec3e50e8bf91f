"""An assessment without a workflow."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from layershift.adaptation.retraining import Base
from layershift.api import inputs, labelling
from layershift.api.as_a_study import evidence_of, periods_of
from layershift.api.assessment import Assessed, Assessment, with_decisions
from layershift.assessment.groups import check_groups, groups_of
from layershift.assessment.labels import LabelMismatchError, check_labelled, check_new, with_several
from layershift.assessment.predictions import Predictions
from layershift.assessment.results import AssessedDomains, Labelled, New, Options
from layershift.config import UNNAMED
from layershift.corpora.account import DOUBTS, SEVERAL_LABELS, Doubt
from layershift.encoding.encoder import Encoder
from layershift.encoding.head import Head
from layershift.encoding.strings import checked_strings
from layershift.errors import InputError


def assess(
    model: Encoder | str | os.PathLike[str],
    texts: Iterable[str],
    labels: Iterable[Any],
    new: Mapping[Any, Iterable[str]],
    *,
    new_labels: labelling.NewLabels | None = None,
    groups: Iterable[Any] | None = None,
    target_accuracy: float | None = None,
    new_classes: Iterable[Any] | None = None,
) -> Assessment:
    """How each `new` domain differs from labelled texts, and how a classifier will do on it.

    Args:
        model: A hub id, a folder or an `Encoder`. The classifier is the model's own head, or else
            a linear probe on its best layer.
        texts: Labelled texts that the model was not trained on.
        labels: The true class of each of the `texts`.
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

    Returns:
        The findings, verdicts and tables, a report to `save`, and a corrected model to `train`.

    Example:
        >>> found = assess("my-classifier/", texts, labels, {"march": march})  # doctest: +SKIP
        >>> found.verdicts["march"].now["accuracy"]  # doctest: +SKIP
        >>> found.save("report.html")  # doctest: +SKIP
    """
    options = with_decisions(Options(), target_accuracy, new_classes)
    strings, values = checked_strings(texts, "texts"), labelling.one_each(labels, "labels")
    names, documents = _names_of(values, len(strings)), _documents(groups, len(strings))
    originals, rows = dict(zip(names, values, strict=True)), _with_one_label(names)
    strings, names, documents = (
        [own[n] for n in rows if own] for own in (strings, names, documents)
    )
    check_labelled(names, "`texts`")
    check_groups(numbers := groups_of(strings, documents), "`texts`")
    if not (parts := inputs.by_key(new)):
        raise InputError('Name the new texts, as in assess(model, texts, labels, {"march": new}).')
    domains = {str(key): checked_strings(part, f"new[{key!r}]") for key, part in parts.items()}
    periods = periods_of(parts, domains)
    if any(each.size for each in periods):
        domains = {each.domain: domains[each.domain] for each in periods if each.size}
    for domain, part in domains.items():
        check_new(len(part), f"The domain {domain!r}")
    unlabelled = {domain: [None] * len(part) for domain, part in domains.items()}
    given, classes = {} if new_labels is None else new_labels, [*names, *options.new_classes]
    of_new = labelling.joined(domains, unlabelled, given, periods, classes)

    encoder = model if isinstance(model, Encoder) else Encoder(model)
    head = Head.of(encoder)
    predictions = replace(_read(encoder, head, strings).predictions, groups=numbers)
    labelled = Labelled(predictions, names, strings, [f"texts[{n}]" for n in rows])
    passes = ((domain, _read(encoder, head, part)) for domain, part in domains.items())
    try:
        results = AssessedDomains(UNNAMED, labelled, passes, head.labels if head else ())
    except LabelMismatchError as error:
        mapping = {originals[old]: new for old, new in error.mapping.items()}
        raise InputError(
            f"{error} This map agrees best with the model's predictions. If it is right, rename "
            f"the labels by it, and leave out the texts of any that it maps to None: {mapping}"
        ) from None
    base = Base(encoder.model, encoder.revision, encoder.max_length, encoder.prefix if head else "")
    context = evidence_of(encoder, results, periods)
    assessed = Assessed(results, domains, originals, context, base, encoder.device)
    return Assessment(assessed, *of_new, options)


def _documents(groups: Iterable[Any] | None, count: int) -> list[str]:
    if groups is None:
        return []
    if len(documents := inputs.documents(groups, "groups")) != count:
        raise InputError(f"There are {count:,} texts and {len(documents):,} groups. Match them.")
    return list(map(str, documents))


def _read(encoder: Encoder, head: Head | None, texts: list[str]) -> New:
    tokens = encoder.tokenise(texts)
    pooled = encoder.pool(tokens.ids, ["mean", head.pooling] if head else ["mean"])
    logits = head.logits(pooled[head.pooling][-1]) if head else None
    truncated = sum(length > encoder.max_length for length in tokens.full_lengths) / len(texts)
    return New(Predictions(pooled["mean"], logits), texts, {"text": texts}, truncated)


def _names_of(labels: list[Any], count: int) -> list[str]:
    if len(labels) != count:
        raise InputError(f"There are {count:,} texts and {len(labels):,} labels. Match them.")
    if "" in (names := list(map(labelling.name_of, labels))):
        raise InputError(f"labels[{names.index('')}] is empty. Fill it in, or leave its text out.")
    return names


def _with_one_label(names: list[str]) -> list[int]:
    """The rows of the labelled texts that do not have several."""
    if several := with_several(names):
        places = Doubt(len(several), (f"labels[{several[0]}]",)).listed()
        warnings.warn(DOUBTS[SEVERAL_LABELS].format(places=places), stacklevel=3)
    return sorted(set(range(len(names))) - set(several))
