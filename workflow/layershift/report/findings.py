"""The sentences that open a report. Each rests on one measure, and says when it cannot tell."""

from collections.abc import Iterator

import pandas as pd
from scipy import stats

from layershift.report import adaptation
from layershift.report.claim_rules import rises_with_depth
from layershift.report.evidence import Evidence
from layershift.report.probe_findings import probe_findings
from layershift.report.wording import MUCH_TRUNCATION, Finding, layers_named, listing

_MIN_SPLITS, _MIN_SIZE = 3, 30
_LEVEL = 0.05
_NEAR_PEAK = 0.9
_CLUSTERS_CLEARLY = 0.5
_MUCH_OVERLAP = 0.01


def find(evidence: Evidence) -> list[Finding]:
    findings = []
    if evidence.domains:
        lead = _Lead(evidence, evidence.trained_models[0])
        for question, measure, answer in _QUESTIONS:
            if measure not in evidence.study.measures:
                findings.append(Finding(question, f"Add {measure} to `measures`.", "settings"))
            else:
                text = " ".join([*answer(lead), *lead.caution()])
                findings.append(Finding(question, text, f"measure-{measure}"))
        findings += [
            *_scale_warning(lead),
            *_truncation_warning(evidence),
            *_overlap_warning(evidence),
        ]
    return [*findings, *probe_findings(evidence), *adaptation.findings(evidence)]


class _Lead:
    """The model that the findings speak of, under its first pooling, from layer 1 up."""

    def __init__(self, evidence: Evidence, model: str) -> None:
        self.evidence, self.model = evidence, model
        self._keys = (model, evidence.default_pooling[model])
        self.domains = evidence.domains[1:]
        sample = evidence.study.sample
        self.can_tell = sample.splits >= _MIN_SPLITS and sample.size >= _MIN_SIZE

    def curves(self, domain: str, measure: str) -> pd.DataFrame:
        return self.evidence.curves(*self._keys, domain, measure).iloc[:, 1:]

    def floor(self, domain: str, measure: str) -> pd.DataFrame | None:
        floor = self.evidence.floor(*self._keys, domain, measure)
        return None if floor is None else floor.iloc[:, 1:]

    def is_noise(self, domain: str, measure: str) -> bool:
        """Whether the mean over layers stays within the noise floor, on a sample that can tell."""
        floor = self.floor(domain, measure)
        values = self.curves(domain, measure).mean(axis=1)
        return self.can_tell and floor is not None and not _exceeds(values, floor.mean(axis=1))

    def caution(self) -> Iterator[str]:
        if not self.can_tell:
            yield (
                "The sample is too small to tell this from chance: that takes "
                f"{_MIN_SPLITS} splits of {_MIN_SIZE} texts or more."
            )


def _exceeds(a: pd.Series, b: pd.Series) -> bool:
    """Whether Welch's 95% interval for the difference of the means lies above 0."""
    if a.std() == b.std() == 0:
        return bool(a.mean() > b.mean())
    summaries = [value for sample in (a, b) for value in (sample.mean(), sample.std(), len(sample))]
    test = stats.ttest_ind_from_stats(*summaries, equal_var=False, alternative="greater")
    return bool(test.pvalue < _LEVEL / 2)


def _furthest(lead: _Lead) -> Iterator[str]:
    def ranking(of: _Lead) -> list[tuple[str, pd.Series]]:
        shares = {d: of.curves(d, "variance_share").mean(axis=1) for d in of.domains}
        return sorted(shares.items(), key=lambda item: -item[1].mean())

    evidence, reference = lead.evidence, lead.evidence.reference
    (first, top), *rest = ranking(lead)
    against = "".join(f", against {share.mean():.1%} for {name}" for name, share in rest)
    figures = f"domain is {top.mean():.1%} of the variation, averaged over layers{against}."
    if lead.is_noise(first, "variance_share"):
        yield f"To {lead.model}, no domain is further from {reference} than sampling noise."
    elif not rest:
        yield f"Between {first} and {reference} in {lead.model}, {figures}"
    elif lead.can_tell and not _exceeds(top, rest[0][1]):
        yield f"The sample is too small to rank {first} and {rest[0][0]}."
        yield f"For {first} in {lead.model}, {figures}"
    else:
        yield f"To {lead.model}, {first} is furthest from {reference}: {figures}"
        others = {m: ranking(_Lead(evidence, m))[0][0] for m in evidence.trained_models[1:]}
        if differing := [f"{m} puts {name} first" for m, name in others.items() if name != first]:
            yield f"But {listing(differing)}."
        elif others:
            yield f"{listing(others)} {'agree' if len(others) > 1 else 'agrees'}."


