"""What the features say of each text's true class, beside the classifier."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from layershift.assessment.ensemble import EnsembleOutput
from layershift.assessment.mixture import Logits, Mixture
from layershift.assessment.neighbours import agreement, nearest_texts, of_neighbours
from layershift.assessment.out_of_scope import Remoteness, Scope
from layershift.assessment.predictions import Features
from layershift.config import FEWEST_PER_CLASS
from layershift.errors import InputError

_TEXTS_PER_PARAMETER = 30  # of the Gaussian mixture, at which it counts half
_NEIGHBOURS_WEIGHT, _AGREEMENT_STEP = 1 / 3, 0.05
_NEGLIGIBLE = 0.01


class Constants(NamedTuple):
    """benchmarks/assessment/constants.py chooses these, leaving out one family at a time."""

    reach: float = 0.2  # the distance at which the old class shares count as much as the new texts
    agreement: float = 0.4  # of neighbours on their class, at which the mixture counts half
    discount: float = 1.5  # the chance that a remote text is wrong, per unit of compactness
    margin: float = 0.5  # of probability, by which another class must lead to replace a prediction


class Observation(NamedTuple):
    """What is seen of some texts before any constant is applied.

    `classifier` holds the classifier's probabilities of all classes, and `logits` the ensemble's of
    the classes that it judges.
    """

    classifier: np.ndarray
    logits: Logits
    neighbours: np.ndarray
    out_of_scope: np.ndarray


class Posterior(NamedTuple):
    """`in_scope` holds each text's class probabilities, given that it fits a class at all.

    `discount` is each text's chance of being wrong for being remote. `probabilities` gives that
    chance to no class, or to the other classes where remote texts cannot be told to fit none.
    """

    in_scope: np.ndarray
    probabilities: np.ndarray
    discount: np.ndarray
    out_of_scope: np.ndarray
    remoteness: Remoteness | None = None


class SecondOpinion:
    """An ensemble of probes that is adapted to each new domain, and discounted for remote texts.

    It judges only the classes that have enough labelled texts, and leaves the others to the
    classifier. `classifier` and `held_out` are of the labelled texts.
    """

    def __init__(
        self,
        features: Features,
        labels: np.ndarray,
        groups: np.ndarray | None,
        classifier: np.ndarray,
        held_out: EnsembleOutput,
    ) -> None:
        self._known, counts = np.unique(labels, return_counts=True)
        self._judged = self._known[counts >= min(FEWEST_PER_CLASS, counts.max())]
        self.scope = Scope(features[-1][:], labels, groups)
        self._labelled = self._observed(features, classifier, held_out, self.scope.scores)
        rows = np.isin(labels, self._judged)
        within = np.searchsorted(self._judged, labels[rows])
        self._mixture = Mixture(self._labelled.logits.of(rows), within)

    def observe(
        self, features: Features, classifier: np.ndarray, output: EnsembleOutput
    ) -> Observation:
        return self._observed(features, classifier, output, self.scope.read(features[-1]))

    def posteriors(self, new: Observation, constants: Constants) -> tuple[np.ndarray, Posterior]:
        """The probabilities that the same method gives the labelled texts, and the new texts'."""
        of_labelled, in_scope = self._adapted(new, constants)
        # A text of a class that the labelled texts hardly show is remote without being wrong.
        scores = new.out_of_scope * np.where(self._is_judged(new), 1, 1 - in_scope.max(axis=1))
        remoteness = self.scope.remoteness(scores, in_scope.mean(axis=0))
        discount = min(1, constants.discount * remoteness.compactness) * remoteness.chances
        probabilities = in_scope * (1 - discount[:, None])
        if not remoteness.is_telling:
            others = np.tile(of_labelled.mean(axis=0) + 1e-12, (len(scores), 1))
            others[np.arange(len(scores)), new.classifier.argmax(axis=1)] = 0
            probabilities += others * (discount / others.sum(axis=1))[:, None]
        return of_labelled, Posterior(in_scope, probabilities, discount, scores, remoteness)

    def _adapted(self, new: Observation, constants: Constants) -> tuple[np.ndarray, np.ndarray]:
        """The class probabilities of the labelled and of the new texts."""
        sides, count = (self._labelled, new), self._is_judged(new).sum()
        if not count:
            return self._labelled.classifier, new.classifier
        logits = [side.logits.of(self._is_judged(side)) for side in sides]
        before, after = (self._mixture.by_shares(each, constants.reach) for each in logits)
        weight = count / (count + _TEXTS_PER_PARAMETER * len(self._judged) ** 2)
        if weight > _NEGLIGIBLE:
            clustered_before, clustered = map(self._mixture.by_clusters, logits)
            kappa = agreement(self._filled(new, clustered), new.neighbours)
            weight *= expit((kappa - constants.agreement) / _AGREEMENT_STEP)
            before += weight * (clustered_before - before)
            after += weight * (clustered - after)
        return self._filled(self._labelled, before), self._filled(new, after)

    def _observed(
        self,
        features: Features,
        classifier: np.ndarray,
        output: EnsembleOutput,
        out_of_scope: np.ndarray,
    ) -> Observation:
        logits = output.logits[:, np.isin(self._known, self._judged)]
        # A fine-tuned model's last layers cluster by the prediction, be it right or wrong.
        neighbours = nearest_texts(features[len(features) // 2])
        smoothed = logits + _NEIGHBOURS_WEIGHT * (of_neighbours(logits, neighbours) - logits)
        both = Logits(logits, smoothed, output.distance)
        return Observation(classifier, both, neighbours, out_of_scope)

    def _is_judged(self, observed: Observation) -> np.ndarray:
        return np.isin(observed.classifier.argmax(axis=1), self._judged)

    def _filled(self, observed: Observation, probabilities: np.ndarray) -> np.ndarray:
        """From the judged texts and classes to all, by the classifier's probabilities."""
        whole, cells = observed.classifier.copy(), np.ix_(self._is_judged(observed), self._judged)
        whole[cells] = probabilities * whole[cells].sum(axis=1, keepdims=True)
        return whole


def averaged_probes(
    ensemble_output: EnsembleOutput, classifier: np.ndarray, classes: np.ndarray
) -> dict[str, np.ndarray]:
    """The opinions `layers` and `aligned`, from probes that know only these `classes`.

    A text that the classifier puts into another class keeps the classifier's probabilities.
    """
    rows = np.isin(classifier.argmax(axis=1), classes)
    if rows.sum() < 2:
        raise InputError(
            "The model puts nearly all of these texts into classes that no labelled text has. "
            "Give labelled texts of each of its classes."
        )
    opinions = {"layers": ensemble_output.averaged, "aligned": ensemble_output.aligned}
    for name, probabilities in opinions.items():
        opinions[name] = np.where(rows[:, None], 0, classifier)
        opinions[name][np.ix_(rows, classes)] = probabilities[rows]
    return opinions
