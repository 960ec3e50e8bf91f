"""What the findings say of an assessment. They need its tables alone."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from scipy.stats import binomtest

from layershift.config import ENOUGH_COVER
from layershift.registry.tasks import TASKS
from layershift.report import anchors
from layershift.report.assessment.classes import class_findings
from layershift.report.assessment.correction import correction_finding, labelling_findings
from layershift.report.assessment.deployment import deployment_findings
from layershift.report.assessment.losses import loss_findings
from layershift.report.assessment.review import review_findings
from layershift.report.assessment.rows import (
    MOST_SHOWN,
    Tables,
    Verdicts,
    assessed_rows,
    has_one_label,
    is_measured,
    is_probe,
    metric_name,
    scores_of,
)
from layershift.report.assessment.warnings import assessment_warnings, called
from layershift.report.evidence import Evidence, rows_with
from layershift.report.wording import ESTIMATORS, Finding, brief, quoted, share, with_range
from layershift.verdicts.classifier import (
    ClassifierVerdict,
    Labelling,
    Loss,
    classifier_verdicts,
    in_order,
)

ASSUMED_RANDOM = (
    "The texts that have a label look like the others, and are taken for a random sample. If "
    "people label mostly what the classifier got wrong, the true score is higher."
)
NEEDS_LABELS = (
    "For this kind of classifier, the estimate has proved no better than assuming no change, so "
    "label some new texts."
)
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
    for rank, row in enumerate(domains):
        scores, own = scores_of(tables, name, row.domain), domain_anchor(name, row.domain)
        shares = rows_with(tables["class_shares"], assessment=name, domain=row.domain)
        shares = shares.set_index("label")
        question, _, anchor, *_ = verdict_heading(name, row, rank)
        said = verdict_in_words(verdicts[row.domain], scores, row)
        yield brief(question, said, anchor, _classifier(row))
        yield from loss_findings(tables, name, row)
        question = f"How do its predictions change on {quoted(row.domain)}?"
        changes = _shift(shares, row) if has_one_label(row) else _item_shift(shares, row)
        yield brief(question, changes, own, _confidence(row))
        if row.remote > 0:
            yield brief(f"Do some texts of {quoted(row.domain)} fit no class?", _remote(row), own)
        yield from class_findings(tables, name, row)
        yield from review_findings(tables, name, row)
    if has_one_label(domains[0]):
        yield correction_finding(tables, name, domains)
    yield from deployment_findings(tables, name)
    yield from labelling_findings(tables, name, domains, how_to_label)


def domain_anchor(name: str, domain: str) -> str:
    return f"predictions-{name}.{domain}"


def verdict_heading(name: str, row: Any, rank: int) -> Finding:
    """The finding of a domain's verdict, without its answer. The `rank` is the domain's."""
    stand_in = f" (a {row.classifier})" if is_probe(row.classifier) else ""
    anchor = anchors.assessment(name) if rank < MOST_SHOWN else anchors.other_domains(name)
    return Finding(f"Does {called(name)}{stand_in} still work on {quoted(row.domain)}?", "", anchor)


def verdict_in_words(
    verdict: ClassifierVerdict, scores: pd.DataFrame, row: Any, who: str = "it"
) -> list[str]:
    """The first sentence gives the verdict on `who`, and the others what stands behind it."""
    first, *more = _measured(verdict, row) if verdict.measured else _estimated(verdict, scores, row)
    loss = _LOSSES[verdict.loss].format(who)
    if who != "it" and who not in loss:
        loss += f" for {who}"
    return [f"{loss[0].upper()}{loss[1:]}: {first}", *filter(None, more)]


def _measured(verdict: ClassifierVerdict, row: Any) -> Iterator[str]:
    first, *others = _compared(verdict, "95% interval")
    source = f"{'all ' if row.labels == row.texts else ''}{row.measuring_labels:,} new texts"
    yield f"by the labels of {source}, its {first}."
    if row.label_sample == Labelling.ASSUMED_RANDOM:
        yield ASSUMED_RANDOM
    metric = _losses_first(verdict)[0]
    estimate = with_range(verdict.estimated[metric], "90% range")
    if verdict.contradicts_estimate(metric):
        yield f"That contradicts the estimate without labels, {estimate}."
    else:
        yield f"The estimate without labels is {estimate}."
    if unused := row.labels - row.measuring_labels:
        yield f"Your other {unused:,} labels are no random sample, and do not count here."
    yield f"Its {', and its '.join(others)}." if others else ""


def _estimated(verdict: ClassifierVerdict, scores: pd.DataFrame, row: Any) -> Iterator[str]:
    first, *others = _compared(verdict, "90% range", "about ")
    yield f"its {first}."
    if row.needs_labels:
        yield NEEDS_LABELS
    if row.out_of_scope > 0:
        yield f"That allows for about {share(row.out_of_scope)} of the texts that may fit no class."
    if verdict.estimators_disagree:
        values = verdict.comparable
        ends = (end(values, key=values.__getitem__) for end in (min, max))
        low, high = (f"{values[name]:.0%} ({ESTIMATORS[name]})" for name in ends)
        what = "accuracies" if verdict.headline == "accuracy" else "F1 scores"
        yield f"The estimators disagree: their {what} run from {low} to {high}."
    if row.labels and row.labels_cover >= ENOUGH_COVER:
        score = with_range(scores.loc[("measured", verdict.headline)], "95% interval")
        texts = "one new text" if row.measuring_labels == 1 else f"{row.measuring_labels} new texts"
        yield f"By the labels of only {texts}, its {metric_name(verdict.headline)} is {score}."
    yield f"Its {', and its '.join(others)}." if others else ""


def _compared(verdict: ClassifierVerdict, kind: str, about: str = "") -> list[str]:
    """Each metric against its score on the labelled texts, and first one that shows a loss."""
    return [
        f"{metric_name(metric)} is {about}{with_range(verdict.now[metric], kind)}, "
        f"against {verdict.before[metric].value:.0%} on the original texts"
        for metric in _losses_first(verdict)
    ]


def _losses_first(verdict: ClassifierVerdict) -> list[str]:
    return list(dict.fromkeys([*verdict.lower, *in_order(verdict.before)]))


def _classifier(row: Any) -> Iterator[str]:
    if is_probe(row.classifier):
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
        verb, now = "have", with_range((its.measured, *ends), "95% interval")
    else:
        estimated = its[["estimated", "estimated_low", "estimated_high"]]
        verb, now = "seem to have", with_range(estimated, "90% range")
    yield (
        f"The true class shares {verb} moved, {quoted(row.risen_class)} from {its.labelled:.0%} "
        f"to about {now}."
    )
    yield "COT, COTT and the aligned layers assume that they have not."


def _item_shift(shares: pd.DataFrame, row: Any) -> Iterator[str]:
    label = (shares["predicted"] - shares["labelled_predicted"]).abs().idxmax()
    now, before = (f"{shares.at[label, side]:.0%}" for side in ("predicted", "labelled_predicted"))
    yield TASKS[row.task].share.format(quoted(label), now, before)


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
    if pd.isna(row.confidence):
        return
    what = "" if has_one_label(row) else " in a text's least certain decision"
    yield (
        f"Its mean confidence{what} is {row.confidence:.0%} here and "
        f"{row.labelled_confidence:.0%} on the original texts."
    )


def findings_of_assessments(evidence: Evidence) -> Iterator[Finding]:
    for name, verdicts in evidence.verdicts.items():
        sheets = evidence.rows("assessed", assessment=name)["next_sheets"].iloc[0].splitlines()
        names = " or ".join(reversed(sheets)) or "to_label.xlsx or to_label.csv"
        how = (
            f"To check, fill in assessments/{name}/{names} in the report's folder, and hand it "
            "back under `new_labels` or with --new-labels."
        )
        yield from assessment_findings(evidence.tables, name, how, verdicts)
