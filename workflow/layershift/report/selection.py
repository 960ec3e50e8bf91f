"""What the report says of selections, and of how well the scorers find each domain."""

from collections.abc import Iterator

import pandas as pd

from layershift.config import SCORERS, Selection
from layershift.report import wording
from layershift.report.charts import Bars, Histogram, Lines
from layershift.report.evidence import Evidence
from layershift.report.listings import Listing, listing
from layershift.report.panels import Panel
from layershift.report.wording import Finding, brief, quoted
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
        f"{selection.name}: {wording.SCORERS[selection.scorer]}{read}",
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
    """Each scorer at its best, and then those that read vectors by layer."""
    best = _at_their_best(evidence).rename_axis("name").reset_index(name="value")
    yield Panel(
        "recovery",
        "Finding a hidden domain in a mixed pool",
        "The mean over domains, with each scorer at its best layer and model.",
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


def _precisions(evidence: Evidence) -> pd.DataFrame:
    """[scorers with the vectors that they read, domains], the best first."""
    trials = evidence.rows("recovery").replace({"scorer": wording.SCORERS})
    reads = [
        f"layer {row.layer:.0f} of {evidence.called(row.model)} ({row.pooling})"
        if row.model
        else ""
        for row in trials.itertuples()
    ]
    table = trials.assign(reads=reads).pivot_table("precision", ["scorer", "reads"], "domain")
    return table.loc[table.mean(axis=1).sort_values(ascending=False).index, evidence.domains]


def _at_their_best(evidence: Evidence) -> pd.Series:
    return _precisions(evidence).mean(axis=1).groupby("scorer", sort=False).first()


def recovery(evidence: Evidence) -> Listing:
    sample = evidence.study.sample
    return listing(
        f"Each domain's first split is its target, and its other {sample.splits - 1} are mixed "
        "with those of the other domains. Precision is at the number of its texts in that mix.",
        (
            {"Scorer": scorer, "Reads": reads or "words", "Mean": f"{row.mean():.1%}"}
            | {domain: f"{value:.1%}" for domain, value in row.items()}
            for (scorer, reads), row in _precisions(evidence).iterrows()
        ),
    )


def findings(evidence: Evidence) -> Iterator[Finding]:
    if evidence.study.compare_scorers:
        yield brief("Which scorer finds a domain in a mixed pool?", _best(evidence), "recovery")
    for selection in evidence.study.active_selections:
        rows = evidence.rows("selection_origins", selection=selection.name)
        counts = f"{rows['selected'].sum():,} of {rows['pool'].sum():,} texts"
        sentences = [f"It selected {counts}, with the {wording.SCORERS[selection.scorer]} scorer."]
        for column, shares in _shares(evidence, selection):
            pool, selected = shares.iloc[0]
            sentences.append(
                f"Of these, {selected:.0%} {_BY_ORIGIN[column]} {quoted(shares.index[0])}, "
                f"against {pool:.0%} of the pool."
            )
        question = f"Which texts did the selection {quoted(selection.name)} choose?"
        yield brief(question, sentences, f"selection-{selection.name}")


def _best(evidence: Evidence) -> Iterator[str]:
    means = _precisions(evidence).mean(axis=1)
    scorer, reads = means.index[0]
    yield (
        f"On this sample, none beats the {scorer} scorer{f' at {reads}' if reads else ''}: its "
        f"mean precision is {means.iloc[0]:.0%}, and chance gives {1 / len(evidence.domains):.0%}."
    )
    if reads:
        on_words = means.xs("", level="reads")
        yield f"Without a model, the {on_words.index[0]} scorer reaches {on_words.iloc[0]:.0%}."
