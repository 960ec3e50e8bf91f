"""The class shares of unlabelled texts.

A change of shares moves the mean of the scores, but so does a change of domain. A change of shares
also skews them, with the long tail towards the rarer class, and an offset does not. So the estimate
is those shares under which the labelled texts' scores best match both the mean and the skewness.
The further the domain has moved, the less either counts against the labelled texts' shares.
"""

import numpy as np
from scipy.optimize import least_squares
from scipy.special import softmax

from layershift.assessment.ensemble import Ensemble, EnsembleOutput

# Standard deviations, chosen on the design half of benchmarks/assessment.
_OFFSET, _SKEW = 2, 0.4  # of what a domain adds to the scores' mean and skewness, per distance
_LOG_SHARE = 0.7  # the prior, around the labelled texts' shares


def estimate_shares(ensemble: Ensemble, new: EnsembleOutput) -> np.ndarray:
    labelled, scores = _scores(ensemble.held_out), _scores(new)
    centre, unit = labelled.mean(axis=0), labelled.std(axis=0) + 1e-12
    labelled, scores = (labelled - centre) / unit, (scores - centre) / unit
    classes = len(ensemble.shares)
    of_classes = np.stack([_powers(labelled[ensemble.labels == k]) for k in range(classes)])
    observed = _mean_and_skewness(_powers(scores))

    sampling = 1 / len(labelled) + 1 / len(scores)
    noise = np.hypot(new.distance * np.c_[[_OFFSET, _SKEW]], np.sqrt(sampling * np.c_[[1, 6]]))

    def shares(change: np.ndarray) -> np.ndarray:
        return softmax(np.log(ensemble.shares) + change)

    def residuals(change: np.ndarray) -> np.ndarray:
        expected = _mean_and_skewness(np.tensordot(shares(change), of_classes, 1))
        return np.r_[((observed - expected) / noise).ravel(), change / _LOG_SHARE]

    return shares(least_squares(residuals, np.zeros(classes)).x)


def _scores(output: EnsembleOutput) -> np.ndarray:
    """The layers count alike. A fine-tuned head saturates, and so turns an offset into skew."""
    logits = output.by_layer.mean(axis=0)
    return logits - logits.mean(axis=1, keepdims=True)


def _powers(scores: np.ndarray) -> np.ndarray:
    """The first three raw moments of each class's score."""
    return np.stack([(scores**power).mean(axis=0) for power in (1, 2, 3)])


def _mean_and_skewness(powers: np.ndarray) -> np.ndarray:
    first, second, third = powers
    variance = second - first**2 + 1e-6
    return np.stack([first, (third - 3 * first * second + 2 * first**3) / variance**1.5])
