"""Dividing an adaptation's data, so that nothing measured or tested on is trained on."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from layershift.adaptation import data
from layershift.adaptation.data import Example
from layershift.adaptation.sources import AdaptationData, ObjectiveData, Part, TestSet
from layershift.errors import InputError


def measured_in(rows: Iterable[Mapping[str, Any]]) -> set[str]:
    """The dedup_keys of the rows of samples and of probes' datasets."""
    return {data.dedup_key(row.get("text") or " ".join(row["words"])) for row in rows}


class Datasets:
    """Reads the datasets of an adaptation or a selection, less the texts that are excluded."""

    def __init__(
        self,
        name: str,
        seed: int,
        measured: set[str],
        selections: Mapping[str, Sequence[Example]] | None = None,
    ) -> None:
        self.name, self.seed, self.measured = name, seed, measured
        self._selections = selections or {}

    def test(self, kind: str, task: str, part: Part) -> list[Example]:
        return self.take(
            kind, task, part.name or "a test", part, self.measured if part.is_domain else set()
        )[0]

    def tested(self, tests: Iterable[TestSet]) -> set[str]:
        return _dedup_keys(self.test(test.kind, test.task, test.part) for test in tests)

    def dev(self, objective: ObjectiveData, excluded: set[str]) -> list[Example]:
        part = objective.dev or objective.train
        examples, _ = self.take(objective.kind, objective.task, "dev", part, excluded)
        return examples if objective.dev else data.cut_dev(examples, self.seed)

    def take(
        self,
        kind: str,
        task: str,
        role: str,
        part: Part,
        excluded: set[str],
        groups: Collection[str] = (),
    ) -> tuple[list[Example], int]:
        """The examples, and how many were withheld."""
        if part.reading:
            everything = data.read(part.reading, kind, task)
        else:
            everything = data.selected(self._selections[str(part.selection)], part, kind)
        allowed = [e for e in data.without(everything, excluded) if e["group"] not in groups]
        if not allowed:
            raise InputError(
                f"{self.name}: no text is left for {role}. All {len(everything):,} are measured, "
                "tested on, or in a group with the dev set. Add texts, or give a `dev` set."
            )
        kept = data.shuffled(allowed, self.seed)[: part.random_texts]
        return kept, len(everything) - len(allowed)


class DataSplits:
    """Each objective's `tests` and `training` (train and dev), and the `unlabelled` texts by role.

    All tests are taken first, then all dev sets: each objective trains the backbone of every other.
    """

    def __init__(
        self,
        settings: AdaptationData,
        measured: set[str],
        selections: Mapping[str, Sequence[Example]] | None = None,
    ) -> None:
        self._name, objectives = settings.name, settings.objectives
        datasets = Datasets(self._name, settings.seed, measured, selections)
        self.account: list[dict[str, Any]] = []
        self.tests = {
            title: {part.name: datasets.test(o.kind, o.task, part) for part in o.tests}
            for title, o in objectives.items()
        }
        excluded = measured | datasets.tested(settings.later_tests)
        excluded |= _dedup_keys(test for tests in self.tests.values() for test in tests.values())
        devs = {title: datasets.dev(o, excluded) for title, o in objectives.items()}
        excluded |= _dedup_keys(devs.values())
        self.training = {}
        for title, o in objectives.items():
            groups = set() if o.dev else {example["group"] for example in devs[title]}
            train, withheld = datasets.take(o.kind, o.task, "train", o.train, excluded, groups)
            self.training[title] = {"train": data.with_mean_weight_one(train), "dev": devs[title]}
            for dataset, examples in (self.training[title] | self.tests[title]).items():
                self._note(title, dataset, examples, withheld if dataset == "train" else 0)
                if o.kind == "classify":
                    self._check_labels(dataset, examples, train)
        self.unlabelled: dict[str, list[Example]] = {"target": [], "unlabelled": []}
        for role, part in (("target", settings.target), ("unlabelled", settings.unlabelled)):
            if part:
                self.unlabelled[role], withheld = datasets.take("", "", role, part, excluded)
                self._note("", role, self.unlabelled[role], withheld)

    def _note(self, objective: str, dataset: str, examples: list[Example], withheld: int) -> None:
        keys = {"adaptation": self._name, "objective": objective, "dataset": dataset}
        self.account.append(keys | {"size": len(examples), "withheld": withheld})

    def _check_labels(self, dataset: str, examples: list[Example], train: list[Example]) -> None:
        known = {example["label"] for example in train}
        if unseen := {example["label"] for example in examples} - known:
            raise InputError(
                f"{self._name}: the label {min(unseen)!r} of {dataset} is not among those of the "
                f"training set: {', '.join(sorted(known))}. Rename or drop it with `labels`, "
                "or train on more texts."
            )


def _dedup_keys(datasets: Iterable[list[Example]]) -> set[str]:
    return data.dedup_keys(example for examples in datasets for example in examples)
