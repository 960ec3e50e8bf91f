"""What a corrected model is trained on, and the labelled texts that are held back to test it.

The corrected labels are made anew without the held-back labels, old and new, so that none of those
reaches the model by way of another text's label.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from layershift.assessment.assessor import Assessor
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.learning import Learner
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
    old, known = results.assessor.labelled, results.assessor.labels
    texts, names = results.labelled.texts, results.head_names
    groups = range(len(texts)) if old.groups is None else old.groups
    is_test = _held_back(groups, seed)
    is_test &= np.isin(known, known[~is_test])  # a rare class is needed for training
    new_texts = {name: results.texts_of(name) for name in domains}
    held = {name: _of_domain(domains[name], new_texts[name], seed) for name in domains}

    def tested(
        own: Sequence[str], labels: Any, said: Any, classes: Any, rows: Any
    ) -> Iterator[Example]:
        for row in rows:
            label, predicted = (names.get(classes[n], classes[n]) for n in (labels[row], said[row]))
            yield {"text": own[row], "label": label, "predicted": predicted}

    tests = {
        "old": list(tested(texts, known, old.predicted, results.classes, np.flatnonzero(is_test)))
    }
    tests["new"] = [
        example
        for name, d in domains.items()
        for example in tested(
            new_texts[name], d.labels, d.found.new.predicted, d.classes, held[name]
        )
    ]
    rows = np.flatnonzero(~is_test)
    rows = rows[evenly_spaced(len(rows), _MOST_OLD)]
    train = [(texts[row], results.classes[known[row]], "old") for row in rows]
    assessor = Assessor(results.labelled.predictions.take(rows), known[rows], len(results.classes))
    learner, total = Learner(assessor.labelled), sum(map(len, new_texts.values()))
    for name, domain in domains.items():
        most = max(FEWEST_NEW, _MOST_UNLABELLED * len(domain.labels) // total)
        labels = np.where(domain.use_labels, domain.labels, UNLABELLED)
        labels[held[name]] = UNLABELLED
        rows = np.union1d(evenly_spaced(len(labels), most), np.flatnonzero(labels != UNLABELLED))
        found = assessor.assess(results.predictions_of(name).take(rows))
        sample = domain.sample._replace(measures=(domain.sample.measures & (labels >= 0))[rows])
        anew = WithLabels(found, domain.classes, labels[rows], sample)
        anew = learner.taught(anew) if anew.can_teach else anew
        train += [
            (
                new_texts[name][row],
                domain.classes[n],
                "corrected" if labels[row] < 0 else "labelled",
            )
            for row, n in zip(rows, anew.corrected, strict=True)
        ]
    unseen = {dedup_key(example["text"]) for test in tests.values() for example in test}
    return tests | {
        "train": [
            {"text": text, "label": names.get(label, label), "origin": origin}
            for text, label, origin in train
            if dedup_key(text) not in unseen
        ]
    }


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
