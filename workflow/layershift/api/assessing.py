"""An assessment without a workflow."""

import os
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeAlias

import pandas as pd

from layershift.adaptation.exclusion import dedup_key
from layershift.assessment.assessing import Assessed, Labelled, New
from layershift.assessment.assessor import Outputs
from layershift.assessment.labels import check_labelled, check_new
from layershift.assessment.to_label import TO_LABEL, to_label
from layershift.config import UNNAMED
from layershift.encoding.encoder import Encoder, checked_strings
from layershift.encoding.head import Head
from layershift.errors import InputError, suggest
from layershift.report.assessment_findings import assessment_findings

NewLabels: TypeAlias = Mapping[str, Iterable[Any]] | pd.DataFrame

_HOW_TO_LABEL = "To check, fill in the labels of `to_label()` and pass it to `with_labels`."


class Assessment:
    """`tables` holds the DataFrames estimates, predictions, class_shares and assessed.

    `findings` says in sentences what they show.
    """

    def __init__(
        self,
        assessed: Assessed,
        texts: Mapping[str, list[str]],
        labels: Mapping[str, list[str | None]],
        as_given: Mapping[str, Hashable],
    ) -> None:
        self._assessed, self._texts, self._labels = assessed, texts, labels
        self._as_given, self.tables = as_given, assessed.tables(labels)
        self.findings = list(assessment_findings(self.tables, assessed.name, _HOW_TO_LABEL))
        for table in self.tables.values():  # labels that were numbers are numbers again
            for column in {"predicted", "corrected", "label"} & set(table.select_dtypes("str")):
                table[column] = [as_given.get(name, name or None) for name in table[column]]

    def to_label(self, count: int = 100, seed: int = 0) -> pd.DataFrame:
        """A random `count` of each domain's texts that have no label yet."""
        rows = (to_label(d, t, self._labels[d], count, seed) for d, t in self._texts.items())
        return TO_LABEL.frame(row for part in rows for row in part).astype({"label": object})

    def with_labels(self, labels: NewLabels) -> "Assessment":
        """With labels of some new texts, and without running the model again.

        `labels` is what `to_label` gave, filled in. Or it has for a domain one entry per text, with
        None where there is no label.
        """
        joined = _joined(self._labels, labels)
        return Assessment(self._assessed, self._texts, joined, self._as_given)

    def __repr__(self) -> str:
        return "\n".join(f"{finding.question}\n  {finding.answer}" for finding in self.findings)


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
    strings, given = checked_strings(texts, "texts"), _one_each(labels, "labels")
    if len(given) != len(strings):
        raise InputError(f"There are {len(strings):,} texts and {len(given):,} labels. Match them.")
    if None in (names := [_name(label) for label in given]):
        raise InputError(
            f"labels[{names.index(None)}] is empty. Fill it in, or leave its text out."
        )
    known = list(map(str, names))
    check_labelled(known, "`texts`")
    if not isinstance(new, Mapping) or not new:
        raise InputError('Name the new texts, as in assess(model, texts, labels, {"march": new}).')
    domains = {str(key): checked_strings(part, f"new[{key!r}]") for key, part in new.items()}
    for domain, part in domains.items():
        check_new(len(part), f"The domain {domain!r}")
    of_new = _joined({d: [None] * len(part) for d, part in domains.items()}, new_labels)

    encoder = model if isinstance(model, Encoder) else Encoder(model)
    head = Head.of(encoder)

    def read(part: list[str]) -> New:
        tokens = encoder.tokenise(part)
        pooled = encoder.pool(tokens.ids, ["mean", head.pooling] if head else ["mean"])
        logits = head.logits(pooled[head.pooling][-1]) if head else None
        truncated = sum(length > encoder.max_length for length in tokens.full_lengths) / len(part)
        return New(Outputs(pooled["mean"], logits), {"text": part}, truncated)

    assessed = Assessed(
        UNNAMED,
        Labelled(read(strings).outputs, known, list(map(dedup_key, strings))),
        ((domain, read(part)) for domain, part in domains.items()),
        head.labels if head else (),
    )
    return Assessment(assessed, domains, of_new, dict(zip(known, given, strict=True)))


def _joined(
    earlier: Mapping[str, list[str | None]], labels: NewLabels | None
) -> dict[str, list[str | None]]:
    joined = {domain: list(given) for domain, given in earlier.items()}
    for domain, row, label in _entries(earlier, {} if labels is None else labels):
        if domain not in joined:
            raise InputError(f"There is no new domain {domain!r}. {suggest(domain, joined)}")
        if row not in range(len(joined[domain])):
            raise InputError(f"The domain {domain!r} has no row {row!r}. Restore that column.")
        joined[domain][int(row)] = _name(label) or joined[domain][int(row)]
    return joined


def _entries(earlier: Mapping[str, list[Any]], labels: NewLabels) -> Iterable[tuple[str, Any, Any]]:
    if isinstance(labels, pd.DataFrame):
        if missing := {"domain", "row", "label"} - set(labels):
            raise InputError(f"The labels lack the column {min(missing)!r}, which `to_label` has.")
        yield from zip(labels["domain"].astype(str), labels["row"], labels["label"], strict=True)
        return
    if not isinstance(labels, Mapping):
        raise InputError('Name the domain of the labels, as in {"march": labels}.')
    for domain, part in labels.items():
        given = _one_each(part, f"new_labels[{domain!r}]")
        if len(given) != len(earlier.get(str(domain), given)):
            raise InputError(
                f"The domain {domain!r} has {len(earlier[str(domain)]):,} texts and {len(given):,} "
                "labels. Give one for each text, with None where there is no label."
            )
        yield from ((str(domain), row, label) for row, label in enumerate(given))


def _one_each(labels: Iterable[Any], what: str) -> list[Any]:
    if isinstance(labels, str | Mapping) or getattr(labels, "ndim", 1) != 1:
        raise InputError(f"{what} is a {type(labels).__name__}. Pass one label for each text.")
    given = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    if not all(map(pd.api.types.is_scalar, given)):
        raise InputError(f"{what} has several labels for a text. Pass one label for each text.")
    return given


def _name(label: Any) -> str | None:
    return None if pd.isna(label) else str(label).strip() or None
