"""Which new texts to label, and the labels that come back."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from layershift.hashing import digest
from layershift.tables import Table

TO_LABEL = Table("to_label", id=str, domain=str, row=int, label=str, text=str)
NONE_OF_THESE, CANNOT_TELL = "none of these", "cannot tell"
TEXT_ID = re.compile("t[0-9a-f]{16}")


class Label(NamedTuple):
    """`place` says where the user wrote it."""

    name: str
    place: str


class Entry(NamedTuple):
    """A row that was filled in. `domain` and `text` are as the `sheet` has them, or empty."""

    domain: str
    id: str
    label: Label
    text: str = ""
    sheet: str = ""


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
