"""An assessment without a workflow."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from layershift.api import inputs
from layershift.api.as_a_study import evidence_of, periods_of
from layershift.api.results import Results
from layershift.assessment import new_labels as labelling
from layershift.assessment.groups import check_groups, groups_of
from layershift.assessment.labels import LabelMismatchError, check_labelled, check_new
from layershift.assessment.new_labels import Label, Labels, Texts
from layershift.assessment.predictions import Predictions
from layershift.assessment.results import AssessedDomains, Labelled, New
from layershift.config import TO_LABEL, UNNAMED
from layershift.corpora.reading import Slice
from layershift.encoding.encoder import Encoder
from layershift.encoding.head import Head
from layershift.encoding.strings import as_list, checked_strings, is_column
from layershift.errors import InputError, suggest
from layershift.report.assessment.findings import assessment_findings
from layershift.report.evidence import Evidence
from layershift.report.shift.difference_findings import change_findings
from layershift.report.shift.findings import shift_findings
from layershift.report.timeline.findings import newest_findings
from layershift.report.warnings import warnings
from layershift.stages.explain import Explain
from layershift.verdicts.classifier import classifier_verdicts

NewLabels: TypeAlias = Mapping[str, Iterable[Any]] | pd.DataFrame

_OF_CLASSES = {"predicted", "corrected", "label", "risen_class"}
_HOW_TO_LABEL = "To check, fill in the labels of `to_label()` and pass it to `with_labels`."


class Assessment:
    """`tables` holds the DataFrames of an assessment, such as estimates, and those of the shift.

    `findings` says in sentences what they show. `verdicts` has for each new domain its `loss`, such
    as "probably does worse", with the scores `before` and `now`. `save` writes the report.
    """

    def __init__(
        self,
        results: AssessedDomains,
        texts: Texts,
        labels: Labels,
        originals: Mapping[str, Hashable],
        context: Evidence,
        seed: int = 0,
    ) -> None:
        """`context` holds the study that this would be, with its texts' checks and shift."""
        self._results, self._texts, self._labels = results, texts, labels
        self._originals, self.tables = originals, results.tables(labels, seed=seed)
        self._context, self._seed = context, seed
        evidence = replace(context, tables={**context.tables, **self.tables})
        self.findings = [
            *warnings(evidence),
            *newest_findings(evidence),
            *assessment_findings(
                self.tables, results.name, _HOW_TO_LABEL, evidence.verdicts[results.name]
            ),
            *shift_findings(evidence),
            *change_findings(evidence),
        ]
        compared = {table.name: context.tables[table.name] for table in Explain.tables}
        self._report = Results(evidence, self.findings, self.tables | compared)
        self.tables = self._report.tables
        self.verdicts = classifier_verdicts(self.tables, results.name)
        for table in self.tables.values():  # labels that were numbers are numbers again
            for column in _OF_CLASSES & set(table.select_dtypes("str")):
                table[column] = [originals.get(name, name or None) for name in table[column]]

    def to_label(self, count: int = TO_LABEL, seed: int = 0) -> pd.DataFrame:
        """A random `count` of each domain's texts that have no label yet, drawn by `seed`.

        Fill in the column `label` from the top, and pass the frame to `with_labels`.
        """
        self._seed = seed  # by which the labels that come back are known to be a random sample
        rows = labelling.to_label(self._texts, self._results.rows, self._labels, count, seed)
        return labelling.TO_LABEL.frame(rows).astype({"label": object})

    def with_labels(self, labels: NewLabels) -> "Assessment":
        """With labels of some new texts, and without running the model again.

        `labels` is what `to_label` gave, filled in. Or it has for a domain one entry per text, with
        None where there is no label.
        """
        joined = _joined(self._texts, self._labels, labels, self._context.slices[""])
        return Assessment(
            self._results, self._texts, joined, self._originals, self._context, self._seed
        )

    def save(self, path: str | os.PathLike[str] = "report.html") -> Path:
        """Write the report to `path`, as one HTML file that needs no network."""
        return self._report.save(path)

    @property
    def charts(self) -> list[str]:
        """The names that `chart` takes."""
        return self._report.charts

    def chart(self, name: str) -> Any:
        """One of the report's charts, as an Altair chart that holds its data."""
        return self._report.chart(name)

    def __repr__(self) -> str:
        return "\n".join(f"{f.question}\n  {f.answer} {f.detail}".rstrip() for f in self.findings)


def assess(
    model: Encoder | str | os.PathLike[str],
    texts: Iterable[str],
    labels: Iterable[Any],
    new: Mapping[Any, Iterable[str]],
    *,
    new_labels: NewLabels | None = None,
    groups: Iterable[Any] | None = None,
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
            None where there is no label. It may also be what `to_label` gave, filled in.
        groups: The document of each of the `texts`, such as its thread or its author. The probes
            are tested on documents that they have not seen.

    Returns:
        The findings, verdicts and tables, and a report to `save`.

    Example:
        >>> found = assess("my-classifier/", texts, labels, {"march": march})  # doctest: +SKIP
        >>> found.verdicts["march"].now["accuracy"]  # doctest: +SKIP
        >>> found.save("report.html")  # doctest: +SKIP
    """
    strings, values = checked_strings(texts, "texts"), _one_each(labels, "labels")
    names = _names_of(values, len(strings))
    originals = dict(zip(names, values, strict=True))
    check_groups(numbers := groups_of(strings, _documents(groups, len(strings))), "`texts`")
    if not (parts := _by_key(new)):
        raise InputError('Name the new texts, as in assess(model, texts, labels, {"march": new}).')
    domains = {str(key): checked_strings(part, f"new[{key!r}]") for key, part in parts.items()}
    periods = periods_of(parts, domains)
    if any(each.size for each in periods):
        domains = {each.domain: domains[each.domain] for each in periods if each.size}
    for domain, part in domains.items():
        check_new(len(part), f"The domain {domain!r}")
    unlabelled = {domain: [None] * len(part) for domain, part in domains.items()}
    of_new = _joined(domains, unlabelled, {} if new_labels is None else new_labels, periods)

    encoder = model if isinstance(model, Encoder) else Encoder(model)
    head = Head.of(encoder)
    predictions = replace(_read(encoder, head, strings).predictions, groups=numbers)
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
    return Assessment(results, domains, of_new, originals, evidence_of(encoder, results, periods))


def _by_key(given: Any) -> dict[Any, Any]:
    """A mapping, or what pandas' `groupby` gives. Anything else is empty."""
    if isinstance(given, Mapping):
        return dict(given)
    groups = iter(given) if hasattr(given, "ngroups") else ()
    return {key[0] if isinstance(key, tuple) and not key[1:] else key: own for key, own in groups}


def _documents(groups: Iterable[Any] | None, count: int) -> list[str] | None:
    if groups is None:
        return None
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
    if "" in (names := list(map(_name, labels))):
        raise InputError(f"labels[{names.index('')}] is empty. Fill it in, or leave its text out.")
    check_labelled(names, "`texts`")
    return names


def _joined(texts: Texts, earlier: Labels, labels: NewLabels, periods: Sequence[Slice]) -> Labels:
    """The labels of periods that have too few texts are left out with those."""
    thin = {each.domain for each in periods if not each.size}
    if thin and (by_key := _by_key(labels)):
        labels = {key: own for key, own in by_key.items() if str(key) not in thin}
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
    if not (isinstance(labels, Mapping) or hasattr(labels, "ngroups")):
        raise InputError('Name the domain of the labels, as in {"march": labels}.')
    for key, part in _by_key(labels).items():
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
