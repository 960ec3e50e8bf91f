"""What the findings say of an assessment. They need its tables alone."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from layershift.config import UNNAMED
from layershift.report.evidence import rows_with
from layershift.report.wording import ESTIMATORS, Finding, brief, first_few, quoted, share

_DISAGREEMENT = 0.1  # between the highest and the lowest estimate of accuracy
_MOVED = 0.15  # the share of the texts that would have to change class
_TOO_GOOD, _FEWEST_TO_SAY_SO = 0.99, 100
_ENOUGH_LABELS = 20
MOST_SHOWN = 3  # new domains whose findings are open on the page
_METRICS = {"accuracy": "accuracy", "macro_f1": "macro F1"}

Tables = Mapping[str, pd.DataFrame]


def assessment_findings(tables: Tables, name: str, how_to_label: str) -> Iterator[Finding]:
    yield from _warnings(tables, name, rows_with(tables["assessed"], assessment=name).iloc[0])
    yield from _unlabelled_classes(tables, name)
    domains = worst_first(tables, name)
    corrections = list(_tallies(tables, name, domains))
    for rank, row in enumerate(domains):
        scores, own = scores_of(tables, name, row.domain), domain_anchor(name, row.domain)
        shares = rows_with(tables["class_shares"], assessment=name, domain=row.domain)
        shares = shares.set_index("label")
        doubts = [*_doubts(shares, row)]
        said = [*_measured(scores, row)] if has_labels(row) else [*_estimated(scores, row, doubts)]
        stand_in = "" if row.classifier == "head" else f" (a {row.classifier})"
        yield brief(
            f"Does {_called(name)}{stand_in} still work on {quoted(row.domain)}?",
            said,
            f"assessment-{name}" if rank < MOST_SHOWN else f"assessment-{name}-others",
            _classifier(row),
        )
        question = f"How do its predictions change on {quoted(row.domain)}?"
        yield brief(question, _shift(shares, row), own, _confidence(row))
        corrections.append(" ".join([_correction(scores, row), *doubts]))
    question = f"Does it help to correct the predictions of {_called(name)}?"
    yield brief(question, corrections, f"correction-{name}")
    if not all(map(has_labels, domains)):
        yield Finding(
            f"How can you check the estimates for {_called(name)}?",
            "A change in what the labels mean cannot be seen without labels, and it can make the "
            f"estimates far too high. {how_to_label}",
            f"labelling-{name}",
        )


def domain_anchor(name: str, domain: str) -> str:
    return f"predictions-{name}.{domain}"


def scores_of(tables: Tables, name: str, domain: str) -> pd.DataFrame:
    rows = rows_with(tables["estimates"], assessment=name, domain=domain)
    return rows.set_index(["estimator", "metric"])


def worst_first(tables: Tables, name: str) -> list[Any]:
    """The rows of `assessed`, by the accuracy that the findings go by."""

    def accuracy(row: Any) -> float:
        estimator = "measured" if has_labels(row) else "default"
        return scores_of(tables, name, row.domain).at[(estimator, "accuracy"), "value"]

    return sorted(rows_with(tables["assessed"], assessment=name).itertuples(), key=accuracy)


def has_labels(row: Any) -> bool:
    """Enough of them to go by."""
    return bool(row.labels >= min(_ENOUGH_LABELS, row.texts))


def estimators_disagree(accuracies: Mapping[str, float]) -> bool:
    values = [value for name, value in accuracies.items() if name != "no_change"]
    return max(values) - min(values) > _DISAGREEMENT


def shares_have_moved(before: Any, after: Any, labelled: int, new: int) -> bool:
    """By much, and by more than two samples of one population differ."""
    noise = ((before * (1 - before) * (1 / labelled + 1 / new)) ** 0.5).sum() / 2
    return bool(abs(after - before).sum() / 2 > max(_MOVED, 2 * noise))


def _warnings(tables: Tables, name: str, row: pd.Series) -> Iterator[Finding]:
    accuracy = scores_of(tables, name, row["domain"]).at[("no_change", "accuracy"), "value"]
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


def _measured(scores: pd.DataFrame, row: Any) -> Iterator[str]:
    is_lower = scores.loc["measured", "high"] < scores.loc["no_change", "low"]
    first, second = _compared(scores, "measured", is_lower, "95% interval")
    source = f"{'all ' if row.labels == row.texts else ''}{row.labels:,} new texts"
    verdict = "It does worse" if is_lower.any() else "There is no clear loss"
    yield f"{verdict}: by the labels of {source}, its {first}."
    metric = _losses_first(is_lower)[0]
    measured, default = (scores.loc[(estimator, metric)] for estimator in ("measured", "default"))
    estimate = _with_range(default, "90% range")
    if default["low"] > measured["high"] or default["high"] < measured["low"]:
        yield f"That contradicts the estimate without labels, {estimate}."
    else:
        yield f"The estimate without labels is {estimate}."
    yield f"Its {second}."


def _estimated(scores: pd.DataFrame, row: Any, doubts: list[str]) -> Iterator[str]:
    is_lower = scores.loc["default", "high"] < scores.loc["no_change", "value"]
    first, second = _compared(scores, "default", is_lower, "90% range", "about ")
    verdict = "It probably does worse" if is_lower.any() else "It is unclear whether it does worse"
    yield f"{verdict}: its {first}."
    values = scores.xs("accuracy", level="metric")["value"].filter(regex="^(?!no_change|measured)")
    if estimators_disagree(values.to_dict()):
        low, high = (
            f"{values[n]:.0%} ({ESTIMATORS[n]})" for n in (values.idxmin(), values.idxmax())
        )
        yield f"The estimators disagree: their accuracies run from {low} to {high}."
    yield from doubts
    if row.labels:
        accuracy = _with_range(scores.loc[("measured", "accuracy")], "95% interval")
        yield f"By the labels of only {row.labels} new texts, its accuracy is {accuracy}."
    yield f"Its {second}."


def _compared(
    scores: pd.DataFrame, estimator: str, is_lower: pd.Series, kind: str, about: str = ""
) -> list[str]:
    """Each metric against its score on the labelled texts, and first one that shows a loss."""
    return [
        f"{_METRICS[metric]} is {about}{_with_range(scores.loc[(estimator, metric)], kind)}, "
        f"against {scores.at[('no_change', metric), 'value']:.0%} on the original texts"
        for metric in _losses_first(is_lower)
    ]


def _losses_first(is_lower: pd.Series) -> list[str]:
    return sorted(_METRICS, key=lambda metric: not is_lower[metric])


def _classifier(row: Any) -> Iterator[str]:
    if row.classifier != "head":
        yield f"The model has no classification head, so a {row.classifier} stands in."


def _shift(shares: pd.DataFrame, row: Any) -> Iterator[str]:
    label = (shares["predicted"] - shares["labelled_predicted"]).idxmax()
    yield (
        f"It predicts {quoted(label)} for {shares.at[label, 'predicted']:.0%} of these texts and "
        f"for {shares.at[label, 'labelled_predicted']:.0%} of the original ones."
    )
    is_measured, before = has_labels(row), shares["labelled"]
    after, count = (
        (shares["measured"], row.labels) if is_measured else (shares["estimated"], row.texts)
    )
    if shares_have_moved(before, after, row.labelled_texts, count):
        label = (after - before).idxmax()
        yield (
            f"The true class shares {'have' if is_measured else 'seem to have'} moved, "
            f"{quoted(label)} from {before[label]:.0%} to about {after[label]:.0%}."
        )
        yield "COT and the aligned layers assume that they have not."


def _confidence(row: Any) -> Iterator[str]:
    yield (
        f"Its mean confidence is {row.confidence:.0%} here and {row.labelled_confidence:.0%} on "
        "the original texts."
    )


def _doubts(shares: pd.DataFrame, row: Any) -> Iterator[str]:
    if not has_labels(row) and (shares["predicted"] - shares["estimated"]).abs().sum() / 2 > _MOVED:
        yield (
            f"If the predicted class shares of {quoted(row.domain)} are the true ones, the "
            "estimate is too low and the correction does harm."
        )


def _tallies(tables: Tables, name: str, domains: list[Any]) -> Iterator[str]:
    """The worst domains gain most, so of many domains they alone would flatter the correction."""
    if len(domains) < MOST_SHOWN:
        return
    gains = [_f1s(scores_of(tables, name, row.domain)) for row in domains if has_labels(row)]
    if gains:
        yield (
            "A correction made without your labels raises the macro F1 in "
            f"{sum(after > before for before, after in gains)} of {len(gains)} labelled domains, "
            f"and lowers it in {sum(after < before for before, after in gains)}."
        )
    if changed := [row.changed / row.texts for row in domains if not has_labels(row)]:
        yield (
            f"Where there are no labels, the correction changes up to {share(max(changed))} of a "
            "domain's predictions."
        )


def _f1s(scores: pd.DataFrame) -> list[float]:
    """Before and after the correction, in whole percentage points."""
    f1 = scores.xs("macro_f1", level="metric")["value"]
    return [round(f1[estimator], 2) for estimator in ("measured", "measured_corrected")]


def _correction(scores: pd.DataFrame, row: Any) -> str:
    where = f"On {quoted(row.domain)}"
    if has_labels(row):
        before, after = _f1s(scores)
        verb = "raises" if after > before else "lowers" if after < before else "leaves"
        change = f"at {after:.0%}" if after == before else f"from {before:.0%} to {after:.0%}"
        return f"{where}, a correction made without your labels {verb} the macro F1 {change}."
    if not row.changed:
        return f"{where}, the correction changes no prediction."
    return (
        f"{where}, the correction changes {share(row.changed / row.texts)} of the predictions, and "
        "only labels can show whether that helps."
    )


def _some(labels: list[str]) -> str:
    return first_few(list(map(quoted, labels)), 3)


def _called(name: str) -> str:
    return "the classifier" if name == UNNAMED else f"the classifier {quoted(name)}"


def _with_range(score: pd.Series, kind: str) -> str:
    return f"{score['value']:.0%} ({kind} {score['low']:.0%} to {score['high']:.0%})"
