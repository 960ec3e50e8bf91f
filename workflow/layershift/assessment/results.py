"""From a classifier's predictions and a user's labels to an assessment's tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from layershift.assessment import losses, repeats, tables
from layershift.assessment.assessor import Assessor
from layershift.assessment.inference import measure
from layershift.assessment.label_sample import LabelSample, label_sample
from layershift.assessment.labels import (
    UNLABELLED,
    class_numbers,
    classes_of,
    further_classes,
)
from layershift.assessment.new_labels import Labels, labelling_order, text_ids
from layershift.assessment.predictions import Predictions
from layershift.assessment.ranges import errors_file
from layershift.assessment.shares import risen_class
from layershift.disk import read_json
from layershift.verdicts.classifier import Labelling, verdict_of


class Labelled(NamedTuple):
    """`places` say where the user has each text."""

    predictions: Predictions
    labels: Sequence[str]
    texts: Sequence[str]
    places: Sequence[str]


class New(NamedTuple):
    """`columns` go into the predictions. `truncated` is the share of texts that the model cut."""

    predictions: Predictions
    texts: Sequence[str]
    columns: Mapping[str, Sequence[str]]
    truncated: float


class AssessedDomains:
    """Holds all that follows without labels of the new texts. `head` names the head's classes.

    `rows` are those of each domain that are assessed: all but the labelled rows over again.
    Without `show_terms`, no table names a word of the texts as the cause of a loss.
    """

    def __init__(
        self,
        name: str,
        labelled: Labelled,
        new: Iterable[tuple[str, New]],
        head: Sequence[str] = (),
        show_terms: bool = True,
    ) -> None:
        self.name, self.labelled, self._show_terms = name, labelled, show_terms
        self.classes = classes_of(labelled.labels, head, labelled.predictions.scores)
        labels = class_numbers(labelled.labels, self.classes)
        self._assessor = Assessor(labelled.predictions, labels)
        self._conflicts = list(repeats.conflicts(labelled.texts, labels))
        self._quantiles = read_json(errors_file())
        self.new = dict(new)  # only now, so that wrong labels cost no pass over the new texts
        self.rows: dict[str, np.ndarray] = {}
        self._repeated, self._found = {}, {}
        for domain, (predictions, texts, *_) in self.new.items():
            rows, self._repeated[domain] = repeats.assessed_rows(labelled.texts, texts)
            predictions = predictions.take(rows) if len(rows) < len(texts) else predictions
            self.rows[domain] = rows
            self._found[domain] = self._assessor.assess(predictions)

    def tables(
        self, labels: Labels, use_labels: bool = True, seed: int = 0
    ) -> dict[str, pd.DataFrame]:
        """Without `use_labels`, the labels only measure, and the correction does not see them.

        `seed` is that of the texts that were offered for labelling.
        """
        parts: dict[str, list[pd.DataFrame]] = {table.name: [] for table in tables.TABLES}
        for domain, found in self._found.items():
            entries = [labels[domain][n] if domain in labels else None for n in self.rows[domain]]
            classes = [*self.classes, *further_classes(list(filter(None, entries)), self.classes)]
            known = class_numbers((entry and entry.name for entry in entries), classes)
            sample = self._sample(domain, known != UNLABELLED, seed)
            measuring = np.where(sample.measures, known, UNLABELLED)
            # Labels of only a part of the texts would teach the correction that part's shares.
            corrected = found.corrected(
                measuring if use_labels and sample.is_representative else None
            )
            if use_labels:
                corrected = np.where(known == UNLABELLED, corrected, known)
            shares = self._shares(domain, classes, measuring)
            estimates = tables.ESTIMATES.frame(self._estimates(domain, measuring, sample))
            is_worse = verdict_of(estimates, sample.is_enough).loss.is_worse
            judged = measuring if sample.is_enough else None
            for table, rows in (
                (tables.ESTIMATES, estimates),
                (tables.LOSSES, self._causes(domain, judged) if is_worse else []),
                (tables.PREDICTIONS, self._predictions(domain, classes, known, corrected)),
                (tables.CLASS_SHARES, shares),
                (tables.ASSESSED, [self._summary(domain, known, corrected, sample, shares)]),
            ):
                parts[table.name].append(
                    table.frame(rows).assign(assessment=self.name, domain=domain)
                )
        return {
            name: pd.concat([f for f in frames if len(f)] or frames[:1], ignore_index=True)
            for name, frames in parts.items()
        }

    def _causes(self, domain: str, labels: np.ndarray | None) -> pd.DataFrame:
        texts = self.labelled.texts, [self.new[domain].texts[row] for row in self.rows[domain]]
        return losses.causes(self._found[domain], texts, self.classes, labels, self._show_terms)

    def _sample(self, domain: str, is_labelled: np.ndarray, seed: int) -> LabelSample:
        if not is_labelled.any():
            return LabelSample(is_labelled, Labelling.NONE)
        rows = self.rows[domain]
        order = labelling_order(text_ids(self.new[domain].texts), rows, seed)
        return label_sample(is_labelled, np.searchsorted(rows, order), self._found[domain])

    def _estimates(
        self, domain: str, labels: np.ndarray, sample: LabelSample
    ) -> Iterator[dict[str, Any]]:
        found = self._found[domain]
        for estimator, by_metric in found.estimates.items():
            for metric, value in by_metric.items():
                row = {"estimator": estimator, "metric": metric, "value": value}
                if estimator == "default":
                    quantiles = self._quantiles[metric]
                    row["low"], row["high"] = found.uncertainty(metric).around(value, quantiles)
                elif estimator == "no_change":
                    _, row["low"], row["high"] = found.scores[metric]
                yield row
        if (labels == UNLABELLED).all():
            return
        further = max(0, labels.max() + 1 - len(self.classes))
        guesses = np.pad(found.posterior.probabilities, [(0, 0), (0, further)])
        # Labels of only a part of the texts leave the score on the others wholly open.
        cover, weight = sample.cover, None if sample.is_representative else 0
        judged = {"measured": found.new.predicted, "measured_corrected": found.corrected()}
        for estimator, predicted in judged.items():
            for metric, (value, low, high) in measure(predicted, labels, guesses, weight).items():
                ends = {"low": cover * low, "high": cover * high + (1 - cover)}
                yield {"estimator": estimator, "metric": metric, "value": value, **ends}

    def _predictions(
        self, domain: str, classes: list[str], labels: np.ndarray, corrected: np.ndarray
    ) -> pd.DataFrame:
        found, rows = self._found[domain], self.rows[domain]
        names = np.array([*classes, ""], dtype=object)
        return pd.DataFrame(
            {
                "row": rows,
                "predicted": names[found.new.predicted],
                "confidence": found.new.confidence,
                "error_probability": found.error_probability,
                "out_of_scope": found.posterior.out_of_scope,
                "corrected": names[corrected],
                "label": names[labels],
                **{
                    key: pd.array(cells, dtype="str")[rows]
                    for key, cells in self.new[domain].columns.items()
                },
            }
        )

    def _shares(self, domain: str, classes: list[str], known: np.ndarray) -> pd.DataFrame:
        def shares(labels: np.ndarray) -> np.ndarray:
            return np.bincount(labels, minlength=len(classes)) / (len(labels) or np.nan)

        found = self._found[domain]
        pairs = zip(found.shares, found.share_uncertainties(), strict=True)
        ends = [each.around(share, self._quantiles["share"]) for share, each in pairs]
        # A class that only the new labels have gets no range.
        ranges = pd.DataFrame(ends, columns=["estimated_low", "estimated_high"])
        return pd.DataFrame(
            {
                "label": classes,
                "labelled": shares(self._assessor.labels),
                "labelled_predicted": shares(found.labelled.predicted),
                "predicted": shares(found.new.predicted),
                "estimated": np.pad(found.shares, (0, len(classes) - len(ends))),
                "measured": shares(known[known != UNLABELLED]),
            }
        ).join(ranges)

    def _summary(
        self,
        domain: str,
        labels: np.ndarray,
        corrected: np.ndarray,
        sample: LabelSample,
        shares: pd.DataFrame,
    ) -> dict[str, Any]:
        found, layer = self._found[domain], self._assessor.probe_layer
        remoteness, count = found.posterior.remoteness, sample.measures.sum()
        sizes = found.independent_labelled, len(labels), count if sample.is_enough else 0
        return {
            "classifier": "head" if layer is None else f"probe on layer {layer}",
            "labelled_texts": len(self._assessor.labels),
            "labelled_confidence": found.labelled.confidence.mean(),
            "texts": len(labels),
            "confidence": found.new.confidence.mean(),
            "labels": (labels != UNLABELLED).sum(),
            "changed": (corrected != found.new.predicted).sum(),
            "truncated": self.new[domain].truncated,
            "remote": remoteness.clear_share if remoteness else np.nan,
            "out_of_scope": remoteness.share_of_no_class if remoteness else np.nan,
            "risen_class": risen_class(shares.set_index("label"), *sizes),
            "basis": "measured" if sample.is_enough else "estimated",
            "measuring_labels": count,
            "labels_cover": float(sample.cover),
            "reference_rows": self._repeated[domain],
            "left_out": len(self.new[domain].texts) - len(labels),
            "conflicts": len(self._conflicts),
            "first_conflict": self._first_conflict(),
            "label_sample": str(sample.kind),
        }

    def _first_conflict(self) -> str:
        labels, places = self.labelled.labels, self.labelled.places
        rows = next(iter(self._conflicts), ())
        return " and ".join(f"“{labels[row]}” at {places[row]}" for row in rows)
