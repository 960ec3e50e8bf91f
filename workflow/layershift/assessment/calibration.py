"""From scores [texts, classes] to probabilities."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

_PRIOR_STRENGTH = 50  # keeps a mix near its prior until some hundreds of labels say otherwise


class Mix(NamedTuple):
    """A weight for each member's scores, and a bias for each class."""

    weights: np.ndarray
    bias: np.ndarray
    loss: float

    def logits(self, members: np.ndarray) -> np.ndarray:
        return np.tensordot(self.weights, members, 1) + self.bias


def fit_mix(
    members: np.ndarray,
    labels: np.ndarray,
    prior: np.ndarray | None = None,
    has_bias: bool = True,
    strength: np.ndarray | float = _PRIOR_STRENGTH,
    bias_strength: np.ndarray | float = 0,
) -> Mix:
    """Logistic regression on [members, texts, classes], with weights that are not negative.

    With one member this is temperature scaling. The targets are smoothed by one text's worth, so
    that a classifier with no error on these texts still has a finite temperature. The `strength`
    draws the weights towards the `prior`, and `bias_strength` the biases towards 0.
    """
    count, texts, classes = members.shape
    targets = (texts * np.eye(classes)[labels] + 1 / classes) / (texts + 1)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = np.split(values, [count])
        log_probabilities = log_softmax(Mix(weights, bias, 0).logits(members), axis=1)
        errors = np.exp(log_probabilities) - targets
        away = np.zeros(count) if prior is None else weights - prior
        slope = np.tensordot(members, errors, 2) + 2 * strength * away
        value = (strength * away) @ away + (bias_strength * bias) @ bias
        value -= (targets * log_probabilities).sum()
        return value, np.r_[slope, errors.sum(axis=0) + 2 * bias_strength * bias]

    start = np.r_[np.ones(count) if prior is None else prior, np.zeros(classes)]
    bounds = [(1e-6, None)] * count + [(None, None) if has_bias else (0, 0)] * classes
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds)
    return Mix(found.x[:count], found.x[count:], found.fun / texts)


def match_priors(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The softmax under that bias per class which makes its mean over the texts `shares`.

    This is entropic optimal transport from the texts to the classes. The larger the scores, the
    nearer it comes to exact transport.

    >>> scores = np.array([[90.0, 0], [60, 0], [30, 0], [0, 0]])
    >>> match_priors(scores, np.array([0.25, 0.75])).round()
    array([[1., 0.],
           [0., 1.],
           [0., 1.],
           [0., 1.]])
    """
    scores = scores - scores.mean(axis=0)

    def dual(bias: np.ndarray) -> tuple[float, np.ndarray]:
        moved = scores + bias
        top = moved.max(axis=1, keepdims=True)
        weights = np.exp((moved - top).clip(min=-50))  # underflow is slow
        totals = weights.sum(axis=1)
        value = top.mean() + np.log(totals).mean() - bias @ shares
        return value, (1 / totals) @ weights / len(scores) - shares

    found = minimize(dual, np.zeros(len(shares)), jac=True, method="L-BFGS-B", tol=1e-10)
    return softmax(scores + found.x, axis=1)
