"""Whether an accuracy fails a threshold, and by what evidence, from a row of findings.json."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from layershift.verdicts.classifier import Labelling, Score


class Basis(Enum):
    LABELS = auto()
    ASSUMED_RANDOM = auto()
    KNOWN_ERRORS = auto()  # too many to pass, however the labelled texts were chosen
    NO_LABELS = auto()  # this one and the next two go by the estimate
    TOO_FEW_LABELS = auto()
    NOT_RANDOM = auto()


class AccuracyVerdict(NamedTuple):
    """`is_open` if the accuracy's range has the threshold in it."""

    accuracy: Score
    basis: Basis
    fails: bool
    is_open: bool


def accuracy_verdict(assessed: Mapping[str, Any], threshold: float) -> AccuracyVerdict:
    """For entities and several labels, the F1 stands for the accuracy."""
    score, labels = assessed[assessed.get("metric", "accuracy")], assessed["labels"]
    accuracy = Score(*map(score.get, Score._fields))
    has_one_label = assessed.get("task", "single_label") == "single_label"
    highest = 1 - labels["errors"] / assessed["texts"] if has_one_label else 1
    if highest < threshold <= accuracy.value:
        return AccuracyVerdict(Score(highest, 0, highest), Basis.KNOWN_ERRORS, True, False)
    if score["basis"] == "measured":
        is_assumed = labels["sample"] == Labelling.ASSUMED_RANDOM
        basis = Basis.ASSUMED_RANDOM if is_assumed else Basis.LABELS
    elif labels["sample"] == Labelling.NOT_RANDOM:
        basis = Basis.NOT_RANDOM
    else:
        basis = Basis.TOO_FEW_LABELS if labels["count"] else Basis.NO_LABELS
    is_open = accuracy.low < threshold <= accuracy.high and labels["sample"] != Labelling.ALL
    return AccuracyVerdict(accuracy, basis, accuracy.value < threshold, is_open)
