"""The assessment of a classifier that gives one label to a text."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from layershift import text_pairs
from layershift.assessment import by_class, domain_rows, losses, ranking, tables
from layershift.assessment.assessor import Assessor
from layershift.assessment.domain_results import DEFAULTS, DomainResults, Options, TaskRows
from layershift.assessment.given_labels import GivenLabels
from layershift.assessment.inputs import Labelled, New
from layershift.assessment.labels import class_numbers, classes_of
from layershift.assessment.learning import LabelModel
from layershift.assessment.logs.reader import LogReader
from layershift.assessment.new_classes import NONE, KnownClasses, may_lack_a_class
from layershift.assessment.new_labels import Labels
from layershift.assessment.ranges import quantiles_of
from layershift.assessment.with_labels import WithLabels
from layershift.tables import Rows, Table
from layershift.verdicts.classifier import Kind, verdict_of

TextsT = TypeVar("TextsT", Labelled, New)


class AssessedDomains(DomainResults[WithLabels]):
    """`head` names the head's classes. A `log_reader` turns the texts' logs into predictions.

    Without `show_terms`, no table names a word of the texts as the cause of a loss.
    """

    task = "single_label"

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
        # Only now, so that wrong labels cost no pass over the new texts.
        self._take_in(((domain, self._with_log(own)) for domain, own in new), labels)
        self._found = {name: self.assessor.assess(self.predictions_of(name)) for name in self.new}

    def with_classes_of(self, labels: Labels, options: Options) -> Self:
        """A logged answer that matched no class matches one that these labels or options add."""
        if not self._log_reader:
            return self
        given = GivenLabels(labels, self.rows, self.classes, options.new_classes)
        further = {*given.further.values(), *options.new_classes}
        if not (reader := self._log_reader.declaring(sorted(further))):
            return self
        texts = self.labelled, self.new.items()
        return type(self)(self.name, *texts, (), self._show_terms, log_reader=reader)

    def with_labels(self, labels: Labels, options: Options = DEFAULTS) -> dict[str, WithLabels]:
        given = GivenLabels(labels, self.rows, self.classes, options.new_classes)
        domains = {}
        for name, found in self._found.items():
            own = given.of_domain(
                name, self.new[name].texts, found, options.seed, options.use_labels
            )
            domains[name] = self._label_model.taught(own) if own.can_teach else own
        return domains

    def opinions(self, domains: Mapping[str, WithLabels]) -> list[ranking.Opinion]:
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

    def _of_task(self, name: str, domain: WithLabels, estimates: pd.DataFrame) -> TaskRows:
        texts, predictions = self.texts_of(name), domain_rows.predictions(domain)
        shares = domain_rows.shares(domain, self._quantiles["share"])
        others: list[tuple[Table, Rows]] = [
            (tables.CLASS_SHARES, shares),
            (tables.CONFUSIONS, by_class.grown_confusions(domain)),
        ]
        if verdict_of(estimates, domain.sample.is_enough).loss.is_worse:
            both = self.labelled.texts, texts
            causes = losses.causes(
                domain.found, both, self.classes, domain.judged, self._show_terms
            )
            others.append((tables.LOSSES, causes))
        if may_lack_a_class(domain):
            of_text = self._known_classes.candidates(domain, texts)
            predictions["new_class"] = np.where(of_text == NONE, np.nan, of_text + 1)
            hidden = {} if self._show_terms else {"terms": ""}
            hidden |= {} if "text" in self.new[name].columns else {"examples": ""}
            described = self._known_classes.described(domain, texts, of_text)
            others.append((tables.NEW_CLASSES, (row | hidden for row in described)))
        layer = self.assessor.probe_layer
        classifier = str(self._kind) if layer is None else f"probe on layer {layer}"
        assessed = domain_rows.of_one_label(domain, shares) | {"classifier": classifier}
        return TaskRows(predictions, assessed, others)
