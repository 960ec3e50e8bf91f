"""Dividing an adaptation's data, so that nothing measured or tested on is trained on."""

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from layershift.adaptation import data
from layershift.adaptation.data import Example, SourcedExample
from layershift.adaptation.exclusion import Exclusion, Measured
from layershift.adaptation.sources import AdaptationData, ObjectiveData, TestSet
from layershift.corpora.account import Account
from layershift.corpora.labels import label_key
from layershift.corpora.parts import Part
from layershift.corpora.reading import Reading
from layershift.corpora.records import Text
from layershift.errors import InputError

Selections = Mapping[str, Sequence[Mapping[str, Any]]]


class Dataset(NamedTuple):
    """`source` is all that was read, and `items` what was taken of it."""

    items: list[SourcedExample]
    source: list[SourcedExample]
    is_allowed: Callable[[SourcedExample], bool]
    account: Account
    reading: Reading | None

    @property
    def examples(self) -> list[Example]:
        return [item.example for item in self.items]

    @property
    def texts(self) -> list[Text]:
        return [item.text for item in self.items]

    @property
    def withheld(self) -> int:
        return sum(not self.is_allowed(item) for item in self.source)

    def with_documents(self) -> Exclusion:
        return Exclusion.of_documents(self.texts, self.reading)


class Datasets:
    """Reads the datasets of an adaptation or a selection, less the texts that are excluded."""

    def __init__(
        self, name: str, seed: int, measured: Measured, selections: Selections | None = None
    ) -> None:
        self._name, self._seed, self._measured = name, seed, measured
        self._selections = selections or {}

    def test(self, test: TestSet) -> Dataset:
        """A random part of a source with a `group_column` takes whole groups, to leave some."""
        part = test.part
        excluded = self._measured.texts if part.is_domain else Exclusion()
        by_group = bool(part.random_texts and part.reading and part.reading.source.group_column)
        return self.take(
            part.name or "a test", part, excluded, test.kind, test.task, by_group=by_group
        )

    def excluded_by(self, tests: Iterable[Dataset]) -> Exclusion:
        excluded = self._measured.documents
        for test in tests:
            excluded |= test.with_documents()
        return excluded

    def dev(self, objective: ObjectiveData, excluded: Exclusion) -> Dataset:
        part = objective.dev or objective.train
        dev = self.take("dev", part, excluded.within(part.reading), objective.kind, objective.task)
        return dev if objective.dev else dev._replace(items=data.cut_dev(dev.items, self._seed))

    def take(
        self,
        role: str,
        part: Part,
        excluded: Exclusion,
        kind: str = "",
        task: str = "",
        dev_groups: Collection[str] = (),
        by_group: bool = False,
    ) -> Dataset:
        if part.reading:
            source, account = data.read(part.reading, kind, task)
        else:
            source, account = data.selected(self._selections[part.result], part, kind)

        def is_allowed(item: SourcedExample) -> bool:
            return item.text.group not in dev_groups and item.text not in excluded

        allowed = filter(is_allowed, data.shuffled(source, self._seed, by_group))
        if not (items := list(itertools.islice(allowed, part.random_texts))):
            raise InputError(
                f"{self._name}: no text is left for {role}. All {len(source):,} are measured, "
                "tested or validated on, or share a document or group with such a text. Add texts "
                "or give a `dev` set. With `sample.by_group`, a sample uses up fewer groups."
            )
        return Dataset(items, source, is_allowed, account, part.reading)


class DataSplits:
    """`datasets` holds each objective's train, dev and tests, and under "" the unlabelled texts.

    All tests are taken first, then all dev sets: each objective trains the backbone of every other.
    """

    def __init__(
        self, settings: AdaptationData, measured: Measured, selections: Selections | None = None
    ) -> None:
        objectives = settings.objectives
        reader = Datasets(settings.name, settings.seed, measured, selections)
        tests = {
            title: {p.name: reader.test(TestSet(kind=o.kind, task=o.task, part=p)) for p in o.tests}
            for title, o in objectives.items()
        }
        all_tests = [test for named in tests.values() for test in named.values()]
        excluded = reader.excluded_by([*all_tests, *map(reader.test, settings.later_tests)])
        devs = {title: reader.dev(o, excluded) for title, o in objectives.items()}
        of_devs = Exclusion.of_records(text for dev in devs.values() for text in dev.texts)

        def excluded_from(part: Part) -> Exclusion:
            return excluded.within(part.reading) | of_devs

        self.datasets: dict[str, dict[str, Dataset]] = {}
        for title, o in objectives.items():
            groups = set() if o.dev else {text.group for text in devs[title].texts}
            train = reader.take("train", o.train, excluded_from(o.train), o.kind, o.task, groups)
            self.datasets[title] = {"train": train, "dev": devs[title], **tests[title]}
            if o.kind == "classify":
                _match_labels(settings.name, self.datasets[title])
        parts = {"target": settings.target, "unlabelled": settings.unlabelled}
        self.datasets[""] = {
            k: reader.take(k, part, excluded_from(part)) for k, part in parts.items() if part
        }

        self.training = {
            title: {
                "train": data.with_mean_weight_one(self.datasets[title]["train"].examples),
                "dev": devs[title].examples,
            }
            for title in objectives
        }
        self.tests = {t: {name: d.examples for name, d in tests[t].items()} for t in objectives}
        unlabelled = self.datasets[""]
        self.unlabelled = {k: unlabelled[k].examples if k in unlabelled else [] for k in parts}


def _match_labels(adaptation: str, datasets: Mapping[str, Dataset]) -> None:
    """Spell the labels of the other datasets as the training set does."""
    known = {example["label"] for example in datasets["train"].examples}
    spellings = {label_key(label): label for label in sorted(known)}
    for name, dataset in datasets.items():
        for example in dataset.examples:
            if (label := example["label"]) not in known:
                example["label"] = spellings.get(label_key(label), label)
        if unseen := {example["label"] for example in dataset.examples} - known:
            raise InputError(
                f"{adaptation}: the label {min(unseen)!r} of {name} is not among those of the "
                f"training set: {', '.join(sorted(known))}. Rename or drop it with `labels`, "
                f"or train on more texts.{_hint(dataset.account)}{_hint(datasets['train'].account)}"
            )


def _hint(account: Account) -> str:
    unused = ", ".join(map(repr, sorted(account.unused_labels)))
    return f" No text has the label {unused}, which `labels` names." if unused else ""
