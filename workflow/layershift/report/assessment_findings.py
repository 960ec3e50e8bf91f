"""What the findings say of an assessment. They need its tables alone."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from layershift.config import UNNAMED
from layershift.report.wording import ESTIMATORS, Finding

_DISAGREEMENT = 0.1  # between the highest and the lowest estimate of accuracy
_MOVED = 0.15  # the share of the texts that would have to change class
_TOO_GOOD, _FEWEST_TO_SAY_SO = 0.99, 100

Tables = Mapping[str, pd.DataFrame]


def assessment_findings(tables: Tables, name: str, how_to_label: str) -> Iterator[Finding]:
    summary = _rows(tables, "assessed", name)
    yield from _warnings(tables, name, summary.iloc[0])
    for row in summary.itertuples():
        scores = _rows(tables, "estimates", name, row.domain).set_index(["estimator", "metric"])
        shares = _rows(tables, "class_shares", name, row.domain).set_index("label")
        anchor, is_whole = f"assessment-{name}", row.labels == row.texts
        answer = [*_measured(scores, row), *([] if is_whole else _estimated(scores, row))]
        yield Finding(f"Does {_called(name)} still work on {row.domain}?", " ".join(answer), anchor)
        answer = [*_shift(shares, row), *_correction(scores, row)]
        yield Finding(f"How do its predictions change on {row.domain}?", " ".join(answer), anchor)
    if not summary["labels"].all():
        yield Finding(
            f"What can the estimates for {_called(name)} not see?",
            "A change in what the labels mean cannot be seen without labels, and it can make the "
            f"estimates far too high. {how_to_label}",
            f"assessment-{name}",
        )


def estimators_disagree(accuracies: Mapping[str, float]) -> bool:
    values = [value for name, value in accuracies.items() if name != "no_change"]
    return max(values) - min(values) > _DISAGREEMENT


def shares_have_moved(before: Any, after: Any, labelled: int, new: int) -> bool:
    """By much, and by more than two samples of one population differ."""
    noise = ((before * (1 - before) * (1 / labelled + 1 / new)) ** 0.5).sum() / 2
    return bool(abs(after - before).sum() / 2 > max(_MOVED, 2 * noise))


def _warnings(tables: Tables, name: str, row: pd.Series) -> Iterator[Finding]:
    scores = _rows(tables, "estimates", name, row["domain"]).set_index(["estimator", "metric"])
    accuracy = scores.at[("no_change", "accuracy"), "value"]
    shares = _rows(tables, "class_shares", name, row["domain"])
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


def _measured(scores: pd.DataFrame, row: Any) -> Iterator[str]:
    if not row.labels:
        return
    accuracy, f1 = (scores.loc[("measured", metric)] for metric in ("accuracy", "macro_f1"))
    source = "all of its texts" if row.labels == row.texts else f"{row.labels:,} of its texts"
    yield (
        f"By the labels of {source}, the accuracy is {_with_range(accuracy, '95% interval')} and "
        f"the macro F1 {_with_range(f1, '')}. {_before(scores, row)}"
    )
    default = scores.loc[("default", "accuracy")]
    if default["low"] > accuracy["high"] or default["high"] < accuracy["low"]:
        yield "The labels contradict the estimate that was made without them, so go by the labels."


def _estimated(scores: pd.DataFrame, row: Any) -> Iterator[str]:
    accuracy, f1 = (scores.loc[("default", metric)] for metric in ("accuracy", "macro_f1"))
    if row.labels:
        yield f"Without labels, the accuracy is estimated at {_with_range(accuracy, '90% range')}."
        return
    is_lower = accuracy["high"] < scores.at[("no_change", "accuracy"), "value"]
    yield "It probably does worse." if is_lower else "A loss is not certain."
    yield (
        f"The accuracy is estimated at {_with_range(accuracy, '90% range')} and the macro F1 at "
        f"{_with_range(f1, '')}. {_before(scores, row)}"
    )
    values = scores.xs("accuracy", level="metric")["value"].drop("no_change")
    if estimators_disagree(values.to_dict()):
        low, high = (
            f"{values[n]:.0%} ({ESTIMATORS[n]})" for n in (values.idxmin(), values.idxmax())
        )
        yield f"The estimators disagree: their accuracies run from {low} to {high}."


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
    if shares_have_moved(shares["labelled"], shares["estimated"], row.labelled_texts, row.texts):
        label = (shares["estimated"] - shares["labelled"]).idxmax()
        yield (
            f"The true class shares seem to have moved, {label!r} from "
            f"{shares.at[label, 'labelled']:.0%} to about {shares.at[label, 'estimated']:.0%}. "
            "COT and the aligned layers assume that they have not."
        )


def _correction(scores: pd.DataFrame, row: Any) -> Iterator[str]:
    if row.labels < row.texts:
        yield f"The correction changes {row.changed:,} of its {row.texts:,} predictions."
    if row.changed and not row.labels:
        yield "Only labels can show whether that helps here."
    if row.labels:
        f1 = scores.xs("macro_f1", level="metric")["value"]
        yield (
            f"Corrected without the new labels, the macro F1 goes from {f1['measured']:.0%} to "
            f"{f1['measured_corrected']:.0%}."
        )


def _called(name: str) -> str:
    return "the classifier" if name == UNNAMED else name


def _with_range(score: pd.Series, kind: str) -> str:
    ends = f"{kind} {score['low']:.0%} to {score['high']:.0%}".strip()
    return f"{score['value']:.0%} ({ends})"


def _rows(tables: Tables, table: str, name: str, domain: str | None = None) -> pd.DataFrame:
    rows = tables[table][tables[table]["assessment"] == name]
    return rows if domain is None else rows[rows["domain"] == domain]
