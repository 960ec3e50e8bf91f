"""In sentences: how the newest period is, and since when it has been so."""

from collections.abc import Iterator

from layershift.corpora.reading import Slice
from layershift.report.assessment.findings import ASSUMED_RANDOM, NEEDS_LABELS, verdict_in_words
from layershift.report.assessment.rows import scores_of
from layershift.report.assessment.warnings import called
from layershift.report.evidence import Evidence
from layershift.report.shift.comparison import comparisons_of
from layershift.report.wording import Finding, decimals, first_few, quoted
from layershift.verdicts.periods import Timeline

NEWEST = "newest"


def newest_findings(evidence: Evidence) -> Iterator[Finding]:
    for timeline in evidence.timelines:
        said = [*_classifiers(evidence, timeline), *_shift(evidence, timeline)]
        of = f" of {quoted(timeline.newest.domain)}" if evidence.timelines[1:] else ""
        if said:
            question = f"What about the newest {timeline.unit}{of}, {timeline.newest.value}?"
            yield Finding(question, " ".join([*said, *_caveats(timeline)]), NEWEST)


def _classifiers(evidence: Evidence, timeline: Timeline) -> Iterator[str]:
    domain = timeline.newest.domain
    for name in evidence.leading:
        if domain not in (verdicts := evidence.verdicts[name]):
            continue
        row = next(evidence.rows("assessed", assessment=name, domain=domain).itertuples())
        scores = scores_of(evidence.tables, name, domain)
        first, *more = verdict_in_words(verdicts[domain], scores, row, called(name))
        yield first
        if len(timeline.periods) > 1:
            yield _since(timeline, timeline.since_of_classifier(verdicts))
        yield from (sentence for sentence in more if sentence in (ASSUMED_RANDOM, NEEDS_LABELS))


def _shift(evidence: Evidence, timeline: Timeline) -> Iterator[str]:
    found = {each.domain: each for each in comparisons_of(evidence) if each.is_main and each.shift}
    if not (newest := found.get(timeline.newest.domain)):
        return
    reference = quoted(newest.reference)
    if evidence.study.compared_assessment and newest.reference == evidence.reference:
        reference = "the original texts"
    if newest.has_shifted:
        yield f"The texts have shifted from {reference}, by {decimals(newest.shift.value)}."
    else:
        yield f"The texts are no further from {reference} than sampling noise."
    if len(found) > 1:
        yield _since(timeline, timeline.since({d: each.has_shifted for d, each in found.items()}))


def _since(timeline: Timeline, first: Slice) -> str:
    if first == timeline.newest:
        return f"That is new in this {timeline.unit}."
    return f"That has been so since {first.value}."


def _caveats(timeline: Timeline) -> Iterator[str]:
    if timeline.is_unfinished:
        yield f"The {timeline.unit} is unfinished: its texts end on {timeline.newest.last_day}."
    if later := [each.value for each in timeline.too_thin]:
        yield f"There are too few texts to judge {first_few(later, 2)}."
