"""Where a classifier's loss is, in sentences and in a table."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from layershift.report.evidence import Evidence, rows_with
from layershift.report.render.layout import Block, listing_of
from layershift.report.wording import Finding, brief, quoted, readable, share

_PARTS = {"term": "mention {}", "topic": "are on the topic {}", "class": "it predicts as {}"}


def loss_findings(tables: Mapping[str, pd.DataFrame], name: str, row: Any) -> Iterator[Finding]:
    """`row` is the domain's row of `assessed`."""
    causes = rows_with(tables["losses"], assessment=name, domain=row.domain)
    if len(causes):
        question = f"Where does it hurt in {quoted(row.domain)}?"
        yield brief(question, _said(causes, row.basis == "measured"), _anchor(name, row.domain))


def loss_blocks(evidence: Evidence, name: str, domains: Sequence[str]) -> Iterator[Block]:
    """The first domain that has a cause is in view, and on the terminal unless its loss is over."""
    found = {
        d: rows for d in domains if len(rows := evidence.rows("losses", assessment=name, domain=d))
    }
    if not found:
        return
    first, *others = (_block(name, domain, rows) for domain, rows in found.items())
    heading = f"Where it hurts in the other domains ({len(others)})"
    folds = [Block(heading, f"losses-{name}", folds=others)] if others else []
    is_key = all(
        evidence.verdicts[name][d].loss.is_worse
        for d in domains[: domains.index(next(iter(found)))]
    )
    yield Block(anchor=first.anchor, listings=first.listings, folds=folds, is_key=is_key)


def _anchor(name: str, domain: str) -> str:
    return f"losses-{name}.{domain}"


def _block(name: str, domain: str, causes: pd.DataFrame) -> Block:
    table = listing_of(
        "The parts overlap. Each accounts for as much of the loss as goes away without its texts.",
        (
            {
                "Texts that": _part(cause),
                "Share of the texts": share(cause.share),
                "Accuracy on them": f"{cause.accuracy:.0%}",
                "On the others": f"{cause.other_accuracy:.0%}",
                "Share of the loss": f"{cause.share_of_loss:.0%}",
            }
            for cause in causes.itertuples()
        ),
    )
    return Block(domain, _anchor(name, domain), listings=[table])


def _said(causes: pd.DataFrame, is_measured: bool) -> Iterator[str]:
    """A term says most, so it leads unless a topic accounts for clearly more."""
    best = causes.drop_duplicates("kind")
    merit = best["share_of_loss"] + best["kind"].map({"term": 0.25, "topic": 0, "class": -1})
    first, *others = best.loc[merit.sort_values(ascending=False).index].itertuples()
    verb, about = ("is", "") if is_measured else ("seems to be", "about ")
    yield f"{_amount(first)} of the loss {verb} in {_texts(first)}."
    yield (
        f"By {'your labels' if is_measured else 'the estimate'}, the accuracy is "
        f"{about}{first.accuracy:.0%} on those, and {first.other_accuracy:.0%} on the others."
    )
    for cause in others:
        yield f"{_amount(cause)} of it {verb} in {_texts(cause)}."


def _amount(cause: Any) -> str:
    return "Most" if cause.share_of_loss > 0.5 else f"About {cause.share_of_loss:.0%}"


def _texts(cause: Any) -> str:
    return f"the {share(cause.share)} of texts that {_part(cause)}"


def _part(cause: Any) -> str:
    return _PARTS[cause.kind].format(quoted(readable(cause.name)))
