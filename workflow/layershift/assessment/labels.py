"""From the labels that a user gives to a classifier's class numbers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from layershift.config import FEWEST_LABELLED, FEWEST_NEW, FEWEST_PER_CLASS
from layershift.corpora.labels import has_several, label_key
from layershift.errors import InputError

UNLABELLED = -1
_MOST_NAMED = 10


class LabelMismatchError(InputError):
    """`mapping` renames the labels that the model lacks, or drops them with None."""

    def __init__(self, message: str, mapping: Mapping[str, str | None]) -> None:
        super().__init__(message)
        self.mapping = mapping


def check_labelled(labels: Sequence[str], what: str, task: str = "single_label") -> None:
    counts = Counter(map(label_key, labels)).most_common()
    if len(labels) < FEWEST_LABELLED:
        raise InputError(
            f"{what} has too few labelled texts: {len(labels)}. "
            f"Give at least {FEWEST_LABELLED}, and some hundreds for a useful estimate."
        )
    if task != "single_label":  # its classes are known only with the head's
        return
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
        is_nli = "entailment" in known and "entailment" not in spellings
        raise LabelMismatchError(
            f"The model's classes are {named(head)}, but the labels include {named(unknown)}."
            + (
                " To use it as a zero-shot classifier, add --zero-shot or `zero_shot`."
                if is_nli
                else ""
            ),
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


def named(names: Sequence[str]) -> str:
    return some_of(list(map(repr, names)))


def some_of(items: Sequence[str]) -> str:
    more = f" and {len(items) - _MOST_NAMED} more" if len(items) > _MOST_NAMED else ""
    return ", ".join(items[:_MOST_NAMED]) + more
