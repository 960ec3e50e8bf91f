"""The sentences that open a report. Each rests on one measure, and says when it cannot tell."""

from collections.abc import Iterator

import pandas as pd

from layershift.report import adaptation, assessment, selection
from layershift.report.certainty import (
    TOO_SMALL,
    beats_chance,
    can_tell,
    exceeds,
    is_noise,
    least_visible,
)
from layershift.report.claim_rules import rises_with_depth
from layershift.report.evidence import Evidence
from layershift.report.probe_findings import probe_findings
from layershift.report.warnings import warnings
from layershift.report.wording import Finding, layers_named, listing

_NEAR_PEAK = 0.9
_CLUSTERS_CLEARLY = 0.5


def find(evidence: Evidence) -> list[Finding]:
    findings = [*warnings(evidence), *assessment.findings(evidence)]
    findings.sort(key=lambda finding: not finding.is_warning)
    if evidence.domains:
        lead = _Lead(evidence, evidence.trained_models[0])
        for question, measure, answer in _QUESTIONS:
            if measure not in evidence.study.measures:
                findings.append(Finding(question, f"Add {measure} to `measures`.", "settings"))
            else:
                text = " ".join([*answer(lead), *([] if lead.can_tell else [TOO_SMALL])])
                findings.append(Finding(question, text, f"measure-{measure}"))
        findings += _scale_warning(lead)
    later = (probe_findings, selection.findings, adaptation.findings)
    return findings + [finding for part in later for finding in part(evidence)]


class _Lead:
    """A model that the findings speak of, under its first pooling, from layer 1 up."""

    def __init__(self, evidence: Evidence, model: str) -> None:
        self.evidence, self.model, self.pooling = evidence, model, evidence.default_pooling[model]
        self.domains, self.can_tell = evidence.domains[1:], can_tell(evidence)

    def curves(self, domain: str, measure: str) -> pd.DataFrame:
        return self.evidence.curves(self.model, self.pooling, domain, measure).iloc[:, 1:]

    def is_noise(self, domain: str, measure: str) -> bool:
        return is_noise(self.evidence, self.model, self.pooling, domain, measure)

    def separation(self, domain: str) -> str | None:
        """How well the better classifier tells a domain from the reference, if either does."""
        words = self.evidence.rows("bag_of_words", domain=domain)["a_distance"]
        distances = {"a classifier on words alone": words.mean()}
        if "a_distance" in self.evidence.study.measures:
            distances["a linear classifier"] = self.curves(domain, "a_distance").mean().max()
        name = max(distances, key=distances.__getitem__)
        if not beats_chance(self.evidence, accuracy := 0.5 + distances[name] / 4):
            return None
        return f"{name} tells {domain} from {self.evidence.reference} {accuracy:.1%} of the time"

    def ranking(self) -> list[tuple[str, pd.Series]]:
        shares = {d: self.curves(d, "variance_share").mean(axis=1) for d in self.domains}
        return sorted(shares.items(), key=lambda item: -item[1].mean())

    def furthest(self) -> str | None:
        """The first of the ranking, unless it cannot be told from the second."""
        (first, top), *rest = self.ranking()
        return None if rest and self.can_tell and not exceeds(top, rest[0][1]) else first


def _furthest(lead: _Lead) -> Iterator[str]:
    evidence, reference = lead.evidence, lead.evidence.reference
    (first, top), *rest = lead.ranking()
    model = f"{lead.model} ({lead.pooling} pooling)"
    shares = listing(f"{share.mean():.1%} for {name}" for name, share in [(first, top), *rest])
    figures = f"In {model}, the share of the variance that the domain explains is {shares}, "
    figures += "averaged over layers."
    if lead.is_noise(first, "variance_share"):
        yield from _no_share(lead, model)
    elif not rest:
        yield f"Only {first} is compared with {reference}. {figures}"
    elif lead.furthest() is None:
        yield f"The sample is too small to rank {first} and {rest[0][0]}."
        yield figures
    else:
        yield f"{first} is furthest from {reference}. {figures}"
        others: dict[str | None, list[str]] = {}
        for other in evidence.trained_models[1:]:
            others.setdefault(_Lead(evidence, other).furthest(), []).append(other)
        for name, models in others.items():
            says = "it is the same" if name == first else f"it is {name}" if name else "it is a tie"
            yield f"In {listing(models)}, {says}."
        # In benchmarks/assessment no measure, at any layer, told that even half of the time.
        yield "A classifier need not do worst there. To estimate where it does, assess it."


