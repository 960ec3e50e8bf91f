"""What a report holds, in the order that it is read."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import pandas as pd

from layershift.report.about import (
    corpora,
    model_listing,
    revisions,
    samples,
    settings_block,
    skipped,
    token_listing,
)
from layershift.report.adaptation.blocks import adaptation_blocks
from layershift.report.assessment.blocks import advice_blocks, assessment_blocks
from layershift.report.assessment.ranking import ranking_blocks
from layershift.report.evidence import Evidence
from layershift.report.layers.blocks import measure_blocks, reference_note
from layershift.report.layers.findings import layer_blocks, layer_folds
from layershift.report.overview import introduction, overview
from layershift.report.paper import counterparts as paper
from layershift.report.paper.blocks import claims_block, figures_block
from layershift.report.probes.blocks import probe_blocks, probe_detail_blocks
from layershift.report.render.layout import Block, Section
from layershift.report.selection.blocks import selection_blocks
from layershift.report.shift.blocks import shift_blocks
from layershift.report.shift.comparison import comparisons_of
from layershift.report.shift.difference_blocks import differences_section

_NO_ASSESSMENT = (
    "This study assesses no classifier, and the size of a shift does not say what one loses. "
    "To find out, run `layershift assess` with its labelled texts and the new ones."
)
_NO_REMEDY = (
    "This study tries no remedy. An assessment gives corrected labels and a list of texts to "
    "label, `selections` choose training data, and `adaptations` train on it."
)


def sections(
    evidence: Evidence, claims: pd.DataFrame, figures: list[paper.Figure]
) -> list[Section]:
    """The first is the overview."""
    later = [
        *_questions(evidence),
        Section(
            "All measurements",
            "measurements",
            reference_note(evidence),
            folds=list(_measurements(evidence, claims)),
            has_controls=True,
        ),
        Section("About this study", "about", folds=list(_about(evidence, figures))),
    ]
    first = Section("", "findings", introduction(evidence), [overview(evidence)])
    return [first, *(each for each in later if each.introduction or each.blocks or each.folds)]


def _measurements(evidence: Evidence, claims: pd.DataFrame) -> Iterator[Block]:
    yield from measure_blocks(evidence)
    yield from probe_detail_blocks(evidence)
    if evidence.compared or evidence.probes:
        yield claims_block(evidence, claims)
        tables = [model_listing(evidence), token_listing(evidence)]
        yield Block("Models", "models", listings=tables)


def _about(evidence: Evidence, figures: list[paper.Figure]) -> Iterator[Block]:
    if figures:
        yield figures_block(evidence, figures)
    tables = (samples, skipped, corpora, revisions)
    notes = evidence.caveats({name: [name] for name in evidence.corpora})
    yield Block("Data", "data", notes, listings=[table(evidence) for table in tables])
    yield settings_block(evidence)


def _questions(evidence: Evidence) -> Iterator[Section]:
    """A study of domains gets all four, and any other study those that it answers."""
    found = comparisons_of(evidence)
    assessed = [
        *ranking_blocks(evidence),
        *_by_assessment(evidence, assessment_blocks, "The results"),
    ]
    remedies = list(_remedies(evidence))
    yield Section(
        "Does the new text differ, and at which layers?",
        "differs",
        reference_note(evidence),
        blocks=[*shift_blocks(found), *layer_blocks(evidence), *probe_blocks(evidence)],
        folds=list(layer_folds(evidence)),
    )
    yield differences_section(found)
    yield Section(
        "Does it hurt the classifier, and on which texts?",
        "assessment",
        _NO_ASSESSMENT if found and not assessed else "",
        assessed,
    )
    yield Section(
        "What can you do?", "remedies", _NO_REMEDY if found and not remedies else "", remedies
    )


def _by_assessment(
    evidence: Evidence, blocks_of: Callable[[Evidence, str], Iterable[Block]], title: str
) -> Iterator[Block]:
    """The blocks of a classifier that is behind in a ranking are folded away."""
    folds = []
    for name in evidence.verdicts:
        blocks = list(blocks_of(evidence, name))
        if name in evidence.leading:
            yield from blocks
        else:
            inner = [replace(block, is_key=False) for block in blocks]
            anchor = f"{blocks[0].anchor}-folded"
            folds.append(Block(f"{title} with {name}", anchor, parts=inner))
    if folds:
        yield Block(anchor=f"{folds[0].anchor}-all", folds=folds)


def _remedies(evidence: Evidence) -> Iterator[Block]:
    yield from _by_assessment(evidence, advice_blocks, "What to do")
    yield from selection_blocks(evidence)
    yield from adaptation_blocks(evidence)