def _separable(lead: _Lead) -> Iterator[str]:
    for domain in lead.domains:
        if lead.is_noise(domain, "a_distance"):
            yield f"For {domain}, a linear classifier does no better than chance on this sample."
            continue
        accuracy = 0.5 + lead.curves(domain, "a_distance").mean() / 4
        words = 0.5 + lead.evidence.rows("bag_of_words", domain=domain)["a_distance"].mean() / 4
        yield (
            f"A linear classifier on {lead.model} tells {domain} from {lead.evidence.reference} "
            f"{accuracy.min():.1%} to {accuracy.max():.1%} of the time, depending on the layer; "
            f"words alone give {words:.1%}."
        )


def _dominant(lead: _Lead) -> Iterator[str]:
    for domain in lead.domains:
        if lead.is_noise(domain, "variance_share"):
            yield f"For {domain}, at none that this sample can show."
            continue
        share, nmi = (lead.curves(domain, m).mean() for m in ("variance_share", "nmi"))
        clustered = list(nmi.index[nmi >= _CLUSTERS_CLEARLY])
        yield (
            f"For {domain}, domain's share is highest at "
            f"{layers_named(share.index[share >= _NEAR_PEAK * share.max()])} of {lead.model} "
            f"(up to {share.max():.0%}) and lowest at layer {share.idxmin()} ({share.min():.0%}); "
            f"k-means finds the domains at {layers_named(clustered) if clustered else 'no layer'}."
        )
    if not all(lead.is_noise(domain, "variance_share") for domain in lead.domains):
        yield "To select or cluster texts by domain, use a layer where the share is high."


_QUESTIONS = (
    ("Which domain is furthest from the reference?", "variance_share", _furthest),
    ("How well can the domains be told apart?", "a_distance", _separable),
    ("At which layers does domain dominate?", "variance_share", _dominant),
)


def _scale_warning(lead: _Lead) -> Iterator[Finding]:
    def verdicts(domain: str) -> list[str]:
        curves = {m: lead.curves(domain, m).to_numpy() for m in ("coral", "coral_relative")}
        return [rises_with_depth(own, measure).verdict for measure, own in curves.items()]

    if not {"coral", "coral_relative"} <= set(lead.evidence.study.measures) or not lead.can_tell:
        return
    if misled := [domain for domain in lead.domains if verdicts(domain) == ["holds", "fails"]]:
        yield Finding(
            "Does raw CORAL mislead here?",
            f"Yes. For {listing(misled)} it rises with depth in {lead.model}, but only with the "
            "scale of the activations: relative CORAL does not.",
            "measure-coral_relative",
        )


def _truncation_warning(evidence: Evidence) -> Iterator[Finding]:
    facts = evidence.rows("models")
    if (worst := facts.loc[facts["truncated"].idxmax()])["truncated"] > MUCH_TRUNCATION:
        yield Finding(
            "Did the models read the whole texts?",
            f"No. {worst['model']} cut {worst['truncated']:.0%} of {worst['domain']}, so only "
            "their beginnings count. Set `sentences: true` on that domain.",
            "models",
        )


def _overlap_warning(evidence: Evidence) -> Iterator[Finding]:
    shared = evidence.rows("bag_of_words").groupby("domain", sort=False)["shared"].mean()
    if parts := [f"{share:.0%} of {d}" for d, share in shared.items() if share > _MUCH_OVERLAP]:
        yield Finding(
            "Are the samples separate?",
            f"No. {listing(parts)} is also in the sample of {evidence.reference}, which makes the "
            "domains look closer than their own texts are.",
            "data",
        )
