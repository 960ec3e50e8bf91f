"""Warnings that a model's vectors mostly follow something other than what a text says."""

from collections.abc import Iterator

import pandas as pd

from layershift.report.evidence import Evidence
from layershift.report.wording import layers_named

_DOMINANT = 0.5  # of a layer's variance
_MUCH_PUNCTUATION, _CLEAR_LEAD = 0.1, 0.01
_MASSIVE = 5  # times the norm of the median token
_MEANS_WITH_FIRST = ("mean", "mean_without_prompt", "mean_sqrt_length", "weighted_mean")
_READING = ["model", "pooling"]


def first_token(evidence: Evidence) -> Iterator[str]:
    rows = _variance_sources(evidence)
    for (model, pooling), of in rows[rows["by_first_token"]].groupby(_READING, sort=False):
        yield (
            f"At {layers_named(of['layer'])} of {evidence.called(model)}, the first token's vector "
            f"is up to {of['norm_ratio'].max():,.0f} times as large as the others'. Under "
            f"`{pooling}`, up to {_percent(of['length_share'])} of the variance then follows a "
            "text's length."
        )
    if rows["by_first_token"].any():
        yield "That can hide a shift or feign one. Set `pooling: mean_without_first`."


def one_dimension(evidence: Evidence) -> Iterator[str]:
    rows = _variance_sources(evidence)
    rows = rows[(rows["dimension_share"] > _DOMINANT) & ~rows["by_first_token"]]
    for (model, pooling), of in rows.groupby(_READING, sort=False):
        top = of.loc[of["dimension_share"].idxmax()]
        where = evidence.called(model) + ("" if pooling == "given" else f" under `{pooling}`")
        if evidence.has_layers:
            where = f"{layers_named(of['layer'])} of {where}"
        yield (
            f"In {where}, one dimension holds most of the variance, with up to "
            f"{_percent(of['dimension_share'])} in dimension {top['dimension']}."
        )
    if len(rows):
        yield "Distances there say little of the others. `a_distance` weighs all of them alike."


def punctuation(evidence: Evidence) -> Iterator[str]:
    rows = _variance_sources(evidence).query("pooling == 'last'")
    least = (rows["pair_share"] + _CLEAR_LEAD).clip(lower=_MUCH_PUNCTUATION)
    rows = rows[rows["punctuation_share"] > least]
    for model, of in rows.groupby("model", sort=False):
        yield (
            f"At {layers_named(of['layer'])} of {evidence.called(model)}, whether a text ends in "
            "a full stop or other punctuation explains more of the variance under `last` than its "
            f"domain does (up to {_percent(of['punctuation_share'])})."
        )
    if len(rows):
        yield "K-means may then cluster by that. `pooling: mean_without_first` reads all the text."


def _variance_sources(evidence: Evidence) -> pd.DataFrame:
    rows = evidence.rows("variance_sources").query(
        "layer > 0" if evidence.has_layers else "layer == 0"
    )
    ratios = evidence.rows("first_token").set_index(["model", "layer"])["norm_ratio"].to_dict()
    ratio = [ratios.get(key, 0) for key in zip(rows["model"], rows["layer"], strict=True)]
    rows = rows.assign(norm_ratio=ratio)
    is_massive = (rows["norm_ratio"] > _MASSIVE) & rows["pooling"].isin(_MEANS_WITH_FIRST)
    return rows.assign(by_first_token=is_massive & (rows["length_share"] > _DOMINANT))


def _percent(shares: pd.Series) -> str:
    """The largest, rounded down so that it never claims all."""
    return f"{int(100 * shares.max())}%"
