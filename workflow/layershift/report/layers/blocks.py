"""Every layer-by-layer measurement, with its tables and its place on the page."""

import dataclasses
from collections.abc import Iterator

from layershift.measures.counts import LEVEL
from layershift.report.evidence import Evidence
from layershift.report.layers.panels import measure_panels, pca_panel, scale_panels, shown_measures
from layershift.report.render.layout import Block, Listing, listing_of
from layershift.report.wording import MEASURES, layer_ranges, quoted


def significance(evidence: Evidence) -> Listing:
    tests = evidence.rows("significance").query("reference != domain")
    rows = []
    for (*keys, measure), results in tests.groupby(
        ["model", "pooling", "domain", "measure"], sort=False
    ):
        splits = results["split"].nunique()
        found = (results["p_adjusted"] <= LEVEL).groupby(results["layer"]).sum()
        columns = {"In every split": found == splits, "In some": (found > 0) & (found < splits)}
        rows.append(
            dict(zip(("Model", "Pooling", "Domain"), keys, strict=True))
            | {"Measure": MEASURES[measure][0]}
            | {name: layer_ranges(found.index[which]) or "none" for name, which in columns.items()}
        )
    caption = (
        f"The layers where the domain differs from {quoted(evidence.reference)}: p ≤ {LEVEL} over "
        f"{evidence.study.permutations} permutations, corrected across layers."
    )
    return listing_of(caption, rows)


def bag_of_words(evidence: Evidence) -> Listing:
    splits = evidence.rows("bag_of_words").groupby("domain", sort=False)["a_distance"]
    return listing_of(
        f"The A-distance of each domain from {quoted(evidence.reference)} by TF-IDF counts, with "
        "no language model.",
        (
            {"Domain": d, "A-distance": f"{v.mean():.2f}", "Accuracy": f"{0.5 + v.mean() / 4:.1%}"}
            for d, v in splits
        ),
    )


def typical_texts(evidence: Evidence, model: str, pooling: str, domain: str) -> Listing:
    ends = evidence.rows("typicality", model=model, pooling=pooling, domain=domain)
    return listing_of(
        f"{domain}, at layer {ends['layer'].iloc[0]} of {evidence.title(model, pooling)}",
        (
            {
                "": "most typical" if rank < len(ends) / 2 else "least typical",
                "Typicality": f"{end.typicality:+.2f}",
                "Text": evidence.texts[domain][end.row],
            }
            for rank, end in enumerate(ends.itertuples())
        ),
    )


def reference_note(evidence: Evidence) -> str:
    """Where the measures are of other pairs than the shift, a sentence that says so."""
    shift = {"previous": "each with the one before it", "all": "all pairs"}
    if len(evidence.compared) < 2 or evidence.study.pairs not in shift:
        return ""
    return (
        f"The measures by layer compare every domain with the first, {quoted(evidence.reference)}, "
        f"whereas the shift compares {shift[evidence.study.pairs]}."
    )


def measure_blocks(evidence: Evidence) -> Iterator[Block]:
    if evidence.compared:
        yield from _divergence(evidence)
        yield Block("Clustering", "clustering", panels=measure_panels(evidence, "nmi"))
        yield _pca(evidence)
    if evidence.compared and evidence.texts:
        yield _texts(evidence)


def _divergence(evidence: Evidence) -> Iterator[Block]:
    note = (
        "Layer 0 is the embedding layer. The noise floor is what a measure gives between two "
        "splits of one domain. A low divergence does not make a better encoder: a collapsed model "
        "has none."
    )
    measures = shown_measures(evidence)
    charts = [panel for measure in measures for panel in measure_panels(evidence, measure)]
    baseline = [bag_of_words(evidence)] if "a_distance" in measures else []
    yield Block("Divergence by layer", "divergence", [note], charts, baseline)
    yield Block("Activation scale", "scale", panels=scale_panels(evidence))
    if len(evidence.rows("significance")):
        yield Block("Permutation tests", "significance", listings=[significance(evidence)])


def _views(evidence: Evidence) -> list[tuple[str, str]]:
    return [(model, pooling) for model in evidence.models for pooling in evidence.poolings(model)]


def _pca(evidence: Evidence) -> Block:
    return Block(
        "The texts as points (PCA)",
        "pca",
        ["One model and one domain at a time: the chosen ones, or else the first."],
        [pca_panel(evidence, *v, d) for v in _views(evidence) for d in evidence.compared],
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
            table = typical_texts(evidence, model, pooling, domain)
            tables.append(dataclasses.replace(table, shown_under=tags))
    return Block("Typical texts", "texts", [note], listings=tables)
