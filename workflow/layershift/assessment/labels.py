"""From the labels that a user gives to a classifier's class numbers."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from layershift.errors import InputError, suggest

UNLABELLED = -1
FEWEST_LABELLED, FEWEST_PER_CLASS, FEWEST_NEW = 20, 5, 10
_MOST_NAMED = 10


class LabelMismatchError(InputError):
    """`mapping` renames each label that the model lacks, or drops it with None."""

    def __init__(self, cause: str, mapping: Mapping[str, str | None]) -> None:
        self.cause, self.mapping = cause, mapping
        super().__init__(f"{cause} Rename them by this map, if it is right: {self.as_text()}")

    def as_text(self) -> str:
        """Valid in YAML and, with no label to drop, in Python."""
        return json.dumps(self.mapping, ensure_ascii=False)


def check_labelled(labels: Sequence[str], what: str) -> None:
    counts = Counter(map(_key, labels)).most_common()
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
    spellings = {_key(label): label for label, _ in reversed(Counter(labels).most_common())}
    if logits is None:
        return sorted(spellings.values())
    known = set(map(_key, head))
    if unknown := sorted(label for key, label in spellings.items() if key not in known):
        raise LabelMismatchError(
            f"The model's classes are {_named(head)}, but the labels include {_named(unknown)}.",
            _likeliest_map(labels, head, logits.argmax(axis=1)),
        )
    # LABEL_0 is what transformers calls a class that nobody named.
    return [spellings.get(_key(n), n) if n.startswith("LABEL_") else n for n in head]


def numbers(labels: Iterable[str | None], classes: Sequence[str], what: str) -> np.ndarray:
    number = {_key(name): n for n, name in enumerate(classes)} | {
        name: n for n, name in enumerate(classes)
    }

    def number_of(label: str) -> int:
        if (found := number.get(label, number.get(_key(label)))) is None:
            raise InputError(
                f"{what} has the label {label!r}, which is none of the classifier's classes. "
                f"{suggest(label, classes)} Fix that label, or leave it empty."
            )
        return found

    return np.array([UNLABELLED if label is None else number_of(label) for label in labels])


def _key(label: str) -> str:
    """
    >>> [_key(label) for label in ("Very  Good", "LABEL_1", "1.0")]
    ['very good', '1', '1']
    """
    return re.sub(r"^(?:label_)?(-?\d+)(?:\.0)?$", r"\1", " ".join(label.split()).casefold())


def _likeliest_map(
    labels: Sequence[str], head: Sequence[str], predicted: np.ndarray
) -> dict[str, str | None]:
    """Pair the unmatched labels and classes so that the model is right most often."""
    keys, known = np.array([_key(label) for label in labels]), list(map(_key, head))
    unknown = sorted(set(keys) - set(known))
    free = [n for n, key in enumerate(known) if key not in keys]
    counts = np.array([np.bincount(predicted[keys == k], minlength=len(head)) for k in unknown])
    pairs = zip(*linear_sum_assignment(counts[:, free], maximize=True), strict=True)
    names = {unknown[row]: head[free[column]] for row, column in pairs}
    return {
        label: names.get(_key(label)) for label in sorted(set(labels)) if _key(label) in unknown
    }


def _named(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(map(repr, names[:_MOST_NAMED])) + more
