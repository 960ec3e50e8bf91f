"""Dividing an adaptation's data, so that nothing measured or tested on is trained on."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from layershift.adaptation import data
from layershift.adaptation.data import Example
from layershift.errors import InputError

Settings = Mapping[str, Any]


class Division:
    """Each objective's `tests` and `training` (train and dev), and the regulariser's `target`.

    All tests are taken first, then all dev sets: each objective trains the body of every other.
    """

    def __init__(self, settings: Settings, measured: set[str]) -> None:
        self._name, self._seed, self._measured = settings["name"], settings["seed"], measured
        self.account: list[dict[str, Any]] = []
        objectives = settings["objectives"]
        self.tests = {title: self._tests(own) for title, own in objectives.items()}
        later = [self._tests(own) for own in settings["of_descendants"]]
        barred = measured | _identities(
            t for own in (*self.tests.values(), *later) for t in own.values()
        )
        devs = {title: self._dev(own, barred) for title, own in objectives.items()}
        barred |= _identities(devs.values())
        self.training = {}
        for title, own in objectives.items():
            groups = set() if own["dev"] else {example["group"] for example in devs[title]}
            train, withheld = self._take(own, "train", own["train"], barred, groups)
            self.training[title] = {"train": train, "dev": devs[title]}
            for dataset, examples in (self.training[title] | self.tests[title]).items():
                self._note(title, dataset, examples, withheld if dataset == "train" else 0)
                if own["kind"] == "classify":
                    self._check_labels(dataset, examples, train)
        self.target: list[Example] = []
        if reading := settings["target"]:
            self.target, withheld = self._take({"kind": "mlm"}, "target", reading, barred)
            self._note("", "target", self.target, withheld)

    def _tests(self, objective: Settings) -> dict[str, list[Example]]:
        return {
            name: self._take(objective, name, own, self._measured if own["is_domain"] else set())[0]
            for name, own in objective["tests"]
        }

    def _dev(self, objective: Settings, barred: set[str]) -> list[Example]:
        examples, _ = self._take(objective, "dev", objective["dev"] or objective["train"], barred)
        return examples if objective["dev"] else data.cut_dev(examples, self._seed)

    def _take(
        self,
        objective: Settings,
        role: str,
        reading: Settings,
        barred: set[str],
        groups: Collection[str] = (),
    ) -> tuple[list[Example], int]:
        everything = data.read(reading, objective["kind"], objective.get("task", ""))
        allowed = [e for e in data.without(everything, barred) if e["group"] not in groups]
        if not allowed:
            raise InputError(
                f"{self._name}: no text is left for {role}. All {len(everything):,} are measured, "
                "tested on, or in a group with the dev set. Add texts, or give a `dev` set."
            )
        kept = data.shuffled(allowed, self._seed)[: reading["random_part"]]
        return kept, len(everything) - len(allowed)

    def _note(self, objective: str, dataset: str, examples: list[Example], withheld: int) -> None:
        keys = {"adaptation": self._name, "objective": objective, "dataset": dataset}
        self.account.append(keys | {"size": len(examples), "withheld": withheld})

    def _check_labels(self, dataset: str, examples: list[Example], train: list[Example]) -> None:
        known = {example["label"] for example in train}
        if unseen := {example["label"] for example in examples} - known:
            raise InputError(
                f"{self._name}: the label {min(unseen)!r} of {dataset} is not among those of the "
                f"training set: {', '.join(sorted(known))}. Rename or drop it with `labels`."
            )


def _identities(datasets: Iterable[list[Example]]) -> set[str]:
    return data.identities(example for examples in datasets for example in examples)
