"""What the report says of selections, and of how well the scorers find each domain."""

from collections.abc import Iterator

import pandas as pd

from layershift.config import SCORERS, Selection
from layershift.report.charts import Bars, Histogram, Lines
from layershift.report.evidence import Evidence
from layershift.report.listings import Listing, listing
from layershift.report.panels import Panel
from layershift.report.wording import Finding, brief
from layershift.segmentation import shortened

_MOST_ORIGINS, _ORIGINS_DRAWN = 30, 8
_BY_ORIGIN = {"file": "are from", "label": "have the label"}


def scores_panel(evidence: Evidence, selection: Selection) -> Panel:
    bins = evidence.rows("selection_scores", selection=selection.name)
    sides = {"selected": bins["selected"], "left out": bins["pool"] - bins["selected"]}
    rows = pd.concat(bins[["low", "high"]].assign(series=k, value=v) for k, v in sides.items())
    layer = evidence.selections[selection.name]["layer"]
    traits = SCORERS[selection.scorer]
    read = "" if layer is None else f", layer {layer} of {evidence.study.model_of(selection)}"
    return Panel(
        f"selection-{selection.name}",
        f"{selection.name}: {selection.scorer}{read}",
        "The outermost bars take in the tails.",
        Histogram(traits.score, list(sides), traits.is_logarithmic),
        rows,
    )


def origin_panels(evidence: Evidence, selection: Selection) -> Iterator[Panel]:
    for column, shares in _shares(evidence, selection):
        drawn = shares.head(_ORIGINS_DRAWN).rename_axis(index="name", columns="series")
        yield Panel(
            f"selection-{selection.name}-by-{column}",
            f"{selection.name}: the pool and the selection by {column}",
            "The most favoured first.",
            Bars("Share of the texts", list(drawn.index), list(drawn), is_grouped=True, format="%"),
            drawn.stack().reset_index(name="value"),
        )


def _shares(evidence: Evidence, selection: Selection) -> Iterator[tuple[str, pd.DataFrame]]:
    """By file and by label, where there are several: the shares of the pool and the selection."""
    rows = evidence.rows("selection_origins", selection=selection.name)
    for column in _BY_ORIGIN:
        counts = rows.groupby(column)[["pool", "selected"]].sum().rename(index={"": "(none)"})
        if len(shares := counts / counts.sum()) > 1:
            gains = shares["selected"] - shares["pool"]
            yield column, shares.loc[gains.sort_values(ascending=False, kind="stable").index]


def ends(evidence: Evidence, selection: Selection) -> Listing:
    summary = evidence.selections[selection.name]
    return listing(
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
    return listing(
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
    trials = evidence.rows("recovery").query("model != ''")
    for (model, pooling), results in trials.groupby(["model", "pooling"], sort=False):
        precision = results.groupby(["scorer", "layer"], sort=False)["precision"]
        rows = precision.agg(value="mean", low="min", high="max").reset_index()
        names = list(rows["scorer"].unique())
        yield Panel(
            f"recovery-{model}-{pooling}",
            f"Finding a hidden domain with {model} ({pooling})",
            "The mean over domains. Band: from the worst domain to the best.",
            Lines("Precision", names, names, from_zero=False, allows_log=False),
            rows.rename(columns={"scorer": "series"}).assign(
                depth=evidence.depth(model, rows["layer"])
            ),
        )


def _precisions(evidence: Evidence) -> pd.DataFrame:
    """[ways to score, domains], the best way first."""
    trials = evidence.rows("recovery")
    ways = [
        row.scorer
        + (f", layer {row.layer:.0f} of {row.model} ({row.pooling})" if row.model else "")
        for row in trials.itertuples()
    ]
    table = trials.assign(way=ways).pivot(index="way", columns="domain", values="precision")
    return table.loc[table.mean(axis=1).sort_values(ascending=False).index, evidence.domains]


def recovery(evidence: Evidence) -> Listing:
    sample = evidence.study.sample
    return listing(
        f"Each domain's first split is its target, and its other {sample.splits - 1} are mixed "
        "with those of the other domains. Precision is at the number of its texts in that mix.",
        (
            {"Scorer": way, "Mean": f"{row.mean():.3f}"} | {d: f"{v:.3f}" for d, v in row.items()}
            for way, row in _precisions(evidence).iterrows()
        ),
    )


def findings(evidence: Evidence) -> Iterator[Finding]:
    if evidence.study.compare_scorers:
        means = _precisions(evidence).mean(axis=1)
        on_words = means[means.index.isin(list(SCORERS))]
        yield Finding(
            "Which scorer finds a domain in a mixed pool?",
            f"The best on this sample is {means.index[0]}, with a mean precision of "
            f"{means.iloc[0]:.2f}. Without a model, {on_words.index[0]} has "
            f"{on_words.iloc[0]:.2f}; chance is {1 / len(evidence.domains):.2f}.",
            "recovery",
        )
    for selection in evidence.study.active_selections:
        rows = evidence.rows("selection_origins", selection=selection.name)
        counts = f"{rows['selected'].sum():,} of {rows['pool'].sum():,} texts"
        sentences = [f"It selected {counts}, by the scorer {selection.scorer}."]
        for column, shares in _shares(evidence, selection):
            pool, selected = shares.iloc[0]
            sentences.append(
                f"Of these, {selected:.0%} {_BY_ORIGIN[column]} {shares.index[0]}, against "
                f"{pool:.0%} of the pool."
            )
        yield brief(f"What did {selection.name} select?", sentences, f"selection-{selection.name}")
