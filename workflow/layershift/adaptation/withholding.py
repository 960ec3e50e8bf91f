"""Dividing an adaptation's data, so that nothing measured or tested on is trained on."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from layershift.adaptation import data
from layershift.adaptation.data import Example
from layershift.errors import InputError

Settings = Mapping[str, Any]


def measured_in(rows: Iterable[Mapping[str, Any]]) -> set[str]:
    """The identities of the rows of samples and of probes' datasets."""
    return {data.identity(row.get("text") or " ".join(row["words"])) for row in rows}


class Datasets:
    """Reads the datasets of an adaptation or a selection, less the texts that are barred."""

    def __init__(
        self,
        name: str,
        seed: int,
        measured: set[str],
        selections: Mapping[str, Sequence[Example]] | None = None,
    ) -> None:
        self.name, self.seed, self.measured = name, seed, measured
        self._selections = selections or {}

    def tests(self, objective: Settings) -> dict[str, list[Example]]:
        return {
            name: self.take(objective, name, own, self.measured if own["is_domain"] else set())[0]
            for name, own in objective["tests"]
        }

    def tested(self, objectives: Iterable[Settings]) -> set[str]:
        return _identities(test for own in objectives for test in self.tests(own).values())

    def dev(self, objective: Settings, barred: set[str]) -> list[Example]:
        examples, _ = self.take(objective, "dev", objective["dev"] or objective["train"], barred)
        return examples if objective["dev"] else data.cut_dev(examples, self.seed)

    def take(
        self,
        objective: Settings,
        role: str,
        reading: Settings,
        barred: set[str],
        groups: Collection[str] = (),
    ) -> tuple[list[Example], int]:
        """The examples, and how many were withheld."""
        if "selection" in reading:
            rows = self._selections[reading["selection"]]
            everything = data.selected(rows, reading, objective["kind"])
        else:
            everything = data.read(reading, objective["kind"], objective.get("task", ""))
        allowed = [e for e in data.without(everything, barred) if e["group"] not in groups]
        if not allowed:
            raise InputError(
                f"{self.name}: no text is left for {role}. All {len(everything):,} are measured, "
                "tested on, or in a group with the dev set. Add texts, or give a `dev` set."
            )
        kept = data.shuffled(allowed, self.seed)[: reading["random_texts"]]
        return kept, len(everything) - len(allowed)


class Division:
    """Each objective's `tests` and `training` (train and dev), and the `unlabelled` texts by role.

    All tests are taken first, then all dev sets: each objective trains the body of every other.
    """

    def __init__(
        self,
        settings: Settings,
        measured: set[str],
        selections: Mapping[str, Sequence[Example]] | None = None,
    ) -> None:
        self._name, objectives = settings["name"], settings["objectives"]
        datasets = Datasets(self._name, settings["seed"], measured, selections)
        self.account: list[dict[str, Any]] = []
        self.tests = {title: datasets.tests(own) for title, own in objectives.items()}
        barred = measured | datasets.tested(settings["of_descendants"])
        barred |= _identities(test for own in self.tests.values() for test in own.values())
        devs = {title: datasets.dev(own, barred) for title, own in objectives.items()}
        barred |= _identities(devs.values())
        self.training = {}
        for title, own in objectives.items():
            groups = set() if own["dev"] else {example["group"] for example in devs[title]}
            train, withheld = datasets.take(own, "train", own["train"], barred, groups)
            self.training[title] = {"train": data.with_mean_weight_one(train), "dev": devs[title]}
            for dataset, examples in (self.training[title] | self.tests[title]).items():
                self._note(title, dataset, examples, withheld if dataset == "train" else 0)
                if own["kind"] == "classify":
                    self._check_labels(dataset, examples, train)
        self.unlabelled: dict[str, list[Example]] = {"target": [], "unlabelled": []}
        for role in filter(settings.get, list(self.unlabelled)):
            self.unlabelled[role], withheld = datasets.take(
                {"kind": ""}, role, settings[role], barred
            )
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


def _identities(datasets: Iterable[list[Example]]) -> set[str]:
    return data.identities(example for examples in datasets for example in examples)
