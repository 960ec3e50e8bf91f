"""From a model's outputs and a user's labels to an assessment's tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from layershift.assessment import tables
from layershift.assessment.assessor import Assessor, Outputs
from layershift.assessment.inference import measure
from layershift.assessment.labels import UNLABELLED, classes_of, numbers

Labels = Mapping[str, Sequence[str | None]]  # by domain, with one entry for each of its texts


class Labelled(NamedTuple):
    """Texts of one group are held out together."""

    outputs: Outputs
    labels: Sequence[str]
    groups: Sequence[object]


class New(NamedTuple):
    """`columns` go into the predictions. `truncated` is the share of texts that the model cut."""

    outputs: Outputs
    columns: Mapping[str, Sequence[str]]
    truncated: float


class Assessed:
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
        labels = numbers(labelled.labels, self.classes, name)
        groups = pd.factorize(pd.Series(labelled.groups))[0]
        self._assessor = Assessor(labelled.outputs, labels, groups)
        self._new = dict(new)  # only now, so that wrong labels cost no pass over the new texts
        self._verdicts = {d: self._assessor.assess(n.outputs) for d, n in self._new.items()}

    def tables(self, labels: Labels, use_labels: bool = True) -> dict[str, pd.DataFrame]:
        """Without `use_labels`, the labels only measure, and the correction does not see them."""
        parts: dict[str, list[pd.DataFrame]] = {table.name: [] for table in tables.TABLES}
        for domain, verdict in self._verdicts.items():
            given = labels.get(domain) or [None] * len(verdict.logits)
            known = numbers(given, self.classes, f"The domain {domain}")
            corrected = verdict.corrected(known if use_labels else None)
            for table, rows in (
                (tables.ESTIMATES, self._estimates(domain, known)),
                (tables.PREDICTIONS, self._predictions(domain, known, corrected)),
                (tables.CLASS_SHARES, self._shares(domain)),
                (tables.ASSESSED, [self._summary(domain, known, corrected)]),
            ):
                parts[table.name].append(
                    table.frame(rows).assign(assessment=self.name, domain=domain)
                )
        return {name: pd.concat(frames, ignore_index=True) for name, frames in parts.items()}

    def _estimates(self, domain: str, labels: np.ndarray) -> Iterator[dict[str, Any]]:
        verdict = self._verdicts[domain]
        for estimator, by_metric in verdict.estimates.items():
            for metric, value in by_metric.items():
                row = {"estimator": estimator, "metric": metric, "value": value}
                if estimator == "default":
                    row["low"], row["high"] = verdict.uncertainty[metric].around(value, metric)
                yield row
        if (labels != UNLABELLED).any():
            guesses = verdict.probabilities
            for estimator, found in (
                ("measured", measure(verdict.beliefs.predicted, labels, guesses)),
                ("measured_corrected", measure(verdict.corrected(), labels, guesses)),
            ):
                for metric, interval in found.items():
                    yield {"estimator": estimator, "metric": metric, **interval._asdict()}

    def _predictions(self, domain: str, labels: np.ndarray, corrected: np.ndarray) -> pd.DataFrame:
        verdict, names = self._verdicts[domain], np.array([*self.classes, ""], dtype=object)
        return pd.DataFrame(
            {
                "row": range(len(labels)),
                "predicted": names[verdict.beliefs.predicted],
                "confidence": verdict.beliefs.confidence,
                "error_probability": verdict.error_probability,
                "corrected": names[corrected],
                "label": names[labels],
                **self._new[domain].columns,
            }
        )

    def _shares(self, domain: str) -> pd.DataFrame:
        def shares(labels: np.ndarray) -> np.ndarray:
            return np.bincount(labels, minlength=len(self.classes)) / len(labels)

        beliefs = self._verdicts[domain].beliefs
        return pd.DataFrame(
            {
                "label": self.classes,
                "labelled": shares(self._assessor.labels),
                "labelled_predicted": shares(self._assessor.beliefs.predicted),
                "predicted": shares(beliefs.predicted),
                "estimated": beliefs.default.mean(axis=0),
            }
        )

    def _summary(self, domain: str, labels: np.ndarray, corrected: np.ndarray) -> dict[str, Any]:
        beliefs, layer = self._verdicts[domain].beliefs, self._assessor.probe_layer
        return {
            "classifier": "head" if layer is None else f"probe on layer {layer}",
            "labelled_texts": len(self._assessor.labels),
            "labelled_confidence": self._assessor.beliefs.confidence.mean(),
            "texts": len(labels),
            "confidence": beliefs.confidence.mean(),
            "labels": (labels != UNLABELLED).sum(),
            "changed": (corrected != beliefs.predicted).sum(),
            "truncated": self._new[domain].truncated,
        }
