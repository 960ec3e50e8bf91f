"""The charts and tables of selections, and of how well the scorers find each domain."""

from collections.abc import Iterator

import pandas as pd

from layershift.config import SCORERS, Selection
from layershift.report import anchors, wording
from layershift.report.evidence import Evidence
from layershift.report.render.by_layer import Lines
from layershift.report.render.charts import Bars, Histogram
from layershift.report.render.layout import Block, Listing, Panel, listing_of
from layershift.report.selection.scores import chance, origin_shares, precisions
from layershift.segmentation import shortened

_MOST_ORIGINS, _ORIGINS_DRAWN = 30, 8


def scores_panel(evidence: Evidence, selection: Selection) -> Panel:
    bins = evidence.rows("selection_scores", selection=selection.name)
    sides = {"selected": bins["selected"], "left out": bins["pool"] - bins["selected"]}
    rows = pd.concat(bins[["low", "high"]].assign(series=k, value=v) for k, v in sides.items())
    layer = evidence.selections[selection.name]["layer"]
    traits = SCORERS[selection.scorer]
    read = "" if layer is None else f", layer {layer} of {evidence.study.model_of(selection)}"
    return Panel(
        f"selection-{selection.name}",
        f"{selection.name}: {wording.SCORERS[selection.scorer]}{read}",
        "The outermost bars take in the tails.",
        Histogram(traits.score, list(sides), traits.is_logarithmic),
        rows,
    )


def origin_panels(evidence: Evidence, selection: Selection) -> Iterator[Panel]:
    for column, shares in origin_shares(evidence, selection):
        drawn = shares.head(_ORIGINS_DRAWN).rename_axis(index="name", columns="series")
        yield Panel(
            f"selection-{selection.name}-by-{column}",
            f"{selection.name}: the pool and the selection by {column}",
            "The most favoured first."
            + (f" These are {len(drawn)} of {len(shares)}." if len(drawn) < len(shares) else ""),
            Bars("Share of the texts", list(drawn.index), list(drawn), is_grouped=True, format="%"),
            drawn.stack().reset_index(name="value"),
        )


def ends(evidence: Evidence, selection: Selection) -> Listing:
    summary = evidence.selections[selection.name]
    return listing_of(
        "Both ends of the ranking.",
        (
            {
                "": end,
                "Score": f"{row['score']:.3g}",
                "Text": shortened(row["text"]),
                "Source": row["source"],
            }
            for end in ("best", "worst")
            for row in summary[end]
            if evidence.study.report.show_texts
        ),
    )


def origins(evidence: Evidence, selection: Selection) -> Listing:
    rows = evidence.rows("selection_origins", selection=selection.name)
    return listing_of(
        f"Where the texts come from{', the largest parts' if len(rows) > _MOST_ORIGINS else ''}. "
        + evidence.selections[selection.name]["remarks"],
        (
            {"File": row.file}
            | ({"Label": row.label} if rows["label"].any() else {})
            | {"In the pool": f"{row.pool:,}", "Selected": f"{row.selected:,}"}
            | {"Share selected": f"{row.selected / row.pool:.0%}"}
            for row in rows.nlargest(_MOST_ORIGINS, "pool").sort_index().itertuples()
        ),
    )


def recovery_panels(evidence: Evidence) -> Iterator[Panel]:
    """Each scorer at its best, and then those that read vectors by layer."""
    best = _at_their_best(evidence).rename_axis("name").reset_index(name="value")
    yield Panel(
        "recovery",
        "Finding a hidden domain in a mixed pool",
        "The mean over domains, with each scorer at its best layer and model. "
        f"Chance gives {chance(evidence):.0%}.",
        Bars("Precision", list(best["name"]), ["precision"], format="~%"),
        best.assign(series="precision"),
    )
    trials = evidence.rows("recovery").query("model != ''").replace({"scorer": wording.SCORERS})
    for (model, pooling), results in trials.groupby(["model", "pooling"], sort=False):
        precision = results.groupby(["scorer", "layer"], sort=False)["precision"]
        rows = precision.agg(value="mean", low="min", high="max").reset_index()
        names = list(rows["scorer"].unique())
        yield Panel(
            f"recovery-{model}-{pooling}",
            f"Finding a hidden domain with {model} ({pooling})",
            "The mean over domains. Band: from the worst domain to the best.",
            Lines("Precision", names, names, from_zero=False, allows_log=False, format="~%"),
            rows.rename(columns={"scorer": "series"}).assign(
                depth=evidence.depth(model, rows["layer"])
            ),
        )


def _at_their_best(evidence: Evidence) -> pd.Series:
    return precisions(evidence).mean(axis=1).groupby("scorer", sort=False).first()


def recovery(evidence: Evidence) -> Listing:
    sample = evidence.study.sample
    return listing_of(
        f"Each domain's first split is its target, and its other {sample.splits - 1} are mixed "
        "with those of the other domains. Precision is at the number of its texts in that mix.",
        (
            {"Scorer": scorer, "Reads": reads or "words", "Mean": f"{row.mean():.1%}"}
            | {domain: f"{value:.1%}" for domain, value in row.items()}
            for (scorer, reads), row in precisions(evidence).iterrows()
        ),
    )


def selection_blocks(evidence: Evidence) -> Iterator[Block]:
    study = evidence.study
    if study.compare_scorers:
        first, *others = recovery_panels(evidence)
        tables = [recovery(evidence)]
        every = Block("Every scorer at every layer", "scorers", panels=others, listings=tables)
        yield Block(anchor="recovery", panels=[first], folds=[every], is_key=True)
    for chosen in study.active_selections:
        anchor = anchors.selection(chosen.name)
        first, *others = (
            *origin_panels(evidence, chosen),
            scores_panel(evidence, chosen),
        )
        tables = [ends(evidence, chosen), origins(evidence, chosen)]
        more = Block("The scores and the texts", f"{anchor}-texts", panels=others, listings=tables)
        yield Block(anchor=anchor, panels=[first], folds=[more], is_key=True)
