"""The assessment of a tagger or a multi-label head."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from layershift.assessment import tables
from layershift.assessment.answers import ItemAnswers, further_classes
from layershift.assessment.domain_results import DEFAULTS, DomainResults, Options, TaskRows
from layershift.assessment.given_labels import sample_of
from layershift.assessment.inputs import Labelled, New
from layershift.assessment.items import rows
from layershift.assessment.items.assessor import ItemAssessor
from layershift.assessment.items.candidates import CANDIDATES
from layershift.assessment.items.classes import check_names, numbered, scored_classes
from layershift.assessment.items.with_labels import ItemsWithLabels
from layershift.assessment.labels import named
from layershift.assessment.new_labels import Label, Labels
from layershift.assessment.ranges import quantiles_of
from layershift.assessment.ranking import Contributions
from layershift.corpora.items import Item, renamed, written
from layershift.errors import InputError
from layershift.registry.tasks import TaskName
from layershift.verdicts.classifier import Kind, Labelling

_FEWEST_EXPECTED = 3  # entities of a type, with none of which the labels are taken to ignore it

_Items = list[frozenset[Item] | None]


class AssessedItems(DomainResults[ItemsWithLabels]):
    """`head` has the names of the head's outputs. Each label is a cell that names items."""

    def __init__(
        self,
        name: str,
        labelled: Labelled,
        new: Iterable[tuple[str, New]],
        head: Sequence[str],
        task: TaskName,
    ) -> None:
        self.name, self.labelled, self.task = name, labelled, task
        self._quantiles, kind = quantiles_of(task), CANDIDATES[task]
        self._of_head = kind.classes_of(head)
        # A row of 0s and 1s goes by the order of the head's outputs.
        self._outputs = {f"LABEL_{number}": own for number, own in enumerate(head)}
        answers = ItemAnswers(task, self._of_head, self._outputs)
        given = zip(labelled.labels, labelled.texts, labelled.places, strict=True)
        true = [answers.items_of(Label(label, place), text) for label, text, place in given]
        of_all = kind(labelled.predictions, head, self._of_head)
        self.classes, self._unscored = scored_classes(task, true, of_all)
        marks = list(numbered(true, self.classes))
        self.assessor = ItemAssessor(task, labelled.predictions, marks, head, self.classes)
        self._take_in(new, pd.factorize(np.array([written(own).casefold() for own in true]))[0])
        self._found = {each: self.assessor.assess(self.predictions_of(each)) for each in self.new}

    def with_labels(
        self, labels: Labels, options: Options = DEFAULTS
    ) -> dict[str, ItemsWithLabels]:
        answers = ItemAnswers(self.task, [*self._of_head, *options.new_classes], self._outputs)
        given, true, mentioned = {}, {}, []
        for name, own in self.rows.items():
            cells = (labels[name][row] if name in labels else None for row in own)
            pairs = list(zip(cells, self.texts_of(name), strict=True))
            given[name] = [label and answers.read(label, text) for label, text in pairs]
            true[name] = [
                answers.items_of(label, text) if label and not answers.why_unusable(label) else None
                for label, (_, text) in zip(given[name], pairs, strict=True)
            ]
            for label, found in zip(given[name], true[name], strict=True):
                mentioned += [Label(item.label, label.place) for item in found or () if label]
        further = further_classes(mentioned, self._of_head, options.new_classes)
        return {
            name: self._domain(name, given[name], own, further, answers, options)
            for name, own in true.items()
        }

    def opinions(self, domains: Mapping[str, ItemsWithLabels]) -> list[Contributions]:
        return list(rows.contributions(list(domains.values())))

    def _domain(
        self,
        name: str,
        given: Sequence[Label | None],
        true: _Items,
        further: Mapping[str, str],
        answers: ItemAnswers,
        options: Options,
    ) -> ItemsWithLabels:
        """A type of entity counts only if both the labelled texts and these labels annotate it."""
        found, true = self._found[name], [own and renamed(own, further) for own in true]
        is_labelled = np.array([own is not None for own in true])
        texts, places = self.new[name].texts, found.sides[1].places
        sample = sample_of(given, is_labelled, texts, self.rows[name], options.seed, found.signs)
        others = sorted({item.label for own in true for item in own or ()} & {*further.values()})
        undeclared = [label for label in others if label not in options.new_classes]
        if self.task == "entities" and undeclared:
            check_names(undeclared, true, found.sides[1], name)
        classes = self.classes if self.task == "entities" else [*self.classes, *others]
        truth = found.sides[1].truth(list(numbered(true, classes)), len(classes))
        unscored = [*self._unscored, *others] if self.task == "entities" else []
        # A sheet offers every type, so one that it lacks was not there.
        if self.task == "entities" and sample.chosen != Labelling.SHEET and any(true):
            expected = found.new.opinions["default"][is_labelled[places[:, 0]]].sum(axis=0)
            is_ignored = ~truth.any(axis=0) & (expected >= _FEWEST_EXPECTED)
            found = found.without(is_ignored) if is_ignored.any() else found
            unscored[:0] = np.array(classes)[is_ignored].tolist()
            if is_ignored.all():
                raise InputError(
                    f"The labels of {name!r} have only {named(others or self._unscored)}, and the "
                    f"types that can be scored are {named(classes)}. Rename them under `labels`."
                )
        set_aside = [(x, why) for x in given if x and (why := answers.why_unusable(x))]
        return ItemsWithLabels(found, classes, true, truth, sample, set_aside, unscored)

    def _of_task(self, name: str, domain: ItemsWithLabels, estimates: pd.DataFrame) -> TaskRows:
        texts = self.texts_of(name) if "text" in self.new[name].columns else None
        old, new = domain.found.sides
        assessed = {
            "classifier": str(Kind.HEAD),
            "labelled_confidence": old.confidence.mean(),
            "confidence": new.confidence.mean(),
            "unscored": "\n".join(domain.unscored),
            "truncated": self.new[name].truncated if self.task == "multi_label" else 0,
        }
        entities = tables.ENTITIES, rows.entities(domain, self.rows[name], texts)
        shares = tables.CLASS_SHARES, rows.shares(domain)
        return TaskRows(rows.predictions(domain), assessed, [entities, shares])
