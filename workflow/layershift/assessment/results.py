"""From a classifier's predictions and a user's labels to an assessment's tables."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from layershift import text_pairs
from layershift.assessment import by_class, domain_rows, losses, ranking, repeats, tables
from layershift.assessment.assessor import Assessor
from layershift.assessment.given_labels import GivenLabels
from layershift.assessment.inputs import Labelled, New
from layershift.assessment.labels import class_numbers, classes_of
from layershift.assessment.learning import LabelModel
from layershift.assessment.logs.reader import LogReader
from layershift.assessment.new_classes import NONE, KnownClasses, may_lack_a_class
from layershift.assessment.new_labels import Entry, Labels
from layershift.assessment.predictions import Predictions
from layershift.assessment.ranges import quantiles_of
from layershift.assessment.with_labels import WithLabels
from layershift.config import TO_LABEL
from layershift.corpora.labels import label_key
from layershift.errors import InputError
from layershift.tables import Rows, Table
from layershift.verdicts.classifier import NO_CLASS, Kind, SetAside, verdict_of

TextsT = TypeVar("TextsT", Labelled, New)


class Options(NamedTuple):
    """As in the config of an assessment. `seed` is that of the texts that are offered to label."""

    use_labels: bool = True
    seed: int = 0
    target_accuracy: float | None = None
    new_classes: Sequence[str] = ()


_DEFAULTS = Options()


class AssessedDomains:
    """Holds all that follows without labels of the new texts. `head` names the head's classes.

    `rows` are those of each domain that are assessed: all but the labelled rows over again.
    Without `show_terms`, no table names a word of the texts as the cause of a loss. A
    `log_reader` turns the texts' logs into their predictions.
    """

    def __init__(
        self,
        name: str,
        labelled: Labelled,
        new: Iterable[tuple[str, New]],
        head: Sequence[str] = (),
        show_terms: bool = True,
        *,
        is_zero_shot: bool = False,
        log_reader: LogReader | None = None,
    ) -> None:
        self.name, self._show_terms, self._log_reader = name, show_terms, log_reader
        self.labelled = labelled = self._with_log(labelled)
        scores = labelled.predictions.scores
        self.classes = (
            log_reader.classes if log_reader else classes_of(labelled.labels, head, scores)
        )
        self.head_names = dict(zip(self.classes, head, strict=False))
        self._kind = Kind.ZERO_SHOT if is_zero_shot else Kind.HEAD
        if log_reader:
            self._kind = Kind.LOGGED_LABELS if scores is None else Kind.LOGGED_SCORES
        has_pairs = text_pairs.are_among(labelled.texts)
        self._quantiles = quantiles_of("pairs" if has_pairs else self._kind)
        labels = class_numbers(labelled.labels, self.classes)
        self.assessor = Assessor(labelled.predictions, labels, len(self.classes))
        self._conflicts = list(repeats.conflicts(labelled.texts, labels))
        # Only now, so that wrong labels cost no pass over the new texts.
        self.new = {domain: self._with_log(own) for domain, own in new}
        self.rows: dict[str, np.ndarray] = {}
        self._repeated, self._found = {}, {}
        for domain, (_, texts, *_) in self.new.items():
            if text_pairs.are_among(texts) != has_pairs:
                raise InputError(
                    f"Only one of {domain!r} and the labelled texts holds pairs of texts. Give "
                    "both as pairs. For a file, set `pair_column`."
                )
            self.rows[domain], self._repeated[domain] = repeats.assessed_rows(labelled.texts, texts)
            self._found[domain] = self.assessor.assess(self.predictions_of(domain))

    def predictions_of(self, domain: str) -> Predictions:
        """Of its `rows`, as the classifier gave them."""
        (predictions, texts, *_), rows = self.new[domain], self.rows[domain]
        return predictions.take(rows) if len(rows) < len(texts) else predictions

    def texts_of(self, domain: str) -> list[str]:
        return [self.new[domain].texts[row] for row in self.rows[domain]]

    def with_classes_of(self, labels: Labels, options: Options) -> "AssessedDomains":
        """A logged answer that matched no class matches one that these labels or options add."""
        if not self._log_reader:
            return self
        given = GivenLabels(labels, self.rows, self.classes, options.new_classes)
        further = {*given.further.values(), *options.new_classes}
        if not (reader := self._log_reader.declaring(sorted(further))):
            return self
        texts = self.labelled, self.new.items()
        return AssessedDomains(self.name, *texts, (), self._show_terms, log_reader=reader)

    def with_labels(self, labels: Labels, options: Options = _DEFAULTS) -> dict[str, WithLabels]:
        """Each domain with its labels, and with what they teach."""
        given = GivenLabels(labels, self.rows, self.classes, options.new_classes)
        domains = {}
        for name, found in self._found.items():
            own = given.of_domain(
                name, self.new[name].texts, found, options.seed, options.use_labels
            )
            domains[name] = self._label_model.taught(own) if own.can_teach else own
        return domains

    def tables(self, labels: Labels, options: Options = _DEFAULTS) -> dict[str, pd.DataFrame]:
        return self.tables_of(self.with_labels(labels, options), options.target_accuracy)

    def tables_of(
        self,
        domains: Mapping[str, WithLabels],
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
        if self._log_reader:
            parts[tables.UNMATCHED.name].append(tables.UNMATCHED.frame(self._unmatched()))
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

    def choices(self, domains: Mapping[str, WithLabels], options: Options) -> list[str]:
        """The classes to choose from in labelling."""
        seen = (name for domain in domains.values() for name in domain.classes if name != NO_CLASS)
        choices = list(dict.fromkeys(seen))
        for name in options.new_classes:
            choices += [] if label_key(name) in map(label_key, choices) else [name]
        return choices

    def opinions(self, domains: Mapping[str, WithLabels]) -> list[ranking.Opinion]:
        """For a ranking: of the labelled texts, and then of each domain."""
        labelled = next(iter(domains.values())).found.labelled
        old = ranking.of_labelled(labelled, self.assessor.labels, self.classes)
        return [old, *map(ranking.of_new, domains.values())]

    def _with_log(self, texts: TextsT) -> TextsT:
        if not (self._log_reader and texts.log):
            return texts
        return texts._replace(predictions=self._log_reader.read(texts.log, texts.predictions))

    def _unmatched(self) -> Iterator[dict[str, Any]]:
        """The labelled texts have no `domain`. Answers are hidden as terms are."""
        logs = {"": self.labelled.log} | {
            d: own.log and own.log.take(self.rows[d].tolist()) for d, own in self.new.items()
        }
        for domain, log in logs.items():
            for row in self._log_reader.unmatched(log) if self._log_reader and log else ():
                yield row | {"domain": domain} | ({} if self._show_terms else {"answer": ""})

    @functools.cached_property
    def _label_model(self) -> LabelModel:
        return LabelModel(self.assessor.labelled)

    @functools.cached_property
    def _known_classes(self) -> KnownClasses:
        return KnownClasses(self.assessor.labelled, self.labelled.texts)

    def _rows(
        self, name: str, domain: WithLabels, target: float | None
    ) -> Iterator[tuple[Table, Rows]]:
        rows, texts = self.rows[name], self.texts_of(name)
        estimates = tables.ESTIMATES.frame(domain_rows.estimates(domain, self._quantiles))
        shares = domain_rows.shares(domain, self._quantiles["share"])
        columns = {
            k: pd.array(cells, dtype="str")[rows] for k, cells in self.new[name].columns.items()
        }
        predictions = domain_rows.predictions(domain).assign(row=rows, **columns)
        if verdict_of(estimates, domain.sample.is_enough).loss.is_worse:
            both = self.labelled.texts, texts
            causes = losses.causes(
                domain.found, both, self.classes, domain.judged, self._show_terms
            )
            yield tables.LOSSES, causes
        if may_lack_a_class(domain):
            of_text = self._known_classes.candidates(domain, texts)
            predictions["new_class"] = np.where(of_text == NONE, np.nan, of_text + 1)
            hidden = {} if self._show_terms else {"terms": ""}
            hidden |= {} if "text" in columns else {"examples": ""}
            described = self._known_classes.described(domain, texts, of_text)
            yield tables.NEW_CLASSES, (row | hidden for row in described)
        if target:
            review, curve, predictions["accepted"] = domain_rows.review(domain, target)
            yield from ((tables.REVIEW, [review]), (tables.REVIEW_CURVE, curve))
        yield tables.ESTIMATES, estimates
        yield tables.PREDICTIONS, predictions
        yield tables.CLASS_SHARES, shares
        yield tables.CLASSES, by_class.class_scores(domain, self._quantiles)
        yield tables.CONFUSIONS, by_class.grown_confusions(domain)
        yield tables.SET_ASIDE, (domain_rows.set_aside(*each) for each in domain.set_aside)
        yield (
            tables.ASSESSED,
            [domain_rows.summary(domain, shares, TO_LABEL) | self._of_texts(name)],
        )

    def _of_texts(self, name: str) -> dict[str, Any]:
        """The columns of `assessed` that no new label changes."""
        layer, (_, labels, _, places, _) = self.assessor.probe_layer, self.labelled
        conflict = (f"“{labels[row]}” at {places[row]}" for row in next(iter(self._conflicts), ()))
        return {
            "classifier": str(self._kind) if layer is None else f"probe on layer {layer}",
            "needs_labels": self._quantiles.get("needs_labels", False),
            "truncated": self.new[name].truncated,
            "reference_rows": self._repeated[name],
            "left_out": len(self.new[name].texts) - len(self.rows[name]),
            "conflicts": len(self._conflicts),
            "first_conflict": " and ".join(conflict),
        }
