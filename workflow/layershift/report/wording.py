"""Names and phrases that the findings, charts and tables share."""

import itertools
import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from layershift.hashing import digest
from layershift.registry import estimators, measures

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
    "chrf": "chrF",
    "f1": "F1",
    "labelled": "texts labelled",
    "pseudo_perplexity": "pseudo-perplexity",
    "pac_bayes_flatness": "PAC-Bayes flatness",
}
BASELINES = {
    "majority": "most frequent label",
    "word_majority": "most frequent label per word",
    "tfidf": "TF-IDF",
    "layer_mix": "learned mix of layers",
}
ESTIMATORS = {name: estimator.title for name, estimator in estimators.ESTIMATORS.items()} | {
    "measured": "measured",
    "measured_corrected": "measured, corrected labels",
    "measured_learnt": "measured, corrected with your labels",
}
SCORERS = {
    "perplexity": "n-gram perplexity",
    "moore_lewis": "Moore-Lewis",
    "classifier": "TF-IDF classifier",
    "embedding": "embedding cosine",
    "embedding_classifier": "embedding classifier",
    "random": "random",
}
TERMS_COLUMN = "Marking terms"
IF_RANDOM = "All this assumes that the texts that have a label are a random sample."
RANGES = "An estimate has a 90% range, and a measured score a 95% interval."


class Feature(NamedTuple):
    title: str
    format: Callable[[float], str]


def share(value: float) -> str:
    """
    >>> share(0.004), share(0.25), share(0.998)
    ('0.4%', '25%', '99.8%')
    """
    return f"{value:.0%}" if 0.095 <= value < 0.99 or value in (0, 1) else f"{value:.1%}"


SURFACE_FEATURES = {
    "length": Feature("words per text", "{:.1f}".format),
    "capitals": Feature("capital letters per word", "{:.2f}".format),
    "opening_capital": Feature("texts that open with a capital", share),
    "punctuation": Feature("punctuation marks per word", "{:.2f}".format),
    "closing_punctuation": Feature("texts with closing punctuation", share),
    "spaced_punctuation": Feature("texts with a space before punctuation", share),
    "digits": Feature("texts with digits", share),
    "links": Feature("texts with a link", share),
    "mentions": Feature("texts with a mention or hashtag", share),
    "markup": Feature("texts with HTML", share),
    "line_breaks": Feature("texts with a line break", share),
    "subword_tokens": Feature("subword tokens per word", "{:.2f}".format),
}


class Finding(NamedTuple):
    """`anchor` names its place on the page. `detail` holds what the short answer leaves out."""

    question: str
    answer: str
    anchor: str
    is_warning: bool = False
    detail: str = ""

    @property
    def target(self) -> str:
        """The id by which a link leads to the finding itself, and not to the top of its place."""
        return f"finding-{digest([self.question, self.anchor])}"

    def noting(self, note: str) -> "Finding":
        """With a sentence that must be read with the answer, and so is never left to the detail."""
        return self._replace(answer=f"{self.answer} {note}".rstrip())


def brief(
    question: str, sentences: Iterable[str], anchor: str, more: Iterable[str] = ()
) -> Finding:
    """The first two sentences are the answer. The others, and `more`, are its detail."""
    said = list(sentences)
    return Finding(question, " ".join(said[:2]), anchor, detail=" ".join([*said[2:], *more]))


def as_text(findings: Iterable[Finding]) -> str:
    wrapper = textwrap.TextWrapper(
        100,
        initial_indent="  ",
        subsequent_indent="  ",
        break_on_hyphens=False,
        break_long_words=False,
    )
    return "".join(f"{f.question}\n{wrapper.fill(f.answer)}\n" for f in findings)


def in_columns(table: Any) -> str:
    """A DataFrame of strings, with each column aligned on the left."""
    lines = [list(table.columns), *table.to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    padded = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    return "".join(f"{line}\n" for line in padded)


def decimals(value: float) -> str:
    """
    >>> [decimals(value) for value in (0.1284, 0.0263, 0.000361, 1e-9)]
    ['0.128', '0.026', '0.00036', '0']
    """
    return f"{value:.{max(3, 1 - math.floor(math.log10(value)))}f}" if value >= 1e-6 else "0"


def metric_title(metric: str) -> str:
    """
    >>> metric_title("macro_f1"), metric_title("f1:spam"), metric_title("spectral_complexity")
    ('macro F1', 'F1: spam', 'spectral complexity')
    """
    name, colon, label = metric.partition(":")
    return METRICS.get(name, name.replace("_", " ")) + (f": {label}" if colon else "")


def is_percentage(metric: str) -> bool:
    """Scores that count right predictions are percentages throughout the report."""
    return metric.partition(":")[0].endswith(("accuracy", "f1", "precision", "recall"))


def readable(terms: str) -> str:
    """
    >>> readable("httpurl, thank you")
    '[link], thank you'
    """
    return terms.replace("httpurl", "[link]")


def with_range(score: Iterable[float], kind: str) -> str:
    """
    >>> with_range((0.5, 0.4, 0.61), "90% range")
    '50% (90% range 40% to 61%)'
    """
    value, low, high = score
    return f"{value:.0%} ({kind} {low:.0%} to {high:.0%})"


def with_ends(value: float, low: float, high: float) -> str:
    """For a table."""
    return f"{value:.1%}" if math.isnan(low) else f"{value:.1%} ({low:.1%} to {high:.1%})"


def p_value(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.{3 if value < 0.1 else 2}f}"


def quoted(name: str) -> str:
    """The user's names are often ordinary words, such as new, which would garble a sentence."""
    return f"“{name}”"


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
    """
    >>> layers_named([4]), layers_named([1, 2, 3, 7])
    ('layer 4', 'layers 1–3 and 7')
    """
    numbers = list(layers)
    return f"{'layers' if numbers[1:] else 'layer'} {listing(layer_ranges(numbers).split(', '))}"
