"""The four questions that a user brings, each with its findings beside their charts."""

import dataclasses
from collections.abc import Iterator

from layershift.report import adaptation, assessment, changes, selection, shift
from layershift.report.change_findings import NO_CHANGES, described
from layershift.report.comparison import Comparison, comparisons_of
from layershift.report.evidence import Evidence
from layershift.report.layer_findings import layer_blocks, layer_folds
from layershift.report.layout import Block, Section
from layershift.report.panels import probe_panel
from layershift.report.probe_findings import best_model

_WHAT_A_SHIFT_IS = (
    "The shift is 0 if texts of two domains are as near each other as texts of one, and it "
    "approaches 1 as they move apart. It is the mean over layers, and does not depend on the "
    "sample's size. A few foreign texts give a shift near 0 that is still significant."
)
_NO_ASSESSMENT = (
    "This study assesses no classifier, and the size of a shift does not say what one loses. "
    "To find out, run `layershift assess` with its labelled texts and the new ones."
)
_NO_REMEDY = (
    "This study tries no remedy. An assessment gives corrected labels and a list of texts to "
    "label, `selections` choose training data, and `adaptations` train on it."
)


def questions(evidence: Evidence) -> Iterator[Section]:
    """A study of domains gets all four, and any other study those that it answers."""
    found = comparisons_of(evidence)
    assessed = [assessment.block(evidence, a.name) for a in evidence.study.active_assessments]
    remedies = list(_remedies(evidence))
    yield Section(
        "Does the new text differ, and at which layers?",
        "differs",
        blocks=[*_shift(found), *layer_blocks(evidence), *_probes(evidence)],
        folds=list(layer_folds(evidence)),
    )
    yield _changes(found)
    yield Section(
        "Does it hurt the classifier, and on which texts?",
        "assessment",
        _NO_ASSESSMENT if found and not assessed else "",
        assessed,
    )
    yield Section(
        "What can you do?", "remedies", _NO_REMEDY if found and not remedies else "", remedies
    )


def _shift(found: list[Comparison]) -> Iterator[Block]:
    if not found or not found[0].shift:
        return
    evidence = found[0].evidence
    first, *others = shift.panels(evidence)
    tables = [shift.table(found), shift.scale(evidence)]
    heading = "Every comparison, and public corpora for scale"
    every = Block(heading, "comparisons", [_WHAT_A_SHIFT_IS], others, tables)
    yield Block(anchor="shift", panels=[first], folds=[every], is_key=True)


def _probes(evidence: Evidence) -> Iterator[Block]:
    for probe in evidence.probes:
        yield Block(
            anchor=f"probe-{probe.name}",
            panels=[probe_panel(evidence, probe, best_model(evidence, probe))],
            link=("Every model, the baselines and the labels", f"probing-{probe.name}&model="),
            is_key=True,
        )


def _changes(found: list[Comparison]) -> Section:
    title, anchor = "In what way does it differ?", "ways"
    if not found:
        return Section(title, anchor)
    largest = described(found)
    # Of all pairs, the others are in the tables.
    rest = [c for c in found if c.differs and c.is_main and all(c is not o for o in largest)]
    blocks = [dataclasses.replace(changes.block(each), is_key=True) for each in largest[:1]]
    folds = [_folded(each) for each in largest[1:]]
    others = list(map(_folded, rest))
    if others[1:]:
        others = [Block(f"The other domains ({len(rest)})", "other-changes", folds=others)]
    folds += others
    if not found[0].shift:
        folds.append(Block("Every comparison", "comparisons", listings=[shift.table(found)]))
    is_alike = found[0].shift and not largest
    return Section(
        title,
        anchor,
        "This sample shows no difference to describe." if is_alike else "",
        [*blocks, Block(anchor=NO_CHANGES, is_key=True)],
        folds,
    )


def _folded(each: Comparison) -> Block:
    return dataclasses.replace(changes.block(each), heading=each.title)


def _remedies(evidence: Evidence) -> Iterator[Block]:
    for each in evidence.study.active_assessments:
        yield from assessment.advice_blocks(evidence, each.name)
    yield from selection_blocks(evidence)
    yield from adaptation_blocks(evidence)


def selection_blocks(evidence: Evidence) -> Iterator[Block]:
    study = evidence.study
    if study.compare_scorers:
        first, *others = selection.recovery_panels(evidence)
        tables = [selection.recovery(evidence)]
        every = Block("Every scorer at every layer", "scorers", panels=others, listings=tables)
        yield Block(anchor="recovery", panels=[first], folds=[every], is_key=True)
    for chosen in study.active_selections:
        anchor = f"selection-{chosen.name}"
        first, *others = (
            *selection.origin_panels(evidence, chosen),
            selection.scores_panel(evidence, chosen),
        )
        tables = [selection.ends(evidence, chosen), selection.origins(evidence, chosen)]
        more = Block("The scores and the texts", f"{anchor}-texts", panels=others, listings=tables)
        yield Block(anchor=anchor, panels=[first], folds=[more], is_key=True)


def adaptation_blocks(evidence: Evidence) -> Iterator[Block]:
    for adapted in evidence.study.active_adaptations:
        anchor = f"adaptation-{adapted.name}"
        first, *others = adaptation.score_panels(evidence, adapted)
        listers = (
            adaptation.scores,
            adaptation.class_scores,
            adaptation.weak_model,
            adaptation.data,
        )
        more = Block(
            "The training and all its scores",
            f"{anchor}-scores",
            panels=[adaptation.training_panel(evidence, adapted), *others],
            listings=[table(evidence, adapted) for table in listers],
        )
        yield Block(anchor=anchor, panels=[first], folds=[more], is_key=True)
    if differences := list(adaptation.difference_panels(evidence)):
        fold = Block("Each adaptation against its baseline", "differences", panels=differences)
        yield Block(anchor="baselines", folds=[fold])
