"""Estimates of a classifier's scores on texts without labels.

Each estimator guesses the probabilities of every text's true class. The task's metrics then follow
from the expected counts. registry/estimators.py lists them.
"""

from pkgutil import resolve_name

import numpy as np

from layershift.assessment.calibration import match_priors
from layershift.assessment.predictions import Predictions
from layershift.registry.estimators import ESTIMATORS

Scores = dict[str, float]  # by metric

_TRANSPORT_SHARPNESS = 500  # within 0.001 of exact transport, in linear time
_VANISHED = 0.1  # of its old share, below which a class counts as absent


def estimate(labelled: Predictions, new: Predictions) -> dict[str, Scores]:
    """The result of each estimator whose needs the predictions meet."""
    return {
        name: resolve_name(estimator.function)(labelled, new)
        for name, estimator in ESTIMATORS.items()
        if new.offers.issuperset(estimator.needs)
    }


def default(labelled: Predictions, new: Predictions) -> Scores:
    """The second opinion. A macro average leaves out the classes that it takes to be absent."""
    old_side, new_side = (side.opinions["default"] for side in (labelled, new))
    of_all = _anchored(labelled, new, old_side, new_side)
    if not any(metric.is_macro for metric in new.task.metrics.values()):
        return of_all
    of_present = _anchored(
        labelled,
        new,
        old_side * _is_present(labelled, old_side),
        new_side * _is_present(new, old_side),
    )
    return {n: (of_present if m.is_macro else of_all)[n] for n, m in new.task.metrics.items()}


def no_change(labelled: Predictions, new: Predictions) -> Scores:
    assert labelled.truth is not None
    return _expected(labelled, labelled.truth)


def doc(labelled: Predictions, new: Predictions) -> Scores:
    """Difference of confidences (Guillory et al. 2021)."""
    return _anchored(labelled, new, labelled.probabilities, new.probabilities)


def atc(labelled: Predictions, new: Predictions) -> Scores:
    """Average thresholded confidence (Garg et al. 2022)."""
    return _thresholded(labelled, new, labelled.confidence, new.confidence)


def cot(labelled: Predictions, new: Predictions) -> Scores:
    """Confidence optimal transport (Lu et al. 2023)."""
    return _expected(new, _with_chance_of_being_right(new, _transported_confidence(new)))


def cott(labelled: Predictions, new: Predictions) -> Scores:
    """Confidence optimal transport with a threshold (Lu et al. 2023)."""
    return _thresholded(labelled, new, *map(_transported_confidence, (labelled, new)))


def layers(labelled: Predictions, new: Predictions) -> Scores:
    return _anchored(labelled, new, labelled.opinions["layers"], new.opinions["layers"])


def aligned(labelled: Predictions, new: Predictions) -> Scores:
    return _anchored(labelled, new, labelled.opinions["aligned"], new.opinions["aligned"])


def transport(predictions: Predictions, shares: np.ndarray) -> np.ndarray:
    """The opinion of `cot` and `cott`: the cheapest assignment of classes in these shares."""
    return match_priors(_TRANSPORT_SHARPNESS * predictions.probabilities, shares)


def _transported_confidence(predictions: Predictions) -> np.ndarray:
    """One minus each text's cost of transport."""
    return (predictions.opinions["transport"] * predictions.probabilities).sum(axis=1)


def _expected(predictions: Predictions, truth: np.ndarray) -> Scores:
    return predictions.task.score(truth, predictions.predicted)


def _anchored(
    labelled: Predictions, new: Predictions, old_side: np.ndarray, new_side: np.ndarray
) -> Scores:
    """The scores on the labelled texts, plus the change that an opinion of both sides expects."""
    before, after = _expected(labelled, old_side), _expected(new, new_side)
    return {
        metric: min(1, max(0, value + after[metric] - before[metric]))
        for metric, value in no_change(labelled, new).items()
    }


def _thresholded(
    labelled: Predictions, new: Predictions, old_side: np.ndarray, new_side: np.ndarray
) -> Scores:
    """A prediction is right above the threshold that gives the labelled texts their accuracy."""
    threshold = np.quantile(old_side, 1 - no_change(labelled, new)["accuracy"])
    return _expected(new, _with_chance_of_being_right(new, (new_side >= threshold).astype(float)))


def _with_chance_of_being_right(predictions: Predictions, chance: np.ndarray) -> np.ndarray:
    """Gives each prediction this chance. The classifier's other classes share the rest."""
    probabilities = predictions.probabilities
    chosen = predictions.task.marks(predictions.predicted, probabilities.shape[1])
    others = (probabilities + 1e-12) * ~chosen
    others /= others.sum(axis=1, keepdims=True)
    return chance[:, None] * chosen + (1 - chance[:, None]) * others


def _is_present(predictions: Predictions, of_labelled: np.ndarray) -> np.ndarray:
    """For each class, whether some text probably has it and more than a trace of it is left."""
    opinion = predictions.opinions["in_scope"]
    is_likely = np.prod(1 - opinion, axis=0) < 0.5
    return is_likely & (opinion.mean(axis=0) > _VANISHED * of_labelled.mean(axis=0))
