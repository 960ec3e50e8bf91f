"""From the labels that a user gives to a classifier's class numbers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

import numpy as np
from scipy.optimize import linear_sum_assignment

from layershift.assessment.new_labels import CANNOT_TELL, NONE_OF_THESE, Label
from layershift.config import FEWEST_LABELLED, FEWEST_NEW, FEWEST_PER_CLASS
from layershift.corpora.labels import has_several, label_key
from layershift.errors import InputError, suggest
from layershift.verdicts.classifier import SetAside

UNLABELLED = -1
_MOST_NAMED = 10


class LabelMismatchError(InputError):
    """`mapping` renames the labels that the model lacks, or drops them with None."""

    def __init__(self, message: str, mapping: Mapping[str, str | None]) -> None:
        super().__init__(message)
        self.mapping = mapping


def check_labelled(labels: Sequence[str], what: str) -> None:
    counts = Counter(map(label_key, labels)).most_common()
    if len(labels) < FEWEST_LABELLED:
        raise InputError(
            f"{what} has too few labelled texts: {len(labels)}. "
            f"Give at least {FEWEST_LABELLED}, and some hundreds for a useful estimate."
        )
    if len(counts) == 1:
        raise InputError(
            f"{what} has only one class, {labels[0]!r}. Give labelled texts of two classes or more."
        )
    if 2 * len(counts) > len(labels):
        raise InputError(
            f"{what} has {len(counts):,} different labels for {len(labels):,} texts. "
            "Check that they are the classes, and not ids, scores or texts."
        )
    if counts[1][1] < FEWEST_PER_CLASS:
        raise InputError(
            f"{what} has too few labels of any class but one: {counts[1][1]} of {counts[1][0]!r}. "
            f"Give at least {FEWEST_PER_CLASS} texts of each of two classes."
        )


def check_new(count: int, what: str) -> None:
    if count < FEWEST_NEW:
        has = f"has too few texts: {count}" if count else "is empty"
        raise InputError(f"{what} {has}. An estimate needs at least {FEWEST_NEW} texts.")


def classes_of(labels: Sequence[str], head: Sequence[str], logits: np.ndarray | None) -> list[str]:
    """The head's names for its classes or, without a head, each label in its commonest spelling."""
    spellings = {label_key(label): label for label, _ in reversed(Counter(labels).most_common())}
    if logits is None:
        return sorted(spellings.values())
    known = set(map(label_key, head))
    if unknown := sorted(label for key, label in spellings.items() if key not in known):
        raise LabelMismatchError(
            f"The model's classes are {_named(head)}, but the labels include {_named(unknown)}.",
            _likeliest_map(labels, head, logits.argmax(axis=1)),
        )
    return [spellings.get(label_key(n), n) if n.startswith("LABEL_") else n for n in head]


def class_numbers(labels: Iterable[str | None], classes: Sequence[str]) -> np.ndarray:
    """A class that is spelt just so comes before one that only has the same key."""
    by_key = {label_key(name): n for n, name in enumerate(classes)}
    number = {None: UNLABELLED} | {name: n for n, name in enumerate(classes)}
    return np.array([number[x] if x in number else by_key[label_key(str(x))] for x in labels])


def with_several(labels: Sequence[str]) -> list[int]:
    """The rows of the labelled texts that have more than one label."""
    keys = set(map(label_key, set(labels)))
    several = {label for label in set(labels) if has_several(label, keys)}
    return [row for row, label in enumerate(labels) if label in several]


def why_unusable(labels: Sequence[Label | None], classes: Sequence[str]) -> list[SetAside | None]:
    """For each label of the new texts. The name of a class always means that class."""
    known, given = set(map(label_key, classes)), {x.name: x for x in labels if x}
    keys = known | set(map(label_key, [*given, NONE_OF_THESE, CANNOT_TELL]))
    reasons = {
        name: SetAside.UNSURE if label.is_unsure else SetAside.SEVERAL
        for name, label in given.items()
        if label_key(name) not in known and (label.is_unsure or has_several(name, keys))
    }
    return [reasons.get(label.name) if label else None for label in labels]


def further_classes(
    labels: Sequence[Label], classes: Sequence[str], declared: Sequence[str] = ()
) -> list[str]:
    """Those that new texts have and the classifier lacks, unless they look like a mistake.

    A label is a mistake if it is spelt nearly as a class is. If most labels are unknown, so is a
    number or an abbreviation, and so is any label if none at all is of a class.
    """
    known = {label_key(name): name for name in (NONE_OF_THESE, *declared, *classes)}
    unknown = [label for label in labels if label_key(label.name) not in known]

    def is_mistake(key: str) -> bool:
        is_short_form = key.isdigit() or any(name.startswith(key) for name in known)
        is_other_scheme = 2 * len(unknown) > len(labels) and is_short_form
        is_typo = get_close_matches(key, known, cutoff=0.75)
        return bool(is_typo or is_other_scheme or len(unknown) == len(labels))

    mistaken = set(filter(is_mistake, {label_key(label.name) for label in unknown}))
    if mistakes := [label for label in unknown if label_key(label.name) in mistaken]:
        (name, place), others = mistakes[0], [f"{n!r} at {at}" for n, at in mistakes[1:]]
        raise InputError(
            f"{place}: the label {name!r} is none of the classifier's classes. "
            f"{suggest(name, [*classes, *declared, NONE_OF_THESE])} If it is a new class, declare "
            "it with --new-class or `new_classes`."
            + (f" Also check {_first(others)}." if others else "")
        )
    spelt = {label_key(name): name for name, _ in labels}
    own = set(map(label_key, classes))
    return sorted(known.get(key, name) for key, name in spelt.items() if key not in own)


def _likeliest_map(
    labels: Sequence[str], head: Sequence[str], predicted: np.ndarray
) -> dict[str, str | None]:
    """Pair labels and classes so that the model is right most often.

    Equal names stay paired. Equal numbers do not, since labels may count from 1.
    """
    keys = np.array([label_key(label) for label in labels])
    fixed = {label_key(name) for name in head if not name.startswith("LABEL_")} & set(keys)
    loose = sorted(set(keys) - fixed)
    free = [n for n, name in enumerate(head) if label_key(name) not in fixed]
    counts = np.array([np.bincount(predicted[keys == k], minlength=len(head)) for k in loose])
    pairs = zip(*linear_sum_assignment(counts[:, free], maximize=True), strict=True)
    names = {loose[row]: head[free[column]] for row, column in pairs}
    return {x: names.get(label_key(x)) for x in sorted(set(labels)) if label_key(x) in loose}


def _named(names: Sequence[str]) -> str:
    return _first(list(map(repr, names)))


def _first(items: Sequence[str]) -> str:
    more = f" and {len(items) - _MOST_NAMED} more" if len(items) > _MOST_NAMED else ""
    return ", ".join(items[:_MOST_NAMED]) + more
