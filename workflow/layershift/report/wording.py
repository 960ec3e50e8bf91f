"""Names and phrases that the findings, charts and tables share."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from layershift.registry import measures

_LONGEST_TEXT = 400  # characters

# Each measure's title, and what it says.
MEASURES = {
    **{name: (entry.title, entry.meaning) for name, entry in measures.MEASURES.items()},
    "nmi": ("NMI", "Does k-means find the two domains? 0 is not at all, 1 is exactly."),
}
METRICS = {
    "micro_f1": "micro F1",
    "macro_f1": "macro F1",
    "positive_f1": "F1 of coreferent pairs",
    "bleu": "BLEU",
    "auroc": "AUROC",
    "selectivity": "selectivity",
    "compression": "compression of the online code",
    "mix_weight": "weight in the learned mix",
}
ESTIMATORS = {
    "default": "default",
    "no_change": "no change",
    "doc": "DoC",
    "atc": "ATC",
    "cot": "COT",
    "layers": "layers",
    "aligned": "aligned layers",
    "measured": "measured",
    "measured_corrected": "measured, corrected labels",
}


class Finding(NamedTuple):
    """`anchor` names the evidence on the page."""

    question: str
    answer: str
    anchor: str
    is_warning: bool = False


def listing(items: Iterable[str]) -> str:
    """
    >>> listing(["a", "b", "c"])
    'a, b and c'
    """
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def first_few(items: Sequence[str], most: int) -> str:
    """
    >>> first_few(["a", "b", "c", "d"], 2)
    'a, b and 2 more'
    """
    more = [f"{len(items) - most} more"] if len(items) > most else []
    return listing([*items[:most], *more])


def layer_ranges(layers: Iterable[int]) -> str:
    """
    >>> layer_ranges([1, 2, 3, 7])
    '1–3, 7'
    """
    numbered = enumerate(sorted(map(int, layers)))
    runs = [[n for _, n in run] for _, run in itertools.groupby(numbered, lambda p: p[1] - p[0])]
    return ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def layers_named(layers: Iterable[int]) -> str:
    numbers = list(layers)
    return f"{'layers' if numbers[1:] else 'layer'} {layer_ranges(numbers)}"


def shortened(text: str, length: int = _LONGEST_TEXT) -> str:
    return f"{text[:length]}…" if len(text) > length else text
