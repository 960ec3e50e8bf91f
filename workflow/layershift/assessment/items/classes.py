"""From the items that a user names to the classes of a head."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from layershift.assessment.items.candidates import Candidates
from layershift.assessment.labels import LabelMismatchError, named
from layershift.config import FEWEST_PER_CLASS
from layershift.corpora.items import Item
from layershift.corpora.labels import label_key
from layershift.errors import InputError

_FEWEST_MATCHED = 1 / 3  # of a label's items, that the head must give one class for it to be that


def scored_classes(
    task: str, true: Sequence[frozenset[Item]], of_all: Candidates
) -> tuple[list[str], list[str]]:
    """The classes that the labelled texts' `true` items let one score, and the other entity types.

    `of_all` has the head's predictions of all its classes.
    """
    counts = Counter(label_key(item.label) for own in true for item in own)
    keys = {label_key(name): name for name in of_all.classes}
    spelt = {label_key(item.label): item.label for own in true for item in own}
    if unknown := sorted(name for key, name in spelt.items() if key not in keys):
        raise LabelMismatchError(
            f"The model's classes are {named(of_all.classes)}, but the labels include "
            f"{named(unknown)}.",
            _likeliest_map(unknown, true, of_all),
        )
    if counts.total() < FEWEST_PER_CLASS:
        raise InputError(
            f"The labelled texts have only {counts.total()} labels or entities in all. Give at "
            f"least {FEWEST_PER_CLASS}, and some hundreds for a useful estimate."
        )
    names = [spelt.get(key, n) if n.startswith("LABEL_") else n for key, n in keys.items()]
    unscored = [name for name in names if task == "entities" and not counts[label_key(name)]]
    return [name for name in names if name not in unscored], unscored


def check_names(
    others: Sequence[str], true: Sequence[frozenset[Item] | None], said: Candidates, domain: str
) -> None:
    """That none of the `others`, types that the model lacks, is one of its own by another name."""
    mapping = _likeliest_map(others, [own or frozenset() for own in true], said)
    if renamed := [name for name, own in mapping.items() if own]:
        raise InputError(
            f"The labels of {domain!r} have {named(renamed)} where the model has "
            f"{named([str(mapping[name]) for name in renamed])}. Rename them, for a file with the "
            f"option labels={json.dumps(mapping, ensure_ascii=False)}, where null drops a type. "
            "If one is a type of its own, declare it with --new-class or `new_classes`."
        )


def numbered(
    true: Iterable[frozenset[Item] | None], classes: Sequence[str]
) -> Iterator[tuple[int, int, int, int]]:
    """Each text's items of these `classes`, once each however they are spelt."""
    number = {label_key(name): n for n, name in enumerate(classes)}
    for text, own in enumerate(true):
        found = {(start, end, number.get(label_key(label))) for label, start, end in own or ()}
        yield from sorted((text, start, end, n) for start, end, n in found if n is not None)


def _likeliest_map(
    unknown: Sequence[str], true: Sequence[frozenset[Item]], of_all: Candidates
) -> Mapping[str, str | None]:
    """For each unknown label, the class that the head gives to the same spans or texts."""
    together, sizes, predicted = Counter[tuple[str, str]](), Counter[str](), Counter[str]()
    for own, said in zip(true, of_all.items(), strict=True):
        sizes.update(item.label for item in own)
        predicted.update(item.label for item in said)
        together.update((a.label, b.label) for a in own for b in said if a[1:] == b[1:])
    mapping = {}
    for name in unknown:
        overlap = {c: together[name, c] / (sizes[name] + predicted[c]) for c in of_all.classes}
        best = max(overlap, key=overlap.__getitem__)
        mapping[name] = best if together[name, best] >= _FEWEST_MATCHED * sizes[name] else None
    return mapping
