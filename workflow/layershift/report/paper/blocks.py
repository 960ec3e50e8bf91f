"""The paper's claims and figures on the page."""

from typing import Any

import pandas as pd

from layershift.report.evidence import GIVEN, Evidence
from layershift.report.paper import counterparts as paper
from layershift.report.paper.claims import CLAIMS
from layershift.report.render.layout import Block, Link, Listing
from layershift.report.wording import MEASURES, quoted

_CLAIM_KEYS = {
    "probe": "Probe",
    "model": "Model",
    "baseline_model": "Against",
    "pooling": "Pooling",
    "domain": "Domain",
    "alignment": "Layers paired by",
}


def _claim_listing(evidence: Evidence, claims: pd.DataFrame, name: str) -> Listing:
    """A claim's verdicts with a column for each measure, and the evidence for each as its hint."""
    rows = claims[claims["claim"] == name].replace({"measure": {"": "verdict"}})
    rows = rows.assign(evidence=[_hint(evidence, row) for row in rows.itertuples()])
    keys = list(_CLAIM_KEYS)
    verdicts, hints = (
        rows.pivot_table(column, keys, "measure", aggfunc="first", sort=False).reset_index()
        for column in ("verdict", "evidence")
    )
    # A key that is the same in every row would only push the verdicts off a narrow screen.
    constant = [key for key in keys if verdicts[key].nunique() == 1]
    about = ", ".join(v for key in constant if (v := verdicts[key].iloc[0]) not in ("", GIVEN))
    titles = _CLAIM_KEYS | {"verdict": "Verdict"} | {m: title for m, (title, _) in MEASURES.items()}
    if name == "rises_with_depth":
        titles["mk_mmd"] += " (no rise)"
    tags = [
        ({"model": [row.model, row.baseline_model]} if row.model else {})
        | ({"domain": row.domain} if row.domain and not row.probe else {})
        | ({"pooling": row.pooling} if row.pooling else {})
        for row in verdicts.itertuples()
    ]
    caption = f"{CLAIMS[name][0]}{f' ({about})' if about else ''}."
    if (rows["domain"].ne("") & rows["probe"].eq("")).any():
        caption += f" Measured against {quoted(evidence.reference)}."
    return Listing(
        caption,
        verdicts.drop(columns=constant).rename(columns=titles),
        hints.drop(columns=keys).rename(columns=titles),
        tags=tags,
    )


def _hint(evidence: Evidence, row: Any) -> str:
    """A verdict's evidence, after the names of all that it is about."""
    if not row.model:  # the study lacks what the claim needs
        return str(row.evidence).replace("`", "")
    domain = quoted(row.domain)
    if row.probe:
        about = f"The probe {quoted(row.probe)} on {domain}"
    else:
        about = f"{MEASURES[row.measure][0]} of {domain} against {quoted(evidence.reference)}"
    about += f", in {evidence.title(row.model, row.pooling or GIVEN)}"
    about += f" beside {row.baseline_model}" if row.baseline_model else ""
    about += f", with layers paired by {row.alignment}" if row.alignment else ""
    return f"{about}: {row.evidence}"


def claims_block(evidence: Evidence, claims: pd.DataFrame) -> Block:
    note = (
        "The claims of Kashyap et al. 2021, put to this study by fixed rules. The paper speaks "
        "of CORAL, CMD and MK-MMD; the other measures are controls. Select a verdict to see "
        "its evidence."
    )
    tables = [_claim_listing(evidence, claims, name) for name in CLAIMS]
    return Block("The paper's claims", "claims", [note], listings=tables)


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
        choices = {key.removeprefix("only_"): str(value) for key, value in tags.items()}
        return Block(heading, anchor, link=Link("Show it among the measurements", "pca", choices))
    return Block(heading, anchor, panels=figure.panels)
