"""From a model's outputs and a user's labels to an assessment's tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from layershift.assessment import tables
from layershift.assessment.assessor import Assessor, Outputs
from layershift.assessment.inference import measure
from layershift.assessment.labels import UNLABELLED, class_numbers, classes_of, further_classes
from layershift.assessment.new_labels import Labels


class Labelled(NamedTuple):
    """Texts of one group are held out together."""

    outputs: Outputs
    labels: Sequence[str]
    groups: np.ndarray


class New(NamedTuple):
    """`columns` go into the predictions. `truncated` is the share of texts that the model cut."""

    outputs: Outputs
    columns: Mapping[str, Sequence[str]]
    truncated: float


class Results:
    """Holds all that follows without labels of the new texts. `head` names the head's classes."""

    def __init__(
        self,
        name: str,
        labelled: Labelled,
        new: Iterable[tuple[str, New]],
        head: Sequence[str] = (),
    ) -> None:
        self.name = name
        self.classes = classes_of(labelled.labels, head, labelled.outputs.logits)
        labels = class_numbers(labelled.labels, self.classes)
        self._assessor = Assessor(labelled.outputs, labels, labelled.groups)
        self._new = dict(new)  # only now, so that wrong labels cost no pass over the new texts
        self._domains = {d: self._assessor.assess(n.outputs) for d, n in self._new.items()}

    def tables(self, labels: Labels, use_labels: bool = True) -> dict[str, pd.DataFrame]:
        """Without `use_labels`, the labels only measure, and the correction does not see them."""
        parts: dict[str, list[pd.DataFrame]] = {table.name: [] for table in tables.TABLES}
        for domain, result in self._domains.items():
            entries = labels.get(domain) or [None] * len(result.posterior)
            classes = [*self.classes, *further_classes(list(filter(None, entries)), self.classes)]
            known = class_numbers((entry and entry.name for entry in entries), classes)
            corrected = result.corrected(known if use_labels else None)
            for table, rows in (
                (tables.ESTIMATES, self._estimates(domain, known)),
                (tables.PREDICTIONS, self._predictions(domain, classes, known, corrected)),
                (tables.CLASS_SHARES, self._shares(domain, classes, known)),
                (tables.ASSESSED, [self._summary(domain, known, corrected)]),
            ):
                parts[table.name].append(
                    table.frame(rows).assign(assessment=self.name, domain=domain)
                )
        return {name: pd.concat(frames, ignore_index=True) for name, frames in parts.items()}

    def _estimates(self, domain: str, labels: np.ndarray) -> Iterator[dict[str, Any]]:
        result = self._domains[domain]
        for estimator, by_metric in result.estimates.items():
            for metric, value in by_metric.items():
                row = {"estimator": estimator, "metric": metric, "value": value}
                if estimator == "default":
                    row["low"], row["high"] = result.uncertainty[metric].around(value, metric)
                elif estimator == "no_change":
                    _, row["low"], row["high"] = self._assessor.scores[metric]
                yield row
        if (labels != UNLABELLED).any():
            further = max(0, labels.max() + 1 - len(self.classes))
            guesses = np.pad(result.posterior, [(0, 0), (0, further)])
            for estimator, found in (
                ("measured", measure(result.probabilities.predicted, labels, guesses)),
                ("measured_corrected", measure(result.corrected(), labels, guesses)),
            ):
                for metric, interval in found.items():
                    yield {"estimator": estimator, "metric": metric, **interval._asdict()}

    def _predictions(
        self, domain: str, classes: list[str], labels: np.ndarray, corrected: np.ndarray
    ) -> pd.DataFrame:
        result, names = self._domains[domain], np.array([*classes, ""], dtype=object)
        return pd.DataFrame(
            {
                "row": range(len(labels)),
                "predicted": names[result.probabilities.predicted],
                "confidence": result.probabilities.confidence,
                "error_probability": result.error_probability,
                "corrected": names[corrected],
                "label": names[labels],
                **self._new[domain].columns,
            }
        )

    def _shares(self, domain: str, classes: list[str], known: np.ndarray) -> pd.DataFrame:
        def shares(labels: np.ndarray) -> np.ndarray:
            return np.bincount(labels, minlength=len(classes)) / (len(labels) or np.nan)

        probabilities = self._domains[domain].probabilities
        return pd.DataFrame(
            {
                "label": classes,
                "labelled": shares(self._assessor.labels),
                "labelled_predicted": shares(self._assessor.probabilities.predicted),
                "predicted": shares(probabilities.predicted),
                "estimated": np.pad(
                    probabilities.default.mean(axis=0), (0, len(classes) - len(self.classes))
                ),
                "measured": shares(known[known != UNLABELLED]),
            }
        )

    def _summary(self, domain: str, labels: np.ndarray, corrected: np.ndarray) -> dict[str, Any]:
        probabilities, layer = self._domains[domain].probabilities, self._assessor.probe_layer
        return {
            "classifier": "head" if layer is None else f"probe on layer {layer}",
            "labelled_texts": len(self._assessor.labels),
            "labelled_confidence": self._assessor.probabilities.confidence.mean(),
            "texts": len(labels),
            "confidence": probabilities.confidence.mean(),
            "labels": (labels != UNLABELLED).sum(),
            "changed": (corrected != probabilities.predicted).sum(),
            "truncated": self._new[domain].truncated,
        }
