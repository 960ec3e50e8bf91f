"""In sentences: whether the text has shifted, and how far."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from layershift.disk import read_json
from layershift.locations import workflow_root
from layershift.report.evidence import Evidence
from layershift.report.layers.certainty import separation
from layershift.report.shift.comparison import Comparison, comparisons_of, largest_first
from layershift.report.wording import Finding, brief, decimals, first_few, listing, p_value, quoted

MOST_DESCRIBED = 3  # comparisons. The page and the tables have them all.
_SCALE = "on a scale from 0 to 1"


def shift_findings(evidence: Evidence) -> Iterator[Finding]:
    found = comparisons_of(evidence)
    if found and found[0].shift:
        yield brief("Has the text shifted, and how far?", _how_far(found), "shift")


def with_interval(shift: Any) -> str:
    return f"{decimals(shift.value)} ({decimals(shift.low)} to {decimals(shift.high)})"


def reference_points(evidence: Evidence, model: str) -> tuple[str, dict[str, float]]:
    """The shifts between public corpora under this model if they were measured, or else another."""
    known = read_json(workflow_root() / "resources/shift-references.json")
    [own] = (Path(m.id).name for m in evidence.study.all_models if m.name == model)
    for name, entry in known.items():
        if (Path(name).name, entry["pooling"]) == (own, evidence.default_pooling[model]):
            return f"in {evidence.called(model)}", entry["shifts"]
    name, entry = next(iter(known.items()))
    return f"in another model ({Path(name).name})", entry["shifts"]


def for_comparison(top: Comparison) -> str:
    """The two reference points that are nearest to its shift."""
    where, points = reference_points(top.evidence, top.model)
    nearest = sorted(points, key=lambda name: abs(points[name] ** 0.5 - top.shift.value**0.5))[:2]
    named = [f"{decimals(points[name])} for {name}" for name in points if name in nearest]
    return f"For comparison, {where} it is {listing(named)}."


def _how_far(found: list[Comparison]) -> Iterator[str]:
    shifted = largest_first([each for each in found if each.has_shifted])
    if not shifted:
        yield from _no_shift(found)
        return
    top = shifted[0]
    domain, reference = top.names
    if len(found) == 1:
        yield f"Yes, {domain} differs from {reference} ({p_value(top.shift.p_adjusted)})."
        yield f"In {top.model_title}, the shift is {_size(top)}."
    else:
        yield from _ranking(found, shifted)
        yield "The tests are corrected for their number."
    counts = f"{top.shift.n:,} texts of {domain} and {top.shift.n_reference:,} of {reference}"
    yield f"There are {counts}."
    yield for_comparison(top)
    if len(shifted) > 1 and not top.evidence.study.compared_assessment:
        # In benchmarks/assessment no measure, at any layer, told that even half of the time.
        yield "If you use a classifier, assess it: it need not do worst where the shift is largest."


def _size(each: Comparison) -> str:
    if decimals(each.shift.value) == "0":
        return f"too small to measure (at most {decimals(each.shift.high)} {_SCALE})"
    return f"{with_interval(each.shift)} {_SCALE}"


def _ranking(found: list[Comparison], shifted: list[Comparison]) -> Iterator[str]:
    evidence, (top, *rest) = found[0].evidence, shifted

    def name(each: Comparison) -> str:
        has_one_reference = evidence.study.pairs == "reference"
        return quoted(each.domain) if has_one_reference else " against ".join(each.names)

    in_all = set.intersection(*({each.reference, each.domain} for each in shifted))
    has_odd_one = evidence.study.pairs == "all" and len(in_all) == 1
    odd_one = f", and {quoted(min(in_all))} is in each of them" if has_odd_one else ""
    yield f"Yes, in {len(shifted)} of {len(found)} comparisons{odd_one}."
    others = [f"{name(each)} ({decimals(each.shift.value)})" for each in rest]
    is_passed = any(
        not c.has_shifted and c.shift.value > shifted[:2][-1].shift.value for c in found
    )
    where = f"{'Among the significant comparisons in' if is_passed else 'In'} {top.model_title}"
    if rest and _furthest(found) is None:
        yield (
            f"{where}, the largest shifts {_SCALE} are those of {name(top)} "
            f"({decimals(top.shift.value)}) and {others[0]}, which the sample is too small to rank."
        )
        return
    domain, reference = top.names
    if evidence.study.pairs == "reference":
        yield f"{where}, {domain} is furthest from {reference}: its shift is {_size(top)}."
    else:
        yield f"{where}, the shift is largest for {name(top)}, where it is {_size(top)}."
    if not rest:
        return
    yield f"Next {'come' if rest[1:] else 'comes'} {first_few(others, 3)}."
    verdicts: dict[str, list[str]] = {}
    for model in (m for m in evidence.trained_models[1:] if m in evidence.compared_models):
        furthest = _furthest(comparisons_of(evidence, model))
        verdicts.setdefault(name(furthest) if furthest else "", []).append(evidence.called(model))
    for first, models in verdicts.items():
        says = f"{first} is furthest" if first else "none is clearly furthest"
        yield f"In {listing(models)}, {says}{' too' if first == name(top) else ''}."


def _furthest(found: list[Comparison]) -> Comparison | None:
    """The largest shift, unless it cannot be told from the second."""
    first, second = largest_first(found)[:2]
    margin = math.hypot(*(each.shift.high - each.shift.value for each in (first, second)))
    return first if first.has_shifted and first.shift.value - second.shift.value > margin else None


def _no_shift(found: list[Comparison]) -> Iterator[str]:
    """A model that sees no shift is no proof of equal texts."""
    first, evidence = found[0], found[0].evidence
    least = p_value(min(each.shift.p_adjusted for each in found))
    if len(found) == 1:
        claim = f"{' is no further from '.join(first.names)} than sampling noise ({least})"
    else:
        claim = (
            f"none of the {len(found)} comparisons shows more than sampling noise "
            f"(at best {least}, corrected for their number)"
        )
    yield f"No. In {first.model_title}, {claim}."
    sampled = list(evidence.sources)[1:]
    separations = filter(None, (separation(evidence, first.model, d) for d in sampled))
    if reasons := list(separations):
        yield f"The texts differ all the same: {first_few(reasons, 2)}."
    elif any(each.differs for each in found):
        yield "The texts differ all the same, in their words or on the surface."
    most = max(each.shift.high for each in found)
    fewest = min(each.fewest_texts for each in found)
    if decimals(most) != "0":
        yield (
            f"With {fewest:,} texts of the {'smallest' if found[1:] else 'smaller'} domain, a "
            f"shift of up to {decimals(most)} {_SCALE} cannot be ruled out."
        )
