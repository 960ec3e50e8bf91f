"""At which layers the domains differ: the sentences, and the charts of their numbers."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from layershift.measures.counts import LEVEL
from layershift.report import anchors
from layershift.report.evidence import Evidence, rows_with
from layershift.report.layers.certainty import TOO_SMALL, can_tell, is_noise, separation
from layershift.report.layers.panels import BAND, FLOOR, domain_palette, spread
from layershift.report.paper.claim_rules import rises_with_depth
from layershift.report.render.by_layer import Lines
from layershift.report.render.charts import MOST_LINES
from layershift.report.render.layout import Block, Panel
from layershift.report.shift.comparison import (
    Comparison,
    against,
    assessed_domains,
    assessed_first,
    comparisons_of,
    ranking_note,
)
from layershift.report.shift.findings import MOST_DESCRIBED
from layershift.report.wording import MEASURES, Finding, brief, layers_named, listing, quoted

_NEAR_PEAK = 0.9
_CLUSTERS_CLEARLY = 0.5
_CORALS = ("coral", "coral_relative")


class _Lead:
    """A model that the findings speak of, under its first pooling, from layer 1 up.

    `domains` are those that matter most: the assessed ones, the newest, or the most shifted.
    """

    def __init__(self, evidence: Evidence, model: str) -> None:
        self.evidence, self.model, self.pooling = evidence, model, evidence.default_pooling[model]
        self.title = evidence.called(model)
        self.found = [c for c in comparisons_of(evidence, model) if c.is_main and c.shift]
        ranked = [each.domain for each in assessed_first(self.found)]
        self.domains = (ranked or evidence.compared)[:MOST_DESCRIBED]

    def curves(self, domain: str, measure: str) -> pd.DataFrame:
        return self.evidence.curves(self.model, self.pooling, domain, measure).loc[:, 1:]

    def accuracy(self, domain: str) -> pd.DataFrame:
        return 0.5 + self.curves(domain, "a_distance") / 4

    def floor(self, domain: str) -> pd.Series:
        """The noise floor of the variance share by layer, which is empty with one split."""
        floor = self.evidence.floor(self.model, self.pooling, domain, "variance_share")
        return pd.Series(dtype=float) if floor is None else floor.loc[:, 1:].mean()

    def clustered_layers(self, domain: str) -> list[int]:
        nmi = self.curves(domain, "nmi").mean()
        return list(nmi.index[nmi >= _CLUSTERS_CLEARLY])

    def is_noise(self, domain: str, measure: str) -> bool:
        """Small splits give large values by chance alone, so there the shift's test decides."""
        if can_tell(self.evidence, domain):
            return is_noise(self.evidence, self.model, self.pooling, domain, measure)
        shifts = self.evidence.rows("shift", model=self.model)
        direct = rows_with(shifts, reference=self.evidence.reference, domain=domain)
        return bool((direct if len(direct) else shifts)["p_adjusted"].min() > LEVEL)

    def clearest_first(self, measure: str) -> list[str]:
        """The domains that this measure tells from the first come before the others."""

        def is_alike(domain: str) -> bool:
            if measure == "nmi":
                return not self.clustered_layers(domain)
            is_separated = measure == "a_distance" and self.separation(domain)
            return self.is_noise(domain, measure) and not is_separated

        return sorted(self.domains, key=is_alike)

    def separation(self, domain: str) -> str | None:
        return separation(self.evidence, self.model, domain)

    def lines(self, curves: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
        parts = (
            spread(self.evidence, self.model, curves(d)).assign(series=d) for d in self.domains
        )
        return pd.concat(parts)


def layer_findings(evidence: Evidence) -> Iterator[Finding]:
    if not evidence.compared:
        return
    lead = _Lead(evidence, evidence.trained_models[0])
    gaps = evidence.gaps_note(lead.model, evidence.kept_layers(lead.model))
    for question, measure, answer in _QUESTIONS:
        if measure not in (*evidence.study.measures, "nmi"):
            yield Finding(question, f"Add `{measure}` to `measures`.", anchors.SETTINGS)
        elif said := [own for d in lead.clearest_first(measure) if (own := [*answer(lead, d)])]:
            others = (sentence for own in said[1:] for sentence in own)
            yield brief(question, said[0], f"measure-{measure}", others).noting(gaps)
    if misled := _misled(lead):
        yield Finding(
            "Does raw CORAL mislead here?",
            f"Yes. For {listing(map(quoted, misled))} it tends to be higher at the upper layers "
            f"of {lead.title}, but only with the scale of the activations: relative CORAL does not "
            "clearly rise.",
            "measure-coral_relative",
        )


def layer_blocks(evidence: Evidence) -> Iterator[Block]:
    """The places of those findings."""
    if not evidence.compared:
        return
    lead = _Lead(evidence, evidence.trained_models[0])
    if "a_distance" in evidence.study.measures:
        yield Block(anchor="measure-a_distance", panels=[_accuracy_panel(lead)])
    if "variance_share" in evidence.study.measures:
        yield Block(anchor="measure-variance_share", panels=[_share_panel(lead)])


def layer_folds(evidence: Evidence) -> Iterator[Block]:
    if not evidence.compared:
        return
    lead = _Lead(evidence, evidence.trained_models[0])
    nmi = _panel(lead, "nmi")
    rule = f"K-means separates two domains where the line reaches {_CLUSTERS_CLEARLY}."
    nmi = replace(nmi, note=f"{rule} {nmi.note}".rstrip())
    yield Block("Where k-means finds the domains", "measure-nmi", panels=[nmi])
    if _misled(lead):
        panels = [_panel(lead, measure) for measure in _CORALS]
        yield Block("Raw and relative CORAL disagree", "measure-coral_relative", panels=panels)


def _panel(lead: _Lead, measure: str) -> Panel:
    title = MEASURES[measure][0]
    return Panel(
        f"layers-{measure}",
        f"{title} against {lead.evidence.reference}, in {lead.title}",
        _note(lead),
        Lines(title, lead.domains, _palette(lead), allows_log=False),
        lead.lines(lambda domain: lead.curves(domain, measure)),
    )


def _share_panel(lead: _Lead) -> Panel:
    panel = _panel(lead, "variance_share")
    assert isinstance(panel.chart, Lines)
    floors = pd.concat([lead.floor(domain) for domain in lead.domains])
    chart = replace(panel.chart, format="~%")
    if floors.empty:
        return replace(panel, chart=chart)
    return replace(
        panel,
        note=f"{FLOOR} {panel.note}",
        chart=replace(chart, floor_title="Noise floor"),
        rows=panel.rows.assign(floor=floors.to_numpy()),
    )


def _accuracy_panel(lead: _Lead) -> Panel:
    rows = lead.lines(lead.accuracy)
    rows["floor"] = [_by_words(lead.evidence, domain) for domain in rows["series"]]
    floor = "Words alone" if rows["floor"].notna().any() else ""
    return Panel(
        "layers-accuracy",
        f"Telling each domain from {lead.evidence.reference}, in {lead.title}",
        f"Chance is 50%. {'Dashed: words alone. ' if floor else ''}{_note(lead)}",
        Lines("Accuracy", lead.domains, _palette(lead), floor, False, False, "~%"),
        rows,
    )


def _palette(lead: _Lead) -> list[str]:
    """Of many domains, two might have one colour."""
    palette = domain_palette(lead.evidence)
    return palette if len(palette) <= MOST_LINES + 1 else lead.domains


def _note(lead: _Lead) -> str:
    notes = [BAND] if lead.evidence.study.sample.splits > 1 else []
    if len(lead.domains) < len(lead.evidence.compared):
        notes += _which_are_drawn(lead)
    if lead.evidence.poolings(lead.model)[1:]:
        notes.append(f"The pooling is {lead.pooling}.")
    return " ".join(notes)


def _which_are_drawn(lead: _Lead) -> Iterator[str]:
    """The reasons are those by which `assessed_first` ranks them."""
    evidence, assessed = lead.evidence, assessed_domains(lead.evidence)
    reference = f" from {against(evidence)}" if evidence.study.pairs == "previous" else ""
    largest = f"have the largest shift{reference}"

    def reason(each: Comparison) -> str:
        if each.differs and each.domain in assessed:
            return "are assessed"
        is_newest = each.differs and each.domain in evidence.periods
        return f"are the newest that differ{reference}" if is_newest else largest

    drawn = assessed_first(lead.found)[:MOST_DESCRIBED]
    reasons = list(dict.fromkeys(map(reason, drawn))) or ["come first"]
    yield f"Of {len(evidence.compared)} domains, these {' or '.join(reasons)}."
    if largest in reasons:
        yield from ranking_note(lead.found)


def _by_words(evidence: Evidence, domain: str) -> float:
    return float(0.5 + evidence.rows("bag_of_words", domain=domain)["a_distance"].mean() / 4)


def _separable(lead: _Lead, domain: str) -> Iterator[str]:
    evidence = lead.evidence

    def accuracy(of: _Lead) -> str:
        by_layer = of.accuracy(domain).mean()
        return " to ".join(dict.fromkeys(f"{v:.1%}" for v in (by_layer.min(), by_layer.max())))

    yield (
        f"A linear classifier on one layer of {lead.title} tells {quoted(domain)} from "
        f"{quoted(evidence.reference)} {accuracy(lead)} of the time."
    )
    if not can_tell(evidence, domain):
        yield TOO_SMALL
    elif lead.is_noise(domain, "a_distance") and not lead.separation(domain):
        yield "This sample cannot tell that from chance."
    if not np.isnan(words := _by_words(evidence, domain)):
        yield f"Words alone give {words:.1%}."
    for model in [m for m in evidence.models if m not in evidence.trained_models][:1]:
        yield f"Random weights give {accuracy(_Lead(evidence, model))}."


def _dominant(lead: _Lead, domain: str) -> Iterator[str]:
    doubts = [] if can_tell(lead.evidence, domain) else [TOO_SMALL]
    share, floor = lead.curves(domain, "variance_share").mean(), lead.floor(domain)
    pair = f"{quoted(domain)} against {quoted(lead.evidence.reference)}"
    if lead.is_noise(domain, "variance_share"):
        noise = f", and the noise floor {floor.mean():.1%}" if len(floor) else ""
        yield (
            f"For {pair}, this sample cannot tell the domain's share of the variance from sampling "
            f"noise: over the layers it averages {share.mean():.1%}{noise}."
        )
        if reason := lead.separation(domain):
            yield f"It differs all the same: {reason}."
        yield from doubts
        return
    yield (
        f"For {pair}, the domain's share of the variance is highest at layer "
        f"{share.idxmax()} of {lead.title}, where it is {share.max():.1%}."
    )
    yield from doubts
    if near := list(share.index[share >= _NEAR_PEAK * share.max()].drop(share.idxmax())):
        yield f"It is nearly as high at {layers_named(near)}."


def _clustered(lead: _Lead, domain: str) -> Iterator[str]:
    if not can_tell(lead.evidence, domain):
        return
    nmi = lead.curves(domain, "nmi").mean()
    pair = f"{quoted(domain)} from {quoted(lead.evidence.reference)}"
    if clustered := lead.clustered_layers(domain):
        yield f"K-means separates {pair} at {layers_named(clustered)} of {lead.title}."
        yield f"It does best at layer {nmi.idxmax()}, with an NMI of {nmi.max():.2f}."
    else:
        yield f"K-means separates {pair} at no layer: its mean NMI is at most {nmi.max():.2f}."


_QUESTIONS = (
    ("How well can the domains be told apart?", "a_distance", _separable),
    ("At which layers does the domain dominate?", "variance_share", _dominant),
    ("Which layer is best for clustering texts by domain?", "nmi", _clustered),
)


def _misled(lead: _Lead) -> list[str]:
    """The domains whose CORAL rises only with the scale."""

    def verdicts(domain: str) -> list[str]:
        return [rises_with_depth(lead.curves(domain, m).to_numpy(), m).verdict for m in _CORALS]

    if not set(_CORALS) <= set(lead.evidence.study.measures):
        return []
    shifted = (
        d for d in lead.domains if can_tell(lead.evidence, d) and not lead.is_noise(d, "coral")
    )
    return [domain for domain in shifted if verdicts(domain) == ["holds", "fails"]]
