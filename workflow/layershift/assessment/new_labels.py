"""Which new texts to label, and the labels that come back."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from layershift.corpora.labels import label_key, labels_in
from layershift.errors import InputError, suggest
from layershift.hashing import digest
from layershift.tables import Table

TO_LABEL = Table("to_label", id=str, domain=str, row=int, label=str, text=str)
NONE_OF_THESE, CANNOT_TELL = "none of these", "cannot tell"
TEXT_ID = re.compile("t[0-9a-f]{16}")

_UNSURE = re.compile(
    r"[?？.\-–—\s]+|#?n/?a|n\.a\.|unsure|not sure|unclear|idk|skip(ped)?"
    r"|(cannot|can ?not|can['’]?t)[ _](tell|say)|(do not|don['’]?t)[ _]know"
)


class Label(NamedTuple):
    """`place` says where the user wrote it."""

    name: str
    place: str

    @property
    def is_unsure(self) -> bool:
        """Whether it says that the class cannot be told, unless a class has that name."""
        return bool(_UNSURE.fullmatch(label_key(self.name)))


class Entry(NamedTuple):
    """A row that was filled in. `domain` is as the sheet has it, and may be empty."""

    domain: str
    id: str
    label: Label


Texts = Mapping[str, Sequence[str]]  # by domain
Labels = Mapping[str, Sequence[Label | None]]  # likewise, with one entry for each text


def text_id(text: str, occurrence: int = 1) -> str:
    """It stays the same when the export grows or Excel saves the sheet."""
    return f"t{digest([text, occurrence])}"  # without a letter, it might read as a number


def text_ids(texts: Sequence[str]) -> list[str]:
    seen, ids = Counter[str](), []
    for text in texts:
        seen[text] += 1
        ids.append(text_id(text, seen[text]))
    return ids


def labelling_order(ids: Sequence[str], rows: Iterable[Any], seed: int) -> list[int]:
    """These rows in a random order, in which the others keep their places when rows are added."""
    return sorted(rows, key=lambda row: digest([seed, ids[row]]))


def to_label(
    texts: Texts, rows: Mapping[str, Iterable[Any]], labels: Labels, count: int, seed: int
) -> Iterator[dict[str, Any]]:
    """Those `rows` without a label, in random order: any first few are a random sample.

    The prediction is left out, since it would sway whoever labels them.
    """
    for domain, strings in texts.items():
        ids = text_ids(strings)
        unlabelled = (row for row in rows[domain] if labels[domain][row] is None)
        for row in labelling_order(ids, unlabelled, seed)[: max(0, count)]:
            yield {"id": ids[row], "domain": domain, "row": int(row), "text": strings[row]}


def with_handed_back(
    texts: Texts, labels: Labels, entries: Iterable[Entry]
) -> tuple[Labels, list[Entry]]:
    """The labels with the entries among them, and the entries whose texts are gone."""
    rows = {d: {key: row for row, key in enumerate(text_ids(t))} for d, t in texts.items()}
    joined, gone = {domain: list(earlier) for domain, earlier in labels.items()}, []
    for entry in entries:
        if (domain := _domain_of(entry, rows)) is None:
            gone.append(entry)
        else:
            row = rows[domain][entry.id]
            joined[domain][row] = _one_of(joined[domain][row], entry.label)
    return joined, gone


def _domain_of(entry: Entry, rows: Mapping[str, Mapping[str, int]]) -> str | None:
    """A spreadsheet makes a date of a name such as 2024-03, and the id then has to tell."""
    named = [entry.domain] if entry.domain in rows else []
    named = named or [name for name in rows if name.casefold() == entry.domain.casefold()]
    found = [name for name in named or rows if entry.id in rows[name]]
    if len(found) > 1:
        which = f"there is no new domain {entry.domain!r}" if entry.domain else "it has no `domain`"
        raise InputError(
            f"{entry.label.place}: several domains have this text, and {which}. "
            f"{suggest(entry.domain, found)}"
        )
    return next(iter(found), None)


def _one_of(earlier: Label | None, label: Label) -> Label:
    """A label settles an earlier doubt, but two different ones are for the user to settle."""
    if earlier is None or earlier.is_unsure or labels_in(earlier.name)[1:]:
        return label
    if label.is_unsure or labels_in(label.name)[1:]:
        return earlier
    if label_key(earlier.name) != label_key(label.name):
        raise InputError(
            f"{label.place}: this text has the label {label.name!r} here, and "
            f"{earlier.name!r} at {earlier.place}. Keep one of them."
        )
    return label
