"""Names and phrases that the findings, charts and tables share."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

MUCH_TRUNCATION = 0.05

# Each measure's title, and what it says.
MEASURES = {
    "coral": ("CORAL", "Difference of the covariances. Raw: grows with the activations' scale."),
    "coral_relative": ("Relative CORAL", "Do the shapes differ? Scale-free, blind to a shift."),
    "cmd": ("CMD", "Difference of five moments, relative to the range of the activations."),
    "cmd_unscaled": ("Unscaled CMD", "Difference of five moments. Raw."),
    "mk_mmd": ("MK-MMD", "Distance of the distributions under 17 Gaussian kernels. Scale-free."),
    "variance_share": ("Variance share", "How much of the variation is domain? Scale-free."),
    "a_distance": ("A-distance", "Can the domains be told apart? 0 is chance, 2 is always."),
    "mmd_energy": ("Energy MMD", "Distance of the distributions under the energy kernel. Raw."),
    "mmd_laplacian": ("Laplacian MMD", "Distance under a Laplacian kernel. Scale-free."),
    "mmd_rational_quadratic": ("Rational quadratic MMD", "Distance under that kernel. Scale-free."),
    "sliced_wasserstein": ("Sliced Wasserstein", "Transport along random directions. Raw."),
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


class Finding(NamedTuple):
    """`anchor` names the evidence on the page."""

    question: str
    answer: str
    anchor: str


def listing(items: Iterable[str]) -> str:
    """
    >>> listing(["a", "b", "c"])
    'a, b and c'
    """
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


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
    return f"layer{'s' * (len(numbers) > 1)} {layer_ranges(numbers)}"
