"""What a few labels of the new texts teach: better class probabilities, for new classes too.

Two kernel ridge regressions read the vectors, one fitted on the old and the new labels and one on
the new labels alone. A small logistic regression then weighs them against the second opinion.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy.linalg
from scipy.special import softmax

from layershift.assessment.calibration import Mix, fit_mix
from layershift.assessment.conclusions import Conclusions
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.neighbours import Projection, evenly_spaced
from layershift.assessment.predictions import Predictions
from layershift.assessment.with_labels import WithLabels

_MOST_OLD, _MOST_NEW = 5000, 2000  # labels, since the cost grows with their cube
_DEPTHS = (1 / 3, 2 / 3, 1)
_NOISE = 0.25
_FOLDS, _FOLDS_OF_MANY, _MANY = 10, 5, 500
# Of the second opinion, the two regressions and the out-of-scope score. The pooled regression's
# weight is per log of the number of classes.
_PRIOR_WEIGHTS, _STRENGTHS = np.array([0.45, 2.4, 1.2, 1.5]), np.array([10, 0.25, 0.5, 0.5])
_BIAS_STRENGTH = 2


class _Fit(NamedTuple):
    """The coefficients of the two regressions, [new labels, classes], and their mix."""

    pooled: np.ndarray
    alone: np.ndarray
    mix: Mix


class _Sample(NamedTuple):
    """The new texts that have a label.

    `kernel` is among them, and `covariance` is the pooled kernel given the old texts. `members` are
    the scores of `_members` before any new label is seen.
    """

    labels: np.ndarray
    kernel: np.ndarray
    covariance: np.ndarray
    members: np.ndarray

    def fit(self, rows: np.ndarray) -> _Fit:
        members, coefficients = self.members[:, rows], []
        targets = np.eye(members.shape[2])[self.labels[rows]]
        for member, kernel in ((1, self.covariance), (2, self.kernel)):
            inverse = _inverse(kernel[np.ix_(rows, rows)])
            coefficients.append(inverse @ (targets - members[member]))
            members[member] = targets - coefficients[-1] / np.diag(inverse)[:, None]  # left out
        prior = _PRIOR_WEIGHTS * [1, np.log(members.shape[2]), 1, 1]
        mix = fit_mix(members, self.labels[rows], prior, True, _STRENGTHS, _BIAS_STRENGTH)
        return _Fit(coefficients[0], coefficients[1], mix)

    def held_out(self, is_held_out: np.ndarray) -> np.ndarray:
        """The logits of these texts, from a fit to the others."""
        fit, members = self.fit(np.flatnonzero(~is_held_out)), self.members[:, is_held_out]
        cells = np.ix_(is_held_out, ~is_held_out)
        members[1] += self.covariance[cells] @ fit.pooled
        members[2] += self.kernel[cells] @ fit.alone
        return fit.mix.logits(members)


class LabelModel:
    """The regression on the old labelled texts, from which each new domain starts."""

    def __init__(self, labelled: Predictions) -> None:
        assert labelled.truth is not None
        last, rows = len(labelled.features) - 1, evenly_spaced(len(labelled.truth), _MOST_OLD)
        layers = sorted({round(depth * last) for depth in _DEPTHS})
        self._project = Projection(labelled.features, layers)
        self._old = self._project(labelled.features, rows)
        self._inverse = _inverse(_kernel(self._old, self._old))
        self._coefficients = self._inverse @ labelled.truth[rows].astype(np.float32)

    def taught(self, domain: WithLabels) -> WithLabels:
        """The domain with what its random sample of labels teaches."""
        learnt = self.probabilities(domain.found, domain.measuring, len(domain.classes))
        return replace(domain, learnt=learnt)

    def probabilities(self, found: Conclusions, labels: np.ndarray, classes: int) -> np.ndarray:
        """[texts, classes], where the classes that the classifier lacks come last.

        They are cross-fitted: a text that has one of the `labels` gets its probabilities from a fit
        that did not see that label.
        """
        rows = np.flatnonzero(labels != UNLABELLED)
        rows = rows[evenly_spaced(len(rows), _MOST_NEW)]
        points = self._project(found.new.features, rows)
        to_old, kernel = _kernel(points, self._old), _kernel(points, points)
        explained = to_old @ self._inverse
        # Among new texts the kernel counts twice: half of what they teach holds only for them.
        covariance = 2 * kernel - explained @ to_old.T
        members = self._members(found, rows, to_old, classes)
        sample = _Sample(labels[rows], kernel.astype(float), covariance.astype(float), members)

        fit, logits = sample.fit(np.arange(len(rows))), np.empty((len(labels), classes))
        of_old = (explained.T @ fit.pooled).astype(np.float32)
        for block, own in self._project.in_blocks(found.new.features):
            to_old, to_new = _kernel(own, self._old), _kernel(own, points)
            members = self._members(found, block, to_old, classes)
            members[1] += 2 * to_new @ fit.pooled - to_old @ of_old
            members[2] += to_new @ fit.alone
            logits[block] = fit.mix.logits(members)

        count = _FOLDS if len(rows) < _MANY else _FOLDS_OF_MANY
        folds = np.arange(len(rows)) % count
        for fold in np.unique(folds):
            logits[rows[folds == fold]] = sample.held_out(folds == fold)
        return softmax(logits, axis=1)

    def _members(
        self, found: Conclusions, rows: np.ndarray | slice, to_old: np.ndarray, classes: int
    ) -> np.ndarray:
        """[members, texts, classes], in the order of `_PRIOR_WEIGHTS`."""
        opinion, known = found.posterior.in_scope[rows], len(found.shares)
        members = np.zeros((len(_PRIOR_WEIGHTS), len(opinion), classes))
        members[0, :, :known] = np.log(opinion + 0.1 / known)
        # A further class starts somewhat below the class that a typical text probably has.
        typical = found.posterior.in_scope[evenly_spaced(len(found.new.predicted), _MOST_NEW)]
        members[0, :, known:] = (typical * np.log(typical + 0.1 / known)).sum(axis=1).mean() - 1
        members[1, :, :known] = to_old @ self._coefficients
        scores = found.posterior.out_of_scope
        members[3, :, known:] = (scores[rows] - scores.mean())[:, None]
        return members


def _kernel(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.exp(points @ others.T - 1)


def _inverse(kernel: np.ndarray) -> np.ndarray:
    noise = _NOISE * np.eye(len(kernel), dtype=kernel.dtype)
    return scipy.linalg.inv(kernel + noise, assume_a="pos", check_finite=False)
