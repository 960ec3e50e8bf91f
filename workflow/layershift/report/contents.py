"""What a report holds, in the order that it is read."""

import dataclasses
from collections.abc import Iterator

import pandas as pd

from layershift.report import listings, panels, paper
from layershift.report.claims import CLAIMS
from layershift.report.evidence import Evidence
from layershift.report.layout import Block, Section
from layershift.report.overview import introduction, overview
from layershift.report.questions import questions
from layershift.report.wording import listing, quoted


def sections(
    evidence: Evidence, claims: pd.DataFrame, figures: list[paper.Figure]
) -> list[Section]:
    """The first is the overview."""
    later = [
        *questions(evidence),
        Section(
            "All measurements",
            "measurements",
            folds=list(_measurements(evidence, claims)),
            has_controls=True,
        ),
        Section("About this study", "about", folds=list(_about(evidence, figures))),
    ]
    first = Section("", "findings", introduction(evidence), [overview(evidence)])
    return [first, *(each for each in later if each.introduction or each.blocks or each.folds)]


def _measurements(evidence: Evidence, claims: pd.DataFrame) -> Iterator[Block]:
    yield from measure_blocks(evidence)
    yield from _probes(evidence)
    if evidence.compared or evidence.probes:
        yield claims_block(claims)
        tables = [listings.models(evidence), listings.tokens(evidence)]
        yield Block("Models", "models", listings=tables)


def claims_block(claims: pd.DataFrame) -> Block:
    note = (
        "The claims of Kashyap et al. 2021, put to this study by fixed rules. The paper speaks "
        "of CORAL, CMD and MK-MMD; the other measures are controls. Select a verdict to see "
        "its evidence."
    )
    tables = [listings.claim(claims, name) for name in CLAIMS]
    return Block("The paper's claims", "claims", [note], listings=tables)


def measure_blocks(evidence: Evidence) -> Iterator[Block]:
    if evidence.compared:
        yield from _divergence(evidence)
        yield Block("Clustering", "clustering", panels=panels.measure_panels(evidence, "nmi"))
        yield _pca(evidence)
    if evidence.compared and evidence.texts:
        yield _texts(evidence)


def _divergence(evidence: Evidence) -> Iterator[Block]:
    note = (
        "Layer 0 is the embedding layer. The noise floor is what a measure gives between two "
        "splits of one domain. A low divergence does not make a better encoder: a collapsed model "
        "has none."
    )
    measures = panels.shown_measures(evidence)
    charts = [panel for measure in measures for panel in panels.measure_panels(evidence, measure)]
    baseline = [listings.bag_of_words(evidence)] if "a_distance" in measures else []
    yield Block("Divergence by layer", "divergence", [note], charts, baseline)
    yield Block("Activation scale", "scale", panels=panels.scale_panels(evidence))
    if len(evidence.rows("significance")):
        yield Block("Permutation tests", "significance", listings=[listings.significance(evidence)])


def _views(evidence: Evidence) -> list[tuple[str, str]]:
    return [(model, pooling) for model in evidence.models for pooling in evidence.poolings(model)]


def _pca(evidence: Evidence) -> Block:
    return Block(
        "The texts as points (PCA)",
        "pca",
        ["One model and one domain at a time: the chosen ones, or else the first."],
        [panels.pca_panel(evidence, *v, d) for v in _views(evidence) for d in evidence.compared],
    )


def _texts(evidence: Evidence) -> Block:
    note = (
        "Typicality is +1 at the domain's own mean, and below 0 nearer another domain's. It is "
        "taken at the layer that best separates the domains, in the chosen model or else the first."
    )
    tables = []
    for model, pooling in _views(evidence):
        for domain in evidence.texts:
            tags = {"only_model": model, "only_pooling": pooling}
            tags |= {} if domain == evidence.reference else {"domain": domain}
            table = listings.typical_texts(evidence, model, pooling, domain)
            tables.append(dataclasses.replace(table, shown_under=tags))
    return Block("Typical texts", "texts", [note], listings=tables)


def _probes(evidence: Evidence) -> Iterator[Block]:
    note = (
        "The probe is trained on its source domain alone, so a lower score elsewhere may also come "
        "from other labelling habits. It has test sets of its own, whichever domain is chosen."
    )
    for probe in evidence.probes:
        models = evidence.study.models_of(probe)
        charts = [panels.probe_panel(evidence, probe, model) for model in models]
        charts += [p for m in models for p in panels.probe_detail_panels(evidence, probe, m)]
        tables = (listings.best_layers, listings.losing_labels, listings.probe_data)
        corpora = {"train": probe.train.corpus} | {test.name: test.corpus for test in probe.test}
        yield Block(
            f"The probe {quoted(probe.name)}",
            f"probing-{probe.name}",
            [note, *evidence.caveats(corpora)],
            charts,
            [table(evidence, probe) for table in tables],
            tags={"model": models},
            absent=f"This probe was run only on {listing(models)}, not on the chosen model.",
        )


def _about(evidence: Evidence, figures: list[paper.Figure]) -> Iterator[Block]:
    if figures:
        yield figures_block(evidence, figures)
    tables = (listings.samples, listings.skipped, listings.corpora, listings.revisions)
    notes = evidence.caveats({name: [name] for name in evidence.corpora})
    yield Block("Data", "data", notes, listings=[table(evidence) for table in tables])


def figures_block(evidence: Evidence, figures: list[paper.Figure]) -> Block:
    return Block(
        "Beside the paper",
        "paper",
        ["This study's counterpart of each figure and table in Kashyap et al. 2021."],
        listings=list(paper.tables(evidence).values()),
        folds=list(map(_figure, figures)),
    )


def _figure(figure: paper.Figure) -> Block:
    heading, anchor = f"Figure {figure.number}. {figure.caption}", f"figure-{figure.number}"
    if figure.missing:
        lacks = f"The study lacks {', '.join(figure.missing)}."
        return Block(f"{heading} (not run)", anchor, [lacks])
    if "only_model" in (tags := figure.panels[0].tags):
        place = f"pca&model={tags['only_model']}&domain={tags['only_domain']}"
        return Block(heading, anchor, link=("Show it among the measurements", place))
    return Block(heading, anchor, panels=figure.panels)
