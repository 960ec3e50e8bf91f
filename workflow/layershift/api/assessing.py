"""An assessment without a workflow."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import pandas as pd

from layershift.adaptation.exclusion import dedup_key
from layershift.assessment import new_labels as labelling
from layershift.assessment.groups import check_groups, shared_groups
from layershift.assessment.labels import LabelMismatchError, check_labelled, check_new
from layershift.assessment.new_labels import Label, Labels, Texts
from layershift.assessment.predictions import Predictions
from layershift.assessment.results import AssessedDomains, Labelled, New
from layershift.config import TO_LABEL, UNNAMED
from layershift.encoding.encoder import Encoder
from layershift.encoding.head import Head
from layershift.encoding.strings import as_list, checked_strings, is_column
from layershift.errors import InputError, suggest
from layershift.report.assessment.findings import assessment_findings
from layershift.verdicts.classifier import classifier_verdicts

NewLabels: TypeAlias = Mapping[str, Iterable[Any]] | pd.DataFrame

_OF_CLASSES = {"predicted", "corrected", "label", "risen_class"}
_HOW_TO_LABEL = "To check, fill in the labels of `to_label()` and pass it to `with_labels`."


class Assessment:
    """`tables` holds the DataFrames estimates, predictions, class_shares and assessed.

    `findings` says in sentences what they show. `verdicts` has for each new domain its `loss`, such
    as "probably does worse", with the scores `before` and `now`.
    """

    def __init__(
        self,
        results: AssessedDomains,
        texts: Texts,
        labels: Labels,
        originals: Mapping[str, Hashable],
        seed: int = 0,
    ) -> None:
        self._results, self._texts, self._labels = results, texts, labels
        self._originals, self.tables = originals, results.tables(labels, seed=seed)
        self._seed = seed
        self.findings = list(assessment_findings(self.tables, results.name, _HOW_TO_LABEL))
        self.verdicts = classifier_verdicts(self.tables, results.name)
        for table in self.tables.values():  # labels that were numbers are numbers again
            for column in _OF_CLASSES & set(table.select_dtypes("str")):
                table[column] = [originals.get(name, name or None) for name in table[column]]

    def to_label(self, count: int = TO_LABEL, seed: int = 0) -> pd.DataFrame:
        """A random `count` of each domain's texts that have no label yet."""
        self._seed = seed  # by which the labels that come back are known to be a random sample
        rows = labelling.to_label(self._texts, self._results.rows, self._labels, count, seed)
        return labelling.TO_LABEL.frame(rows).astype({"label": object})

    def with_labels(self, labels: NewLabels) -> "Assessment":
        """With labels of some new texts, and without running the model again.

        `labels` is what `to_label` gave, filled in. Or it has for a domain one entry per text, with
        None where there is no label.
        """
        joined = _joined(self._texts, self._labels, labels)
        return Assessment(self._results, self._texts, joined, self._originals, self._seed)

    def __repr__(self) -> str:
        return "\n".join(f"{f.question}\n  {f.answer} {f.detail}".rstrip() for f in self.findings)


