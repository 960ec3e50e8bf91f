"""What the assessment of any task does with its new domains, from their rows to their tables."""

import abc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd

from layershift import text_pairs
from layershift.assessment import by_class, domain_rows, ranking, repeats, tables
from layershift.assessment.inputs import Labelled, New
from layershift.assessment.items.with_labels import ItemsWithLabels
from layershift.assessment.new_labels import Entry, Labels
from layershift.assessment.predictions import Predictions
from layershift.assessment.with_labels import WithLabels
from layershift.config import TO_LABEL
from layershift.corpora.labels import label_key
from layershift.errors import InputError
from layershift.registry.tasks import TaskName
from layershift.tables import Rows, Table
from layershift.verdicts.classifier import NO_CLASS, SetAside

DomainT = TypeVar("DomainT", WithLabels, ItemsWithLabels)


class Options(NamedTuple):
    """As in the config of an assessment. `seed` is that of the texts that are offered to label."""

    use_labels: bool = True
    seed: int = 0
    target_accuracy: float | None = None
    new_classes: Sequence[str] = ()


DEFAULTS = Options()


class TaskRows(NamedTuple):
    """What a task adds to a domain's tables: each text's row, columns of `assessed`, and more."""

    predictions: pd.DataFrame
    assessed: dict[str, Any]
    others: list[tuple[Table, Rows]]


class DomainResults(abc.ABC, Generic[DomainT]):
    """Holds all that follows without labels of the new texts.

    `rows` are those of each domain that are assessed: all but the labelled rows over again.
    """

    name: str
    task: TaskName
    labelled: Labelled
    classes: list[str]
    head_names: Mapping[str, str] = {}  # of the classes, where the labels spell them otherwise
    _quantiles: dict[str, Any]

    def _take_in(self, new: Iterable[tuple[str, New]], numbers: np.ndarray) -> None:
        """`numbers` are equal for labelled texts that have the same label."""
        texts, self.new = self.labelled.texts, dict(new)
        self._conflicts = list(repeats.conflicts(texts, numbers))
        self.rows: dict[str, np.ndarray] = {}
        self._repeated, has_pairs = {}, text_pairs.are_among(texts)
        for domain, own in self.new.items():
            if text_pairs.are_among(own.texts) != has_pairs:
                raise InputError(
                    f"Only one of {domain!r} and the labelled texts holds pairs of texts. Give "
                    "both as pairs. For a file, set `pair_column`."
                )
            self.rows[domain], self._repeated[domain] = repeats.assessed_rows(texts, own.texts)

    def predictions_of(self, domain: str) -> Predictions:
        """Of its `rows`, as the classifier gave them."""
        (predictions, texts, *_), rows = self.new[domain], self.rows[domain]
        return predictions.take(rows) if len(rows) < len(texts) else predictions

    def texts_of(self, domain: str) -> list[str]:
        return [self.new[domain].texts[row] for row in self.rows[domain]]

    def with_classes_of(self, labels: Labels, options: Options) -> Self:
        """Only a log's predictions depend on the classes that labels or options add."""
        return self

    @abc.abstractmethod
    def with_labels(self, labels: Labels, options: Options = DEFAULTS) -> dict[str, DomainT]:
        """Each domain with its labels, and with what they teach."""

    @abc.abstractmethod
    def opinions(self, domains: Mapping[str, DomainT]) -> Sequence[ranking.AnyOpinion]:
        """For a ranking: of the labelled texts, and then of each domain."""

    def tables(self, labels: Labels, options: Options = DEFAULTS) -> dict[str, pd.DataFrame]:
        return self.tables_of(self.with_labels(labels, options), options.target_accuracy)

    def tables_of(
        self,
        domains: Mapping[str, DomainT],
        target_accuracy: float | None = None,
        gone: Sequence[Entry] = (),
    ) -> dict[str, pd.DataFrame]:
        """`gone` are the labels whose texts no domain has. `retrained` is left empty."""
        every = (*tables.TABLES, tables.RETRAINED)
        parts: dict[str, list[pd.DataFrame]] = {table.name: [] for table in every}
        for name, domain in domains.items():
            for table, rows in self._rows(name, domain, target_accuracy):
                if len(rows := rows if isinstance(rows, pd.DataFrame) else list(rows)):
                    parts[table.name].append(table.frame(rows).assign(domain=name))
        if unmatched := list(self._unmatched()):
            parts[tables.UNMATCHED.name].append(tables.UNMATCHED.frame(unmatched))
        if gone:
            rows = (
                domain_rows.set_aside(e.label, SetAside.GONE) | {"domain": e.domain} for e in gone
            )
            parts[tables.SET_ASIDE.name].append(tables.SET_ASIDE.frame(rows))
        return {
            table.name: pd.concat(parts[table.name] or [table.frame()], ignore_index=True).assign(
                assessment=self.name
            )
            for table in every
        }

    def choices(self, domains: Mapping[str, DomainT], options: Options) -> list[str]:
        """The classes to choose from in labelling."""
        seen = (name for domain in domains.values() for name in domain.classes if name != NO_CLASS)
        choices = list(dict.fromkeys(seen))
        for name in options.new_classes:
            choices += [] if label_key(name) in map(label_key, choices) else [name]
        return choices

    def _unmatched(self) -> Iterable[dict[str, Any]]:
        """The logged answers that match no class."""
        return ()

    @abc.abstractmethod
    def _of_task(self, name: str, domain: DomainT, estimates: pd.DataFrame) -> TaskRows: ...

    def _rows(
        self, name: str, domain: DomainT, target: float | None
    ) -> Iterator[tuple[Table, Rows]]:
        rows = self.rows[name]
        estimates = tables.ESTIMATES.frame(domain_rows.estimates(domain, self._quantiles))
        predictions, assessed, others = self._of_task(name, domain, estimates)
        columns = {
            k: pd.array(cells, dtype="str")[rows] for k, cells in self.new[name].columns.items()
        }
        if target:
            review, curve, predictions["accepted"] = domain_rows.review(domain, target)
            yield from ((tables.REVIEW, [review]), (tables.REVIEW_CURVE, curve))
        yield from others
        yield tables.ESTIMATES, estimates
        yield tables.PREDICTIONS, predictions.assign(row=rows, **columns)
        yield tables.CLASSES, by_class.class_scores(domain, self._quantiles)
        yield tables.SET_ASIDE, (domain_rows.set_aside(*each) for each in domain.set_aside)
        summary = domain_rows.summary(domain, TO_LABEL)
        yield tables.ASSESSED, [summary | self._of_texts(name) | assessed]

    def _of_texts(self, name: str) -> dict[str, Any]:
        """The columns of `assessed` that no new label changes."""
        _, labels, _, places, _ = self.labelled
        conflict = (f"“{labels[row]}” at {places[row]}" for row in next(iter(self._conflicts), ()))
        return {
            "task": self.task,
            "needs_labels": self._quantiles.get("needs_labels", False),
            "truncated": self.new[name].truncated,
            "reference_rows": self._repeated[name],
            "left_out": len(self.new[name].texts) - len(self.rows[name]),
            "conflicts": len(self._conflicts),
            "first_conflict": " and ".join(conflict),
        }
