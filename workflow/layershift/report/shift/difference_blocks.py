"""The charts and tables of the ways in which a domain differs, each beside its sentences."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from layershift.measures.terms import is_telling
from layershift.report.render.by_layer import Lines
from layershift.report.render.charts import Bars
from layershift.report.render.layout import Block, Listing, Panel, Section, listing_of
from layershift.report.shift.blocks import comparison_listing
from layershift.report.shift.comparison import FACTORS, Comparison
from layershift.report.shift.difference_findings import (
    MOST_NAMED,
    NO_CHANGES,
    anchor,
    aspects,
    described,
    question,
)
from layershift.report.wording import SURFACE_FEATURES, brief, listing, readable, share

_TERMS_DRAWN, _TOPICS_SHOWN = 8, 4  # of each side
_HEADINGS = {
    "terms": "Terms",
    "topics": "Topics",
    "surface": "Length and formatting",
    "follows": "What explains the shift at each layer",
}


def difference_block(each: Comparison) -> Block:
    """The most telling aspect, with the others on demand."""
    said, follows = aspects(each), list(_follows_panels(each))
    other_models = Block("In the other models", f"{anchor(each)}-models", panels=follows[1:])
    parts = {
        "terms": Block(panels=list(_terms_panels(each))),
        "topics": Block(panels=list(_topics_panels(each)), listings=[_topics(each)]),
        "surface": Block(listings=[_surface(each)]),
        "follows": Block(panels=follows[:1], folds=[other_models] if follows[1:] else []),
    }

    def told(aspect: str, asked: str, **fields: Any) -> Block:
        finding = brief(asked, said.get(aspect, ()), anchor(each))
        return dataclasses.replace(parts[aspect], findings=[finding], **fields)

    first, *others = [*said, *(a for a in parts if a not in said and parts[a].panels)]
    folds = [told(a, "", heading=_HEADINGS[a], anchor=f"{anchor(each)}-{a}") for a in others]
    return told(first, question(each), anchor=anchor(each), folds=[*parts[first].folds, *folds])


def _name(each: Comparison) -> str:
    return anchor(each).removeprefix("changes-")


def _terms_panels(each: Comparison) -> Iterator[Panel]:
    terms = [
        term
        for side in (False, True)
        for rank, term in enumerate(each.telling_terms(_TERMS_DRAWN, side))
        if rank < MOST_NAMED or is_telling(term)  # or a function word would outdo the named terms
    ]
    if not terms:
        return
    ranked = each.rows("terms").set_index("term")["score"][terms].sort_values(ascending=False)
    sides, names = [each.reference, each.domain], list(map(readable, ranked.index))
    scores = ranked.to_numpy()
    yield Panel(
        f"terms-{_name(each)}",
        f"Terms: {each.title}",
        "At a false discovery rate of 5%. Function words are shown only if few other terms differ.",
        Bars("Weighted log-odds (z-score)", names, sides, format="~f"),
        pd.DataFrame(
            {"name": names, "series": np.where(scores > 0, *sides[::-1]), "value": scores}
        ),
    )


def _topics_panels(each: Comparison) -> Iterator[Panel]:
    if (topics := _shown_topics(each)).empty:
        return
    sides = [each.reference, each.domain]
    names = [f"{row.topic}: {readable(row.terms)}".rstrip(": ") for row in topics.itertuples()]
    which = (
        f" These are {len(topics)} of {len(each.topics)}: those that are new or gone, and then "
        "those that grew or shrank most."
        if len(topics) < len(each.topics)
        else ""
    )
    shares = topics[["reference_share", "share"]].set_axis(sides, axis=1).set_axis(names)
    yield Panel(
        f"topics-{_name(each)}",
        f"Topics: {each.title}",
        f"The clusters in {each.model_title} that changed.{which}",
        Bars("Share of the texts", names, sides, is_grouped=True, format="%"),
        shares.stack().rename_axis(["name", "series"]).reset_index(name="value"),
    )


def _follows_panels(each: Comparison) -> Iterator[Panel]:
    evidence = each.evidence
    for model in evidence.trained_models if evidence.has_layers else ():
        own = dataclasses.replace(each, model=model)
        if (follows := own.follows.rename(columns=FACTORS)).empty:
            continue
        long, factors = follows.reset_index().melt("layer", var_name="series"), [*FACTORS.values()]
        depth = evidence.depth(model, long["layer"])
        yield Panel(
            f"follows-{_name(each)}" + ("" if model == each.model else f"-{model}"),
            f"What explains the shift in {evidence.title(model)}: {each.title}",
            " ".join(_follows_notes(own)),
            Lines(
                "Share of the gap explained", list(follows), factors, allows_log=False, format="~%"
            ),
            long.assign(depth=depth, low=long["value"], high=long["value"]),
        )


def _follows_notes(each: Comparison) -> Iterator[str]:
    yield "Each kind of feature alone. They overlap, so the shares need not add up to 100%."
    if alike := [FACTORS[name] for name in each.follows if name not in each.changed_factors]:
        yield f"The {listing(alike)} do not clearly differ, and so get no credit for their share."


def _shown_topics(each: Comparison) -> pd.DataFrame:
    has_grown = each.topics["share"] > each.topics["reference_share"]
    return pd.concat(each.topics[side].head(_TOPICS_SHOWN) for side in (has_grown, ~has_grown))


def _topics(each: Comparison) -> Listing:
    shown = _shown_topics(each)
    return listing_of(
        f"Topics that changed, in {each.model_title}: {len(shown)} of {len(each.topics)}.",
        (
            {"Topic": row.topic, "Change": row.change}
            | {
                f"In {each.reference}": share(row.reference_share),
                f"In {each.domain}": share(row.share),
            }
            | (
                {"Terms": readable(row.terms), "Examples": re.sub("(?m)^", "• ", row.examples)}
                if row.examples
                else {}
            )
            for row in shown.itertuples()
        ),
    )


def _surface(each: Comparison) -> Listing:
    return listing_of(
        "The surface features that differ, the clearest first.",
        (
            {
                "Feature": feature.title,
                f"In {each.reference}": feature.format(row.reference_value),
                f"In {each.domain}": feature.format(row.value),
            }
            for row in each.surface.itertuples()
            for feature in [SURFACE_FEATURES[row.feature]]
        ),
    )


def differences_section(found: list[Comparison]) -> Section:
    title, anchor = "In what way does it differ?", "ways"
    if not found:
        return Section(title, anchor)
    largest = described(found)
    # Of all pairs, the others are in the tables.
    rest = [c for c in found if c.differs and c.is_main and all(c is not o for o in largest)]
    blocks = [dataclasses.replace(difference_block(each), is_key=True) for each in largest[:1]]
    folds = [_folded(each) for each in largest[1:]]
    others = list(map(_folded, rest))
    if others[1:]:
        others = [Block(f"The other domains ({len(rest)})", "other-changes", folds=others)]
    folds += others
    if not found[0].shift:
        folds.append(Block("Every comparison", "comparisons", listings=[comparison_listing(found)]))
    is_alike = found[0].shift and not largest
    return Section(
        title,
        anchor,
        "This sample shows no difference to describe." if is_alike else "",
        [*blocks, Block(anchor=NO_CHANGES, is_key=True)],
        folds,
    )


def _folded(each: Comparison) -> Block:
    return dataclasses.replace(difference_block(each), heading=each.title)
