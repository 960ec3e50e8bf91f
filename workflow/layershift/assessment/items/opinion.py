"""The chance that each predicted item is right, and that each other one was missed.

A head is too sure of itself on new text, and cannot see what it misses. So a linear probe of a
middle layer says how many items the texts have. Two logistic regressions on the head's and the
probe's probabilities then say which predictions are right, and where the other items are.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit, logit, softmax

from layershift.assessment.calibration import fit_mix
from layershift.assessment.items.candidates import Candidates, TrueItems
from layershift.assessment.predictions import blocks
from layershift.assessment.ridge import Ridge
from layershift.assessment.tasks import WORD_TAGS

_MOST_FITTED = 50_000  # units
_SUREST = 1e-4  # the nearest that a probability may be to 0 or 1
_OF_PREDICTED, _OF_MISSED = (0.4, 0), (0.4, 0.4)  # prior weights of the head and the probe
_STRENGTH = 50  # of those priors
_FEWEST_MISSED = 0.25  # of the number that the regression alone expects

Function = Callable[[np.ndarray], np.ndarray]


class ItemOpinion:
    """`held_out` is its opinion of the `labelled` texts, whose documents are the `groups`.

    `truth` marks the true `items` among their cells.
    """

    def __init__(self, labelled: Candidates, items: TrueItems, groups: np.ndarray) -> None:
        self.truth = truth = labelled.truth(items, len(labelled.classes))
        probabilities = self._fit_probe(labelled, labelled.tags(items), groups[labelled.units])
        is_true, is_scored = truth > 0, labelled.is_scored(truth)[:, None]
        both, cells = _head_and_probe(labelled, probabilities), labelled.predicted & is_scored
        self._right = _logistic(_logits(both[cells]), is_true[cells], _OF_PREDICTED, _STRENGTH)
        signals, cells = self._of_predicted(labelled, both)[1], labelled.open & is_scored
        self._missed = _logistic(signals[cells], is_true[cells], _OF_MISSED, _STRENGTH)
        self.held_out = self._chances(labelled, probabilities, both)

    def of(self, new: Candidates) -> np.ndarray:
        """The probability of each cell."""
        probabilities = self._calibrated(self._scores(new))
        return self._chances(new, probabilities, _head_and_probe(new, probabilities))

    def _fit_probe(self, labelled: Candidates, tags: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Each unit's probabilities, by a probe that has not seen its document."""
        fitted = np.flatnonzero((groups - groups[0]) % (1 + len(groups) // _MOST_FITTED) == 0)
        vectors = labelled.vectors[fitted][:]
        self._ridge = Ridge(vectors)
        self._weights, held_out = self._ridge.fit(vectors, tags[fitted], groups[fitted])
        self._calibrated = _calibration(held_out, tags[fitted], labelled.has_several_tags)
        scores = self._scores(labelled)
        scores[fitted] = held_out
        return self._calibrated(scores)

    def _scores(self, candidates: Candidates) -> np.ndarray:
        scores = (self._ridge.standardise(x) @ self._weights for x in blocks(candidates.vectors))
        return np.concatenate(list(scores))

    def _of_predicted(
        self, candidates: Candidates, both: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The chances of the predicted cells, and what then speaks for each of the others."""
        chances, predicted = np.zeros(both.shape[:2], np.float32), candidates.predicted
        chances[predicted] = expit(self._right(_logits(both[predicted])))
        return chances, _logits(both * candidates.room(chances)[:, None, None])

    def _chances(
        self, candidates: Candidates, probabilities: np.ndarray, both: np.ndarray
    ) -> np.ndarray:
        chances, signals = self._of_predicted(candidates, both)
        if candidates.task is WORD_TAGS:  # each wrong tag hides one that is right
            others = softmax(np.where(candidates.predicted, -1e9, self._missed(signals)), axis=1)
            return chances + others * (1 - chances.sum(axis=1, keepdims=True))
        logits = self._missed(signals[candidates.open])
        missed = candidates.expected_items(probabilities) - chances.sum()
        chances[candidates.open] = _with_total(
            logits, max(missed, _FEWEST_MISSED * expit(logits).sum())
        )
        return chances


def _head_and_probe(candidates: Candidates, probabilities: np.ndarray) -> np.ndarray:
    """[rows, classes, 2]: each cell's probability by the head and by the probe."""
    return np.stack([candidates.chances, candidates.of_tags(probabilities)], axis=-1)


def _logits(probabilities: np.ndarray) -> np.ndarray:
    return logit(probabilities.clip(_SUREST, 1 - _SUREST)).astype(np.float32)


def _calibration(scores: np.ndarray, tags: np.ndarray, are_independent: bool) -> Function:
    """From a ridge regression's scores to probabilities, of one tag or of each by itself."""
    if are_independent:
        shares = tags.mean(axis=0)
        logits = _logistic((scores + shares).reshape(-1, 1), tags.ravel(), [0], 0.01)
        return lambda new: expit(logits((new + shares)[..., None]))
    has_tag = tags.any(axis=1)
    mix = fit_mix(scores[None, has_tag], tags[has_tag].argmax(axis=1))
    return lambda new: softmax(mix.logits(new[None]), axis=1)


def _logistic(x: np.ndarray, y: np.ndarray, prior: Sequence[float], strength: float) -> Function:
    """Its weights are drawn towards the `prior`, so that a few examples cannot undo it."""
    start, strengths = np.r_[prior, 0], np.r_[np.full(len(prior), strength), 1]

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        logits, away = x @ values[:-1] + values[-1], strengths * (values - start)
        errors = expit(logits) - y
        value = (np.logaddexp(0, logits) - y * logits).sum() + away @ (values - start)
        return value, np.r_[errors @ x, errors.sum()] + 2 * away

    *weights, bias = minimize(loss, start, jac=True, method="L-BFGS-B").x
    return lambda new: new @ np.array(weights, np.float32) + np.float32(bias)


def _with_total(logits: np.ndarray, total: float) -> np.ndarray:
    """The probabilities under that bias which makes their sum the `total`."""
    if not 0 < total < len(logits):
        return expit(logits)
    return expit(logits + brentq(lambda bias: expit(logits + bias).sum() - total, -100, 100))
