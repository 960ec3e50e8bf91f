"""What the findings say of an assessment. They need its tables alone."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from layershift.config import UNNAMED
from layershift.report.evidence import rows_with
from layershift.report.wording import ESTIMATORS, Finding, first_few

_DISAGREEMENT = 0.1  # between the highest and the lowest estimate of accuracy
_MOVED = 0.15  # the share of the texts that would have to change class
_TOO_GOOD, _FEWEST_TO_SAY_SO = 0.99, 100
_ENOUGH_LABELS = 20

Tables = Mapping[str, pd.DataFrame]


def assessment_findings(tables: Tables, name: str, how_to_label: str) -> Iterator[Finding]:
    summary = rows_with(tables["assessed"], assessment=name)
    yield from _warnings(tables, name, summary.iloc[0])
    yield from _unlabelled_classes(tables, name)
    anchor = f"assessment-{name}"
    for row in summary.itertuples():
        scores = rows_with(tables["estimates"], assessment=name, domain=row.domain).set_index(
            ["estimator", "metric"]
        )
        shares = rows_with(tables["class_shares"], assessment=name, domain=row.domain).set_index(
            "label"
        )
        answer = " ".join(_measured(scores, row) if _has_labels(row) else _estimated(scores, row))
        yield Finding(f"Does {_called(name)} still work on {row.domain}?", answer, anchor)
        answer = " ".join([*_shift(shares, row), *_correction(scores, row)])
        yield Finding(f"How do its predictions change on {row.domain}?", answer, anchor)
    if not all(map(_has_labels, summary.itertuples())):
        yield Finding(
            f"What can the estimates for {_called(name)} not see?",
            "A change in what the labels mean cannot be seen without labels, and it can make the "
            f"estimates far too high. {how_to_label}",
            anchor,
        )


def estimators_disagree(accuracies: Mapping[str, float]) -> bool:
    values = [value for name, value in accuracies.items() if name != "no_change"]
    return max(values) - min(values) > _DISAGREEMENT


def shares_have_moved(before: Any, after: Any, labelled: int, new: int) -> bool:
    """By much, and by more than two samples of one population differ."""
    noise = ((before * (1 - before) * (1 / labelled + 1 / new)) ** 0.5).sum() / 2
    return bool(abs(after - before).sum() / 2 > max(_MOVED, 2 * noise))


def _warnings(tables: Tables, name: str, row: pd.Series) -> Iterator[Finding]:
    scores = rows_with(tables["estimates"], assessment=name, domain=row["domain"]).set_index(
        ["estimator", "metric"]
    )
    accuracy = scores.at[("no_change", "accuracy"), "value"]
    shares = rows_with(tables["class_shares"], assessment=name, domain=row["domain"])
    by_chance = shares["labelled"] @ shares["labelled_predicted"]
    margin = 2 * (by_chance * (1 - by_chance) / row["labelled_texts"]) ** 0.5
    is_head, anchor = row["classifier"] == "head", f"assessment-{name}"
    if accuracy < by_chance + margin:
        yield Finding(
            f"Warning: {_called(name)} is not clearly better than chance on the labelled texts.",
            f"Its accuracy there is {accuracy:.0%}, and chance would give {by_chance:.0%}. The "
            "estimates then say little. Check that the labels mean what the model's classes mean."
            if is_head
            else f"The probe's accuracy there is {accuracy:.0%}, and chance would give "
            f"{by_chance:.0%}. The estimates then say little. Check the labels, or give more.",
            anchor,
            is_warning=True,
        )
    elif is_head and accuracy >= _TOO_GOOD and row["labelled_texts"] >= _FEWEST_TO_SAY_SO:
        yield Finding(
            f"Warning: {_called(name)} is almost never wrong on the labelled texts.",
            f"Its accuracy there is {accuracy:.1%}. If the model was trained on these texts, the "
            "estimates are too high. Give labelled texts that it has not seen.",
            anchor,
            is_warning=True,
        )


def _unlabelled_classes(tables: Tables, name: str) -> Iterator[Finding]:
    shares = rows_with(tables["class_shares"], assessment=name).query("labelled == 0")
    sentences = []
    if predicted := shares.query("predicted > 0")["label"].unique().tolist():
        sentences += [
            f"The model predicts {_some(predicted)}, of which there is no labelled text. Those "
            "predictions are neither checked nor corrected."
        ]
    if found := shares.query("measured > 0 and estimated == 0")["label"].unique().tolist():
        sentences += [
            f"Your new labels include {_some(found)}, which counts as an error each time."
        ]
    if sentences:
        title = f"Warning: the labelled texts of {_called(name)} lack a class."
        yield Finding(title, " ".join(sentences), f"assessment-{name}", is_warning=True)


def _has_labels(row: Any) -> bool:
    """Enough of them to go by."""
    return bool(row.labels >= min(_ENOUGH_LABELS, row.texts))


def _measured(scores: pd.DataFrame, row: Any) -> Iterator[str]:
    measured, default = scores.loc["measured"], scores.loc[("default", "accuracy")]
    is_lower = (measured["high"] < scores.loc["no_change", "low"]).any()
    yield "It does worse." if is_lower else "The labels show no clear loss."
    source = "all of its texts" if row.labels == row.texts else f"{row.labels:,} of its texts"
    yield f"By the labels of {source}, the accuracy is {_both(measured, '95% interval')}."
    yield _before(scores, row)
    accuracy = measured.loc["accuracy"]
    if default["low"] > accuracy["high"] or default["high"] < accuracy["low"]:
        yield f"That contradicts the estimate without labels, which is {default['value']:.0%}."


def _estimated(scores: pd.DataFrame, row: Any) -> Iterator[str]:
    is_lower = (scores.loc["default", "high"] < scores.loc["no_change", "value"]).any()
    yield (
        "It probably does worse." if is_lower else "The estimate leaves open whether it does worse."
    )
    yield f"The accuracy is about {_both(scores.loc['default'], '90% range')}."
    yield _before(scores, row)
    values = scores.xs("accuracy", level="metric")["value"].filter(regex="^(?!no_change|measured)")
    if estimators_disagree(values.to_dict()):
        low, high = (
            f"{values[n]:.0%} ({ESTIMATORS[n]})" for n in (values.idxmin(), values.idxmax())
        )
        yield f"The estimators disagree: their accuracies run from {low} to {high}."
    if row.labels:
        accuracy = _with_range(scores.loc[("measured", "accuracy")], "95% interval")
        yield f"By the labels of only {row.labels} of its texts, the accuracy is {accuracy}."


def _both(scores: pd.DataFrame, kind: str) -> str:
    accuracy, f1 = (
        _with_range(scores.loc["accuracy"], kind),
        _with_range(scores.loc["macro_f1"], ""),
    )
    return f"{accuracy} and the macro F1 {f1}"


def _before(scores: pd.DataFrame, row: Any) -> str:
    accuracy, f1 = scores.loc["no_change", "value"][["accuracy", "macro_f1"]]
    text = f"On the labelled texts they are {accuracy:.0%} and {f1:.0%}."
    if row.classifier != "head":
        text += f" The model has no classification head, so a {row.classifier} stands in."
    return text


def _shift(shares: pd.DataFrame, row: Any) -> Iterator[str]:
    label = (shares["predicted"] - shares["labelled_predicted"]).idxmax()
    yield (
        f"It predicts {label!r} for {shares.at[label, 'predicted']:.0%} of these texts and for "
        f"{shares.at[label, 'labelled_predicted']:.0%} of the labelled ones. Its mean confidence "
        f"is {row.confidence:.0%} here and {row.labelled_confidence:.0%} there."
    )
    has_labels, before = _has_labels(row), shares["labelled"]
    after, count = (
        (shares["measured"], row.labels) if has_labels else (shares["estimated"], row.texts)
    )
    if shares_have_moved(before, after, row.labelled_texts, count):
        label = (after - before).idxmax()
        yield (
            f"The true class shares {'have' if has_labels else 'seem to have'} moved, {label!r} "
            f"from {before[label]:.0%} to about {after[label]:.0%}. COT and the aligned layers "
            "assume that they have not."
        )
    if not has_labels and (shares["predicted"] - after).abs().sum() / 2 > _MOVED:
        yield (
            "The estimate puts much of the predicted shares down to errors. If those shares are "
            "the true ones, it is too low, and the correction does harm."
        )


def _correction(scores: pd.DataFrame, row: Any) -> Iterator[str]:
    if row.labels < row.texts:
        yield f"The correction changes {row.changed:,} of its {row.texts:,} predictions."
    if _has_labels(row):
        f1 = scores.xs("macro_f1", level="metric")["value"]
        yield (
            f"Corrected without the new labels, the macro F1 goes from {f1['measured']:.0%} to "
            f"{f1['measured_corrected']:.0%}."
        )
    elif row.changed:
        yield "Only labels can show whether that helps here."


def _some(labels: list[str]) -> str:
    return first_few(list(map(repr, labels)), 3)


def _called(name: str) -> str:
    return "the classifier" if name == UNNAMED else name


def _with_range(score: pd.Series, kind: str) -> str:
    ends = f"{kind} {score['low']:.0%} to {score['high']:.0%}".strip()
    return f"{score['value']:.0%} ({ends})"