def assess(
    model: Encoder | str | os.PathLike[str],
    texts: Iterable[str],
    labels: Iterable[Any],
    new: Mapping[str, Iterable[str]],
    *,
    new_labels: NewLabels | None = None,
) -> Assessment:
    """How a classifier will do on each `new` domain, given labelled texts from where it works.

    The classifier is the model's own head, or else a linear probe on its best layer. The model must
    not have been trained on `texts`. For `new_labels`, see `Assessment.with_labels`.
    """
    strings, values = checked_strings(texts, "texts"), _one_each(labels, "labels")
    names = _names_of(values, len(strings))
    groups, originals = (
        shared_groups(list(map(dedup_key, strings))),
        dict(zip(names, values, strict=True)),
    )
    check_groups(groups, "`texts`")
    if not isinstance(new, Mapping) or not new:
        raise InputError('Name the new texts, as in assess(model, texts, labels, {"march": new}).')
    domains = {str(key): checked_strings(part, f"new[{key!r}]") for key, part in new.items()}
    for domain, part in domains.items():
        check_new(len(part), f"The domain {domain!r}")
    unlabelled = {domain: [None] * len(part) for domain, part in domains.items()}
    of_new = _joined(domains, unlabelled, {} if new_labels is None else new_labels)

    encoder = model if isinstance(model, Encoder) else Encoder(model)
    head = Head.of(encoder)
    predictions = replace(_read(encoder, head, strings).predictions, groups=groups)
    labelled = Labelled(predictions, names, strings, [f"texts[{n}]" for n in range(len(strings))])
    passes = ((domain, _read(encoder, head, part)) for domain, part in domains.items())
    try:
        results = AssessedDomains(UNNAMED, labelled, passes, head.labels if head else ())
    except LabelMismatchError as error:
        mapping = {originals[old]: new for old, new in error.mapping.items()}
        raise InputError(
            f"{error} This map agrees best with the model's predictions. If it is right, rename "
            f"the labels by it, and leave out the texts of any that it maps to None: {mapping}"
        ) from None
    return Assessment(results, domains, of_new, originals)


def _read(encoder: Encoder, head: Head | None, texts: list[str]) -> New:
    tokens = encoder.tokenise(texts)
    pooled = encoder.pool(tokens.ids, ["mean", head.pooling] if head else ["mean"])
    logits = head.logits(pooled[head.pooling][-1]) if head else None
    truncated = sum(length > encoder.max_length for length in tokens.full_lengths) / len(texts)
    return New(Predictions(pooled["mean"], logits), texts, {"text": texts}, truncated)


def _names_of(labels: list[Any], count: int) -> list[str]:
    if len(labels) != count:
        raise InputError(f"There are {count:,} texts and {len(labels):,} labels. Match them.")
    if "" in (names := list(map(_name, labels))):
        raise InputError(f"labels[{names.index('')}] is empty. Fill it in, or leave its text out.")
    check_labelled(names, "`texts`")
    return names


def _joined(texts: Texts, earlier: Labels, labels: NewLabels) -> Labels:
    entries = (
        (domain, key, Label(_name(label), place))
        for domain, key, label, place in _entries(texts, labels)
        if _name(label)
    )
    return labelling.with_handed_back(texts, earlier, entries)


def _entries(texts: Texts, labels: NewLabels) -> Iterator[tuple[str, str, Any, str]]:
    """The domain, id, label and place of each."""
    if isinstance(labels, pd.DataFrame):
        if missing := {"domain", "id", "label"} - set(labels):
            raise InputError(f"The labels lack the column {min(missing)!r}, which `to_label` has.")
        for index, row in labels.iterrows():
            yield str(row["domain"]), row["id"], row["label"], f"labels.loc[{index!r}]"
        return
    if not isinstance(labels, Mapping):
        raise InputError('Name the domain of the labels, as in {"march": labels}.')
    for key, part in labels.items():
        domain, values = str(key), _one_each(part, f"new_labels[{key!r}]")
        if domain not in texts:
            raise InputError(f"There is no new domain {domain!r}. {suggest(domain, texts)}")
        if len(values) != len(texts[domain]):
            raise InputError(
                f"The domain {domain!r} has {len(texts[domain]):,} texts and {len(values):,} "
                "labels. Give one for each text, with None where there is no label."
            )
        for row, both in enumerate(zip(labelling.text_ids(texts[domain]), values, strict=True)):
            yield domain, *both, f"new_labels[{key!r}][{row}]"


def _one_each(labels: Iterable[Any], what: str) -> list[Any]:
    if not is_column(labels):
        raise InputError(f"{what} is a {type(labels).__name__}. Pass one label for each text.")
    values = labels.tolist() if hasattr(labels, "tolist") else as_list(labels)
    if not all(map(pd.api.types.is_scalar, values)):
        raise InputError(f"{what} has several labels for a text. Pass one label for each text.")
    return values


def _name(label: Any) -> str:
    return "" if pd.isna(label) else str(label).strip()
