"""What a corrected model is trained on, and the labelled texts that are held back to test it.

The corrected labels are made anew without the held-back labels, old and new, so that none of those
reaches the model by way of another text's label.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from layershift.assessment.assessor import Assessor
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.learning import LabelModel
from layershift.assessment.neighbours import evenly_spaced
from layershift.assessment.results import AssessedDomains
from layershift.assessment.with_labels import WithLabels
from layershift.config import FEWEST_NEW
from layershift.corpora.duplicates import dedup_key
from layershift.hashing import digest

_HELD_BACK, _MOST_HELD_BACK = 1 / 3, 1000
_MOST_OLD, _MOST_UNLABELLED = 5000, 5000

Example = dict[str, Any]


def training_set(
    results: AssessedDomains, domains: Mapping[str, WithLabels], seed: int
) -> dict[str, list[Example]]:
    """`train` has a `text` with its `label` and `origin`: old, labelled or corrected.

    The tests `old` and `new` have what the assessed classifier `predicted` in place of the origin.
    """
    old, known, names = results.assessor.labelled, results.assessor.labels, results.head_names
    is_test = _held_back(range(len(known)) if old.groups is None else old.groups, seed)
    is_test &= np.isin(known, known[~is_test])  # a rare class is needed for training
    held = {name: _of_domain(domains[name], results.texts_of(name), seed) for name in domains}

    def examples(
        texts: Sequence[str], rows: Any, classes: Sequence[str], **columns: np.ndarray
    ) -> Iterator[Example]:
        spelt = [names.get(name, name) for name in classes]
        return ({"text": texts[n]} | {k: spelt[c[n]] for k, c in columns.items()} for n in rows)

    rows, texts = np.flatnonzero(is_test), results.labelled.texts
    tests = {"old": [*examples(texts, rows, results.classes, label=known, predicted=old.predicted)]}
    tests["new"] = []
    for name, domain in domains.items():
        columns = {"label": domain.labels, "predicted": domain.found.new.predicted}
        tests["new"] += examples(results.texts_of(name), held[name], domain.classes, **columns)
    unseen = {dedup_key(example["text"]) for test in tests.values() for example in test}
    return tests | {
        "train": [
            {"text": text, "label": names.get(label, label), "origin": origin}
            for text, label, origin in _trained_on(results, domains, np.flatnonzero(~is_test), held)
            if dedup_key(text) not in unseen
        ]
    }


def _trained_on(
    results: AssessedDomains,
    domains: Mapping[str, WithLabels],
    old_rows: np.ndarray,
    held: Mapping[str, np.ndarray],
) -> Iterator[tuple[str, str, str]]:
    """Each text with its label and origin, by a correction that knows only these old rows."""
    old, rows = results.labelled, old_rows[evenly_spaced(len(old_rows), _MOST_OLD)]
    known, total = results.assessor.labels, sum(len(each.labels) for each in domains.values())
    yield from ((old.texts[row], results.classes[known[row]], "old") for row in rows)
    assessor = Assessor(old.predictions.take(rows), known[rows], len(results.classes))
    label_model = LabelModel(assessor.labelled)
    for name, domain in domains.items():
        most = max(FEWEST_NEW, _MOST_UNLABELLED * len(domain.labels) // total)
        labels, texts = (
            np.where(domain.use_labels, domain.labels, UNLABELLED),
            results.texts_of(name),
        )
        labels[held[name]] = UNLABELLED
        is_labelled = labels != UNLABELLED
        rows = np.union1d(evenly_spaced(len(labels), most), np.flatnonzero(is_labelled))
        found = assessor.assess(results.predictions_of(name).take(rows))
        sample = domain.sample._replace(measures=(domain.sample.measures & is_labelled)[rows])
        part = WithLabels(found, domain.classes, labels[rows], sample)
        part = label_model.taught(part) if part.can_teach else part
        for row, label in zip(rows, part.corrected, strict=True):
            yield texts[row], domain.classes[label], "labelled" if is_labelled[row] else "corrected"


def _of_domain(domain: WithLabels, texts: Sequence[str], seed: int) -> np.ndarray:
    """The rows to hold back. They are of a random sample, and all of it without `use_labels`."""
    rows = np.flatnonzero(domain.sample.measures & domain.sample.is_representative)
    is_held = _held_back([dedup_key(texts[row]) for row in rows.tolist()], seed)
    return rows[is_held] if domain.use_labels else rows


def _held_back(groups: Any, seed: int) -> np.ndarray:
    """Marks whole groups, as many as make a third of the texts."""
    names, of_text, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = sorted(range(len(names)), key=lambda n: digest([seed, "held back", str(names[n])]))
    room, is_held = min(_MOST_HELD_BACK, _HELD_BACK * len(of_text)), np.zeros(len(names), bool)
    for number in order:
        if sizes[number] <= room:
            is_held[number], room = True, room - sizes[number]
    return is_held[of_text]
