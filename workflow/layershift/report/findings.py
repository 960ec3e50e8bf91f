"""The sentences that open a report. Each rests on one measure, and says when it cannot tell."""

from collections.abc import Iterator

import pandas as pd

from layershift.measures.counts import LEVEL
from layershift.report import adaptation, assessment, selection
from layershift.report.certainty import (
    TOO_SMALL,
    can_tell,
    is_noise,
    separation,
)
from layershift.report.claim_rules import rises_with_depth
from layershift.report.evidence import Evidence, rows_with
from layershift.report.probe_findings import probe_findings
from layershift.report.shift_findings import MOST_DESCRIBED, shift_findings
from layershift.report.warnings import warnings
from layershift.report.wording import Finding, layers_named, listing

_NEAR_PEAK = 0.9
_CLUSTERS_CLEARLY = 0.5


def find(evidence: Evidence) -> list[Finding]:
    findings = [*warnings(evidence), *assessment.findings(evidence), *shift_findings(evidence)]
    findings.sort(key=lambda finding: not finding.is_warning)
    if evidence.compared:
        lead = _Lead(evidence, evidence.trained_models[0])
        for question, measure, answer in _QUESTIONS:
            if measure not in evidence.study.measures:
                findings.append(Finding(question, f"Add {measure} to `measures`.", "settings"))
            else:
                text = " ".join([*answer(lead), *lead.doubts()])
                findings.append(Finding(question, text, f"measure-{measure}"))
        findings += _scale_warning(lead)
    later = (probe_findings, selection.findings, adaptation.findings)
    return findings + [finding for part in later for finding in part(evidence)]


class _Lead:
    """A model that the findings speak of, under its first pooling, from layer 1 up.

    Of many domains, `domains` are those with the largest shift.
    """

    def __init__(self, evidence: Evidence, model: str) -> None:
        self.evidence, self.model, self.pooling = evidence, model, evidence.default_pooling[model]
        shifts = evidence.rows("shift", model=model)
        if evidence.study.pairs == "all":
            shifts = rows_with(shifts, reference=evidence.reference)
        chosen = list(shifts.sort_values("value")["domain"][-MOST_DESCRIBED:]) or evidence.compared
        self.domains = [domain for domain in evidence.compared if domain in chosen]

    def curves(self, domain: str, measure: str) -> pd.DataFrame:
        return self.evidence.curves(self.model, self.pooling, domain, measure).loc[:, 1:]

    def is_noise(self, domain: str, measure: str) -> bool:
        """Small splits give large values by chance alone, so there the shift's test decides."""
        if can_tell(self.evidence, domain):
            return is_noise(self.evidence, self.model, self.pooling, domain, measure)
        shifts = self.evidence.rows("shift", model=self.model)
        direct = rows_with(shifts, reference=self.evidence.reference, domain=domain)
        return bool((direct if len(direct) else shifts)["p_adjusted"].min() > LEVEL)

    def separation(self, domain: str) -> str | None:
        return separation(self.evidence, self.model, domain)

    def doubts(self) -> Iterator[str]:
        if small := [domain for domain in self.domains if not can_tell(self.evidence, domain)]:
            yield TOO_SMALL if small == self.domains else f"For {listing(small)}, t{TOO_SMALL[1:]}"
        if others := len(self.evidence.compared) - len(self.domains):
            yield f"The charts have {others} more."


def _separable(lead: _Lead) -> Iterator[str]:
    evidence = lead.evidence

    def accuracy(of: _Lead, domain: str) -> str:
        by_layer = 0.5 + of.curves(domain, "a_distance").mean() / 4
        return " to ".join(dict.fromkeys(f"{v:.1%}" for v in (by_layer.min(), by_layer.max())))

    untrained = [_Lead(evidence, m) for m in evidence.models if m not in evidence.trained_models]
    for domain in lead.domains:
        words = 0.5 + evidence.rows("bag_of_words", domain=domain)["a_distance"] / 4
        controls = [f"words alone give {words.mean():.1%}"] if len(words) else []
        controls += [f"random weights {accuracy(model, domain)}" for model in untrained[:1]]
        yield (
            f"A linear classifier on a layer of {evidence.title(lead.model)} tells {domain} "
            f"from {evidence.reference} {accuracy(lead, domain)} of the time"
            + (f"; {listing(controls)}." if controls else ".")
        )
        if lead.is_noise(domain, "a_distance") and not lead.separation(domain):
            yield "This sample cannot tell that from chance."


def _dominant(lead: _Lead) -> Iterator[str]:
    for domain in lead.domains:
        if lead.is_noise(domain, "variance_share"):
            yield f"For {domain}, this sample shows no layer at which it explains more than noise."
            if reason := lead.separation(domain):
                yield f"It differs all the same: {reason}."
            continue
        share, nmi = (lead.curves(domain, m).mean() for m in ("variance_share", "nmi"))
        peak = layers_named(share.index[share >= _NEAR_PEAK * share.max()])
        peak += f" of {lead.evidence.title(lead.model)} ({share.max():.1%})"
        yield f"For {domain}, the share of the variance is highest at {peak}."
        if clustered := list(nmi.index[nmi >= _CLUSTERS_CLEARLY]):
            yield (
                f"K-means finds the domains at {layers_named(clustered)}, so select or cluster "
                f"texts there, best at layer {nmi.idxmax()} (NMI {nmi.max():.2f})."
            )
        else:
            yield "Other things vary more: k-means finds the two domains at no layer."


_QUESTIONS = (
    ("How well can the domains be told apart?", "a_distance", _separable),
    ("At which layers does the domain dominate?", "variance_share", _dominant),
)


def _scale_warning(lead: _Lead) -> Iterator[Finding]:
    def verdicts(domain: str) -> list[str]:
        curves = {m: lead.curves(domain, m).to_numpy() for m in ("coral", "coral_relative")}
        return [rises_with_depth(values, measure).verdict for measure, values in curves.items()]

    if not {"coral", "coral_relative"} <= set(lead.evidence.study.measures):
        return
    shifted = [
        d for d in lead.domains if can_tell(lead.evidence, d) and not lead.is_noise(d, "coral")
    ]
    if misled := [domain for domain in shifted if verdicts(domain) == ["holds", "fails"]]:
        yield Finding(
            "Does raw CORAL mislead here?",
            f"Yes. For {listing(misled)} it rises with depth in {lead.model}, but only with the "
            "scale of the activations: relative CORAL does not.",
            "measure-coral_relative",
        )
