"""Which new texts to label next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from layershift.hashing import digest
from layershift.tables import Table

TO_LABEL = Table("to_label", id=str, domain=str, row=int, label=str, text=str)


def text_ids(texts: Sequence[str]) -> list[str]:
    """Unlike a row, an id outlasts an export that grows. Unlike a text, it outlasts Excel."""
    seen, ids = Counter[str](), []
    for text in texts:
        seen[text] += 1
        ids.append(f"t{digest([text, seen[text]])}")  # without a letter, it might read as a number
    return ids


def to_label(
    domain: str, texts: Sequence[str], labels: Sequence[object], count: int, seed: int
) -> Iterator[dict[str, Any]]:
    """Texts without a label, at random and in random order: any first few are a random sample.

    The prediction is left out, since it would sway whoever labels them.
    """
    ids = text_ids(texts)
    rows = [row for row, label in enumerate(labels) if label is None]
    for row in sorted(rows, key=lambda row: digest([seed, ids[row]]))[:count]:
        yield {"id": ids[row], "domain": domain, "row": row, "text": texts[row]}
