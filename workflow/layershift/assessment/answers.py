"""What an answer on a sheet means: a class, a class that the classifier lacks, or no label."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

from layershift.assessment.labels import some_of
from layershift.assessment.new_labels import CANNOT_TELL, NONE_OF_THESE, Label
from layershift.corpora import item_cells, items
from layershift.corpora.labels import NO_CLASS_FITS, has_several, is_unsure, label_key, labels_in
from layershift.errors import InputError, suggest
from layershift.registry.tasks import TaskName
from layershift.verdicts.classifier import SetAside

_FEW = 5  # mistakes, beyond which each is listed only where it first occurs
_DISAGREEMENT = "(people disagree)"
_BETWEEN_CLASSES = re.compile(r"[#,;/|+&(\n]| or | and ")


class Answers:
    """The name of one of the `classes` always means that class. `given` are all the answers."""

    def __init__(self, classes: Iterable[str], given: Iterable[Label]) -> None:
        self._known, names = set(map(label_key, set(classes))), {label.name for label in given}
        self._keys = self._known | set(map(label_key, [*names, NONE_OF_THESE, CANNOT_TELL]))

    def why_unusable(self, label: Label) -> SetAside | None:
        if label_key(label.name) in self._known:
            return None
        if is_unsure(label.name):
            return SetAside.UNSURE
        parts = map(label_key, _BETWEEN_CLASSES.split(label.name))
        is_several = has_several(label.name, self._keys) or not self._known.isdisjoint(parts)
        return SetAside.SEVERAL if is_several else None

    def settled(self, earlier: Label, later: Label) -> Label | None:
        """The one that says more, or None if they contradict each other.

        Any class settles a doubt, and a new class refines "none of these".
        """
        for vague, other in ((earlier, later), (later, earlier)):
            if self.why_unusable(vague):
                return other
        keys = [_merged_key(label, self._known) for label in (earlier, later)]
        if keys[0] == keys[1]:
            return later
        if NONE_OF_THESE in keys and self._known.isdisjoint(keys):
            return later if keys[0] == NONE_OF_THESE else earlier
        return None

    def merged(self, earlier: Label, later: Label) -> Label:
        """Of one sheet. A disagreement becomes a list of the labels, which no later row settles."""
        names = [name for label in (earlier, later) for name in labels_in(label.name)]
        found = self.settled(earlier, later) if len(names) == 2 else None
        return found or earlier._replace(name=str(list(dict.fromkeys(names))))

    def read(self, label: Label, text: str) -> Label:
        """The label in a form that can be compared with others for that text."""
        return label


class ItemAnswers(Answers):
    """For a task with items. `renamed` is the option `labels` of the answers' file."""

    def __init__(
        self, task: TaskName, classes: Iterable[str], renamed: Mapping[str, str | None] = {}
    ) -> None:
        super().__init__(classes, ())
        self._task, self._renamed = task, renamed
        self._spellings = self._known | set(map(label_key, renamed))

    def why_unusable(self, label: Label) -> SetAside | None:
        if label.name == _DISAGREEMENT:
            return SetAside.SEVERAL
        # Every word has a tag, so "none" is no answer there.
        is_none = self._task == "word_tags" and item_cells.says_nothing(label.name)
        is_class = label_key(label.name) in self._known
        return SetAside.UNSURE if (is_unsure(label.name) or is_none) and not is_class else None

    def merged(self, earlier: Label, later: Label) -> Label:
        is_open = _DISAGREEMENT not in (earlier.name, later.name)
        found = self.settled(earlier, later) if is_open else None
        return found or earlier._replace(name=_DISAGREEMENT)

    def read(self, label: Label, text: str) -> Label:
        if self.why_unusable(label):
            return label
        try:
            return label._replace(name=items.written(self.items_of(label, text)))
        except item_cells.DisagreementError:
            return label._replace(name=_DISAGREEMENT)

    def items_of(self, label: Label, text: str) -> frozenset[items.Item]:
        found = item_cells.items_at(label.place, label.name, text, self._task, self._spellings)
        return items.renamed(found, self._renamed)


def answers_for(
    task: TaskName,
    classes: Iterable[str],
    given: Iterable[Label],
    renamed: Mapping[str, str | None] = {},
) -> Answers:
    return (
        Answers(classes, given) if task == "single_label" else ItemAnswers(task, classes, renamed)
    )


def further_classes(
    labels: Sequence[Label], classes: Sequence[str], declared: Sequence[str] = ()
) -> dict[str, str]:
    """For each answer that is none of the classifier's classes, the class that it names.

    A class that is not `declared` takes its commonest spelling.
    """
    own, spelt = set(map(label_key, classes)), {label_key(name): name for name in declared}
    known = own | set(spelt)
    further = [label for label in labels if label_key(label.name) not in own]
    keys = {label.name: _merged_key(label, known) for label in further}
    unknown = [x for x in further if keys[x.name] not in known and keys[x.name] != NONE_OF_THESE]
    _refuse_mistakes(unknown, len(labels), [*classes, *declared, NONE_OF_THESE])
    for name, _ in Counter(label.name for label in further).most_common():
        spelt.setdefault(keys[name], name.removesuffix(".0") if keys[name].isdigit() else name)
    return {name: spelt[key] for name, key in keys.items()}


def _merged_key(label: Label, known: set[str]) -> str:
    """All the ways to say that no class fits have one key."""
    key = label_key(label.name)
    return NONE_OF_THESE if key not in known and NO_CLASS_FITS.fullmatch(key) else key


def _refuse_mistakes(unknown: Sequence[Label], total: int, choices: Sequence[str]) -> None:
    """An unknown label is a mistake if it is spelt nearly as a class is.

    If most labels are unknown, so is a number or an abbreviation, and if all are, so is any.
    """
    known = list(map(label_key, choices))

    def is_mistake(key: str) -> bool:
        is_short_form = key.isdigit() or any(name.startswith(key) for name in known)
        is_other_scheme = 2 * len(unknown) > total and is_short_form
        is_typo = get_close_matches(key, known, cutoff=0.75)
        return bool(is_typo or is_other_scheme or len(unknown) == total)

    mistaken = set(filter(is_mistake, {label_key(label.name) for label in unknown}))
    if mistakes := [label for label in unknown if label_key(label.name) in mistaken]:
        first: dict[str, Label] = {}
        for label in mistakes:
            first.setdefault(label.name, label)
        (name, place), *rest = mistakes if len(mistakes) <= _FEW else first.values()
        others = [f"{other!r} at {at}" for other, at in rest]
        raise InputError(
            f"{place}: the label {name!r} is none of the classifier's classes. "
            f"{suggest(name, choices)} If it is a new class, declare it with --new-class or "
            "`new_classes`." + (f" Also check {some_of(others)}." if others else "")
        )
