"""From what the user answered for the new texts to each domain's class numbers."""

from collections.abc import Mapping, Sequence

import numpy as np

from layershift.assessment.answers import Answers, further_classes
from layershift.assessment.conclusions import Conclusions
from layershift.assessment.estimated import Signs
from layershift.assessment.label_sample import LabelSample, label_sample
from layershift.assessment.labels import UNLABELLED, class_numbers
from layershift.assessment.new_labels import Label, Labels, labelling_order, text_ids
from layershift.assessment.with_labels import WithLabels
from layershift.verdicts.classifier import Labelling

_MOST_UNUSABLE = 1 / 3  # of the answers, beyond which they count as texts that were skipped


class GivenLabels:
    """The labels of each domain's assessed `rows`, read as one, so that all spell a class alike.

    `further` has the class of each answer that is none of the classifier's `classes`.
    """

    def __init__(
        self,
        labels: Labels,
        rows: Mapping[str, np.ndarray],
        classes: Sequence[str],
        declared: Sequence[str],
    ) -> None:
        self._rows, self._classes = rows, classes
        self._labels = {
            name: [labels[name][row] if name in labels else None for row in own]
            for name, own in rows.items()
        }
        given = [label for own in self._labels.values() for label in own if label]
        answers, distinct = Answers([*classes, *declared], given), {x.name: x for x in given}
        self._why_unusable = {name: answers.why_unusable(x) for name, x in distinct.items()}
        usable = [label for label in given if not self._why_unusable[label.name]]
        self.further = further_classes(usable, classes, declared)

    def of_domain(
        self, name: str, texts: Sequence[str], found: Conclusions, seed: int, use_labels: bool
    ) -> WithLabels:
        """`texts` are all of the domain's, and `seed` is that of its sheets."""
        given, further, rows = self._labels[name], self.further, self._rows[name]
        set_aside = [
            (label, why) for label in given if label and (why := self._why_unusable[label.name])
        ]
        usable = [x.name if x and not self._why_unusable[x.name] else None for x in given]
        classes = [*self._classes, *sorted({further[n] for n in usable if n and n in further})]
        labels = class_numbers((n and further.get(n, n) for n in usable), classes)
        sample = sample_of(given, labels != UNLABELLED, texts, rows, seed, found.signs)
        return WithLabels(found, classes, labels, sample, use_labels, set_aside)


def sample_of(
    given: Sequence[Label | None],
    is_usable: np.ndarray,
    texts: Sequence[str],
    rows: np.ndarray,
    seed: int,
    signs: Signs,
) -> LabelSample:
    """Which of the labels that were `given` for these `rows` of the `texts` measure them."""
    is_answered = np.array([label is not None for label in given])
    if (is_answered & ~is_usable).sum() > _MOST_UNUSABLE * is_answered.sum():
        is_answered = is_usable
    sample = LabelSample(is_answered, Labelling.NONE)
    if is_answered.any():
        order = np.searchsorted(rows, labelling_order(text_ids(texts), rows, seed))
        sample = label_sample(is_answered, order, signs)
    return sample._replace(measures=sample.measures & is_usable)
