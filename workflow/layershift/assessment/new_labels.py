"""Which new texts to label, and the labels that come back."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from layershift.corpora.labels import label_key
from layershift.errors import InputError, suggest
from layershift.hashing import digest
from layershift.tables import Table

TO_LABEL = Table("to_label", id=str, domain=str, row=int, label=str, text=str)


class Label(NamedTuple):
    """`place` says where the user wrote it."""

    name: str
    place: str


Texts = Mapping[str, Sequence[str]]  # by domain
Labels = Mapping[str, Sequence[Label | None]]  # likewise, with one entry for each text


def text_ids(texts: Sequence[str]) -> list[str]:
    """An id for each text, which stays the same when the export grows or Excel saves the sheet."""
    seen, ids = Counter[str](), []
    for text in texts:
        seen[text] += 1
        ids.append(f"t{digest([text, seen[text]])}")  # without a letter, it might read as a number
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
    texts: Texts, labels: Labels, entries: Iterable[tuple[str, str, Label]]
) -> Labels:
    """Each entry has a domain, an id and a label."""
    rows = {d: {key: row for row, key in enumerate(text_ids(t))} for d, t in texts.items()}
    joined = {domain: list(earlier) for domain, earlier in labels.items()}
    for domain, key, label in entries:
        if domain not in rows:
            raise InputError(
                f"{label.place}: there is no new domain {domain!r}. {suggest(domain, rows)}"
            )
        if (row := rows[domain].get(key)) is None:
            raise InputError(
                f"{label.place}: no text of {domain} has the id {key!r}. The id or the text has "
                "changed since the texts to label were listed. Restore it, or remove this row."
            )
        if (earlier := joined[domain][row]) and label_key(earlier.name) != label_key(label.name):
            raise InputError(
                f"{label.place}: this text has the label {label.name!r} here, and "
                f"{earlier.name!r} at {earlier.place}. Keep one of them."
            )
        joined[domain][row] = label
    return joined
