"""What the findings say of an assessment. They need its tables alone."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd
from scipy.stats import binomtest

from layershift.config import ENOUGH_COVER
from layershift.report.assessment.losses import loss_findings
from layershift.report.assessment.warnings import Tables, assessment_warnings, called
from layershift.report.evidence import Evidence, rows_with
from layershift.report.wording import ESTIMATORS, Finding, brief, quoted, share
from layershift.verdicts.classifier import ClassifierVerdict, Labelling, Loss, classifier_verdicts

Verdicts = Mapping[str, ClassifierVerdict]  # by domain

ASSUMED_RANDOM = (
    "The texts that have a label look like the others, and are taken for a random sample. If "
    "people label mostly what the classifier got wrong, the true score is higher."
)
MOST_SHOWN = 3  # new domains whose findings are open on the page
_METRICS = {"accuracy": "accuracy", "macro_f1": "macro F1"}
_LOSSES = {
    Loss.MEASURED: "{} does worse",
    Loss.NO_CLEAR_LOSS: "there is no clear loss",
    Loss.PROBABLE: "{} probably does worse",
    Loss.UNCLEAR: "it is unclear whether {} does worse",
    Loss.NO_SIGN: "there is no sign of a loss",
}


def assessment_findings(
    tables: Tables, name: str, how_to_label: str, verdicts: Verdicts | None = None
) -> Iterator[Finding]:
    """The domains come in the order of the `verdicts`, by default the lowest accuracy first."""
    verdicts = verdicts or classifier_verdicts(tables, name)
    domains = assessed_rows(tables, name, verdicts)
    yield from assessment_warnings(tables, name, domains)
    corrections = list(_tallies(tables, name, domains))
    for rank, row in enumerate(domains):
        scores, own = scores_of(tables, name, row.domain), domain_anchor(name, row.domain)
        shares = rows_with(tables["class_shares"], assessment=name, domain=row.domain)
        shares = shares.set_index("label")
        stand_in = "" if row.classifier == "head" else f" (a {row.classifier})"
        yield brief(
            f"Does {called(name)}{stand_in} still work on {quoted(row.domain)}?",
            verdict_in_words(verdicts[row.domain], scores, row),
            f"assessment-{name}" if rank < MOST_SHOWN else f"assessment-{name}-others",
            _classifier(row),
        )
        yield from loss_findings(tables, name, row)
        question = f"How do its predictions change on {quoted(row.domain)}?"
        yield brief(question, _shift(shares, row), own, _confidence(row))
        if row.remote > 0:
            yield brief(f"Do some texts of {quoted(row.domain)} fit no class?", _remote(row), own)
        corrections.append(_correction(scores, row, changed_share(tables, name, row)))
    question = f"Does it help to correct the predictions of {called(name)}?"
    yield brief(question, corrections, f"correction-{name}")
    if not all(map(is_measured, domains)):
        yield Finding(
            f"How can you check the estimates for {called(name)}?",
            "A change in what the labels mean cannot be seen without labels, and it can make the "
            f"estimates far too high. {how_to_label}",
            f"labelling-{name}",
        )


def domain_anchor(name: str, domain: str) -> str:
    return f"predictions-{name}.{domain}"


def scores_of(tables: Tables, name: str, domain: str) -> pd.DataFrame:
    rows = rows_with(tables["estimates"], assessment=name, domain=domain)
    return rows.set_index(["estimator", "metric"])[["value", "low", "high"]]


def assessed_rows(tables: Tables, name: str, verdicts: Verdicts) -> list[Any]:
    """The rows of `assessed`, in the order of the verdicts."""
    rows = {row.domain: row for row in rows_with(tables["assessed"], assessment=name).itertuples()}
    return [rows[domain] for domain in verdicts]


def is_measured(row: Any) -> bool:
    """Whether the domain has enough labels to go by, drawn from all of its texts."""
    return bool(row.basis == "measured")


def verdict_in_words(
    verdict: ClassifierVerdict, scores: pd.DataFrame, row: Any, who: str = "it"
) -> list[str]:
    """The first sentence gives the verdict on `who`, and the others what stands behind it."""
    first, *more = _measured(verdict, row) if verdict.measured else _estimated(verdict, scores, row)
    loss = _LOSSES[verdict.loss].format(who)
    if who != "it" and who not in loss:
        loss += f" for {who}"
    return [f"{loss[0].upper()}{loss[1:]}: {first}", *more]


def _measured(verdict: ClassifierVerdict, row: Any) -> Iterator[str]:
    first, second = _compared(verdict, "95% interval")
    source = f"{'all ' if row.labels == row.texts else ''}{row.measuring_labels:,} new texts"
    yield f"by the labels of {source}, its {first}."
    if row.label_sample == Labelling.ASSUMED_RANDOM:
        yield ASSUMED_RANDOM
    metric = _losses_first(verdict)[0]
    estimate = _with_range(verdict.estimated[metric], "90% range")
    if verdict.contradicts_estimate(metric):
        yield f"That contradicts the estimate without labels, {estimate}."
    else:
        yield f"The estimate without labels is {estimate}."
    if others := row.labels - row.measuring_labels:
        yield f"Your other {others:,} labels are no random sample, and do not count here."
    yield f"Its {second}."


def _estimated(verdict: ClassifierVerdict, scores: pd.DataFrame, row: Any) -> Iterator[str]:
    first, second = _compared(verdict, "90% range", "about ")
    yield f"its {first}."
    if row.out_of_scope > 0:
        yield f"That allows for about {share(row.out_of_scope)} of the texts that may fit no class."
    if verdict.estimators_disagree:
        values = verdict.comparable
        ends = (end(values, key=values.__getitem__) for end in (min, max))
        low, high = (f"{values[name]:.0%} ({ESTIMATORS[name]})" for name in ends)
        yield f"The estimators disagree: their accuracies run from {low} to {high}."
    if row.labels and row.labels_cover >= ENOUGH_COVER:
        accuracy = _with_range(scores.loc[("measured", "accuracy")], "95% interval")
        texts = "one new text" if row.measuring_labels == 1 else f"{row.measuring_labels} new texts"
        yield f"By the labels of only {texts}, its accuracy is {accuracy}."
    yield f"Its {second}."


def _compared(verdict: ClassifierVerdict, kind: str, about: str = "") -> list[str]:
    """Each metric against its score on the labelled texts, and first one that shows a loss."""
    return [
        f"{_METRICS[metric]} is {about}{_with_range(verdict.now[metric], kind)}, "
        f"against {verdict.before[metric].value:.0%} on the original texts"
        for metric in _losses_first(verdict)
    ]


def _losses_first(verdict: ClassifierVerdict) -> list[str]:
    return list(dict.fromkeys([*verdict.lower, *_METRICS]))


def _classifier(row: Any) -> Iterator[str]:
    if row.classifier != "head":
        yield f"The model has no classification head, so a {row.classifier} stands in."


def _shift(shares: pd.DataFrame, row: Any) -> Iterator[str]:
    label = (shares["predicted"] - shares["labelled_predicted"]).idxmax()
    yield (
        f"It predicts {quoted(label)} for {shares.at[label, 'predicted']:.0%} of these texts and "
        f"for {shares.at[label, 'labelled_predicted']:.0%} of the original ones."
    )
    if not row.risen_class:
        return
    its = shares.loc[row.risen_class]
    if is_measured(row):
        count = row.measuring_labels
        ends = binomtest(round(its.measured * count), count).proportion_ci()
        verb, now = "have", _with_range((its.measured, *ends), "95% interval")
    else:
        estimated = its[["estimated", "estimated_low", "estimated_high"]]
        verb, now = "seem to have", _with_range(estimated, "90% range")
    yield (
        f"The true class shares {verb} moved, {quoted(row.risen_class)} from {its.labelled:.0%} "
        f"to about {now}."
    )
    yield "COT, COTT and the aligned layers assume that they have not."


def _remote(row: Any) -> Iterator[str]:
    count = f"About {row.remote * row.texts:,.0f} of the {row.texts:,} texts ({share(row.remote)})"
    if row.out_of_scope > 0:
        yield f"{count} may fit no class, since they are far from every labelled text."
        yield "The count is rough, and a new wording of a known class looks the same."
    else:
        yield f"{count} are far from every labelled text."
        yield "With these classes, distance does not tell a new topic from a text of no class."
        yield "The estimate takes some of them for errors."


def _confidence(row: Any) -> Iterator[str]:
    yield (
        f"Its mean confidence is {row.confidence:.0%} here and {row.labelled_confidence:.0%} on "
        "the original texts."
    )


def _tallies(tables: Tables, name: str, domains: list[Any]) -> Iterator[str]:
    """The worst domains gain most, so of many domains they alone would flatter the correction."""
    if len(domains) < MOST_SHOWN:
        return
    gains = [_f1s(scores_of(tables, name, row.domain)) for row in domains if is_measured(row)]
    if gains:
        yield (
            "A correction made without your labels raises the macro F1 in "
            f"{sum(after > before for before, after in gains)} of {len(gains)} labelled domains, "
            f"and lowers it in {sum(after < before for before, after in gains)}."
        )
    if changed := [changed_share(tables, name, row) for row in domains if not is_measured(row)]:
        yield (
            f"Where there are no labels, the correction changes up to {share(max(changed))} of a "
            "domain's predictions."
        )


def _f1s(scores: pd.DataFrame) -> list[float]:
    """Before and after the correction, in whole percentage points."""
    f1 = scores.xs("macro_f1", level="metric")["value"]
    return [round(f1[estimator], 2) for estimator in ("measured", "measured_corrected")]


def changed_share(tables: Tables, name: str, row: Any) -> float:
    """The share of a domain's predictions that the correction changes without a label."""
    rows = rows_with(tables["predictions"], assessment=name, domain=row.domain)
    return float(((rows["corrected"] != rows["predicted"]) & (rows["label"] == "")).mean())


def _correction(scores: pd.DataFrame, row: Any, changed: float) -> str:
    where = f"On {quoted(row.domain)}"
    if is_measured(row):
        before, after = _f1s(scores)
        verb = "raises" if after > before else "lowers" if after < before else "leaves"
        change = f"at {after:.0%}" if after == before else f"from {before:.0%} to {after:.0%}"
        return f"{where}, a correction made without your labels {verb} the macro F1 {change}."
    if not changed:
        return f"{where}, the evidence against each prediction is weak, so none is changed."
    return (
        f"{where}, the correction changes {share(changed)} of the predictions, and "
        "only a random sample of labels can show whether that helps."
    )


def _with_range(score: Iterable[float], kind: str) -> str:
    value, low, high = score
    return f"{value:.0%} ({kind} {low:.0%} to {high:.0%})"


def findings_of_assessments(evidence: Evidence) -> Iterator[Finding]:
    for name, verdicts in evidence.verdicts.items():
        how = (
            f"To check, fill in assessments/{name}/to_label.csv in the report's folder, "
            "and hand it back under `new_labels` or with --new-labels."
        )
        yield from assessment_findings(evidence.tables, name, how, verdicts)
