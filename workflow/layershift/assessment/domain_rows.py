"""One new domain's rows of an assessment's tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from layershift.assessment.items.with_labels import ItemsWithLabels
from layershift.assessment.new_labels import Label
from layershift.assessment.review import acceptance, curve
from layershift.assessment.shares import risen_class
from layershift.assessment.with_labels import WithLabels
from layershift.verdicts.classifier import SetAside

Row = dict[str, Any]
AnyWithLabels = WithLabels | ItemsWithLabels


def estimates(domain: AnyWithLabels, quantiles: Mapping[str, Sequence[float]]) -> Iterator[Row]:
    found, sample = domain.found, domain.sample
    for estimator, by_metric in found.estimates.items():
        for metric, value in by_metric.items():
            row = {"estimator": estimator, "metric": metric, "value": value}
            if estimator == "default":
                row["low"], row["high"] = found.uncertainty(metric).around(value, quantiles[metric])
            elif estimator == "no_change":
                _, row["low"], row["high"] = found.scores[metric]
            yield row
    if not sample.measures.any():
        return
    # Labels of only a part of the texts leave the score on the others wholly open.
    cover, weight = sample.cover, None if sample.is_representative else 0
    for estimator, scores in domain.measured(weight).items():
        for metric, (value, low, high) in scores.items():
            ends = {"low": cover * low, "high": cover * high + (1 - cover)}
            yield {"estimator": estimator, "metric": metric, "value": value, **ends}


def predictions(domain: WithLabels) -> pd.DataFrame:
    found, names = domain.found, np.array([*domain.classes, ""], dtype=object)
    return pd.DataFrame(
        {
            "predicted": names[found.new.predicted],
            "confidence": found.new.confidence,
            "error_probability": domain.error_probability,
            "out_of_scope": found.posterior.out_of_scope,
            "corrected": names[domain.corrected],
            "label": names[domain.labels],
        }
    )


def review(domain: AnyWithLabels, target: float) -> tuple[Row, list[Row], np.ndarray]:
    """The threshold, the curve, and the accepted texts. A known error is never among those."""
    error = domain.error_probability
    found = acceptance(error, domain.is_wrong, target)
    accepted = (error <= found.threshold) & ~domain.is_known_error
    row = found._asdict() | {"outcome": str(found.outcome), "target": target}
    return (
        row | {"share": accepted.mean()},
        list(curve(error, domain.is_wrong, found.threshold)),
        accepted,
    )


def shares(domain: WithLabels, quantiles: Sequence[float]) -> pd.DataFrame:
    def of(labels: np.ndarray) -> np.ndarray:
        return np.bincount(labels, minlength=len(domain.classes)) / (len(labels) or np.nan)

    found = domain.found
    assert found.labelled.truth is not None
    pairs = zip(found.shares, found.share_uncertainties(), strict=True)
    ends = [each.around(share, quantiles) for share, each in pairs]
    # A class that only the new labels have gets no range.
    ranges = pd.DataFrame(ends, columns=["estimated_low", "estimated_high"])
    return pd.DataFrame(
        {
            "label": domain.classes,
            "labelled": of(found.labelled.truth.argmax(axis=1)),
            "labelled_predicted": of(found.labelled.predicted),
            "predicted": of(found.new.predicted),
            "estimated": np.pad(found.shares, (0, len(domain.classes) - len(ends))),
            "measured": of(domain.labels[domain.sample.measures]),
            "is_further": np.arange(len(domain.classes)) >= len(ends),
        }
    ).join(ranges)


def set_aside(label: Label, reason: SetAside) -> Row:
    return {"reason": str(reason), "label": label.name, "source": label.place}


def summary(domain: AnyWithLabels, more: int) -> Row:
    """Of `assessed`. `more` is the number of labels whose effect is forecast."""
    sample, is_labelled = domain.sample, domain.is_labelled
    more = min(more, (~is_labelled).sum() - len(domain.set_aside))
    return {
        "labelled_texts": domain.found.sizes[0],
        "texts": len(is_labelled),
        "labels": is_labelled.sum(),
        "basis": "measured" if sample.is_enough else "estimated",
        "measuring_labels": sample.measures.sum(),
        "labels_cover": float(sample.cover),
        "label_sample": str(sample.kind),
        "next_labels": more,
        "next_width": domain.next_width(more),
    }


def of_one_label(domain: WithLabels, class_shares: pd.DataFrame) -> Row:
    """The other columns of `assessed`, where each text has one class."""
    found, sample, remoteness = domain.found, domain.sample, domain.found.posterior.remoteness
    count = sample.measures.sum() if sample.is_enough else 0
    sizes = found.independent_labelled, len(domain.labels), count
    return {
        "labelled_confidence": found.labelled.confidence.mean(),
        "confidence": found.new.confidence.mean(),
        "changed": (domain.corrected != found.new.predicted).sum(),
        "remote": remoteness.clear_share if remoteness else np.nan,
        "out_of_scope": remoteness.share_of_no_class if remoteness else np.nan,
        "risen_class": risen_class(class_shares.set_index("label"), *sizes),
    }