def _no_share(lead: _Lead, model: str) -> Iterator[str]:
    """Equal means are no proof of equal domains."""
    evidence = lead.evidence
    if separations := [found for domain in lead.domains if (found := lead.separation(domain))]:
        yield f"The texts differ: {listing(separations)}."
        yield f"But in {model} the mean vectors are too close together to rank the domains."
        return
    least = max(least_visible(evidence, lead.model, lead.pooling, d) for d in lead.domains)
    yield f"In {model}, no domain is further from {evidence.reference} than sampling noise."
    yield f"This sample would most likely have shown one that explains {least:.2%} of the variance."


def _separable(lead: _Lead) -> Iterator[str]:
    evidence = lead.evidence

    def accuracy(of: _Lead, domain: str) -> str:
        by_layer = 0.5 + of.curves(domain, "a_distance").mean() / 4
        return " to ".join(dict.fromkeys(f"{v:.1%}" for v in (by_layer.min(), by_layer.max())))

    untrained = [_Lead(evidence, m) for m in evidence.models if m not in evidence.trained_models]
    for domain in lead.domains:
        words = 0.5 + evidence.rows("bag_of_words", domain=domain)["a_distance"].mean() / 4
        controls = [f"words alone give {words:.1%}"]
        controls += [f"random weights {accuracy(model, domain)}" for model in untrained[:1]]
        yield (
            f"A linear classifier on a layer of {lead.model} tells {domain} from "
            f"{evidence.reference} {accuracy(lead, domain)} of the time; {listing(controls)}."
        )
        if lead.is_noise(domain, "a_distance") and not lead.separation(domain):
            yield "This sample cannot tell that from chance."


def _dominant(lead: _Lead) -> Iterator[str]:
    for domain in lead.domains:
        if lead.is_noise(domain, "variance_share"):
            yield f"For {domain}, at none that this sample can show."
            if separation := lead.separation(domain):
                yield f"It differs all the same: {separation}."
            continue
        share, nmi = (lead.curves(domain, m).mean() for m in ("variance_share", "nmi"))
        peak = layers_named(share.index[share >= _NEAR_PEAK * share.max()])
        peak += f" of {lead.model} ({share.max():.1%})"
        yield f"For {domain}, the share of the variance is highest at {peak}."
        if clustered := list(nmi.index[nmi >= _CLUSTERS_CLEARLY]):
            yield (
                f"K-means finds the domains at {layers_named(clustered)}, so select or cluster "
                f"texts there, best at layer {nmi.idxmax()} (NMI {nmi.max():.2f})."
            )
        else:
            yield "It dominates nowhere: k-means finds the domains at no layer."


_QUESTIONS = (
    ("Which domain is furthest from the reference?", "variance_share", _furthest),
    ("How well can the domains be told apart?", "a_distance", _separable),
    ("At which layers does the domain dominate?", "variance_share", _dominant),
)


def _scale_warning(lead: _Lead) -> Iterator[Finding]:
    def verdicts(domain: str) -> list[str]:
        curves = {m: lead.curves(domain, m).to_numpy() for m in ("coral", "coral_relative")}
        return [rises_with_depth(values, measure).verdict for measure, values in curves.items()]

    if not {"coral", "coral_relative"} <= set(lead.evidence.study.measures) or not lead.can_tell:
        return
    shifted = [domain for domain in lead.domains if not lead.is_noise(domain, "coral")]
    if misled := [domain for domain in shifted if verdicts(domain) == ["holds", "fails"]]:
        yield Finding(
            "Does raw CORAL mislead here?",
            f"Yes. For {listing(misled)} it rises with depth in {lead.model}, but only with the "
            "scale of the activations: relative CORAL does not.",
            "measure-coral_relative",
        )
