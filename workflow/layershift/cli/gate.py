"""--fail-above and --fail-below: an exit code that a CI job can act on."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from layershift.disk import read_json
from layershift.errors import InputError
from layershift.stages.plan import Plan

FAILED = 3  # 1 is for errors, and 2 for wrong usage


class Outcome(NamedTuple):
    sentence: str
    fails: bool = False


def check(
    plan: Plan, is_whole: bool, fail_above: float | None, latest: bool, fail_below: float | None
) -> None:
    """That the run will give what the gate judges."""
    if latest and fail_above is None:
        raise InputError("--latest goes with --fail-above. --fail-below always judges the newest.")
    if fail_above is not None and not (is_whole and (plan.domains or plan.assessments)):
        raise InputError("--fail-above needs a whole run of a study that has `domains`.")
    if fail_below is not None and not (is_whole and plan.assessments):
        raise InputError("--fail-below needs a whole run of a study that has `assessments`.")


def exit_code(
    results: Path, fail_above: float | None, latest: bool = False, fail_below: float | None = None
) -> int:
    """Say why on standard error. With `latest`, only the newest shift counts."""
    if fail_above is None and fail_below is None:
        return 0
    found, said = read_json(results / "findings.json"), list[Outcome]()
    if fail_above is not None:
        said += _shifts(found, fail_above, latest)
    if fail_below is not None:
        said += _accuracies(found, fail_below)
    if latest or fail_below is not None:
        said += _caveats(found)
    print(*(each.sentence for each in said), sep="\n", file=sys.stderr)
    return FAILED if any(each.fails for each in said) else 0


def _shifts(found: dict[str, Any], threshold: float, latest: bool) -> Iterator[Outcome]:
    from layershift.verdicts.shift import ShiftVerdict  # which imports SciPy

    compared, of = found["comparisons"], ""
    if latest:
        newest = [each["domain"] for each in found["newest"] or compared[-1:]]
        compared, of = [c for c in compared if c["domain"] in newest], f" of {', '.join(newest)}"
    above = [
        c for c in compared if ShiftVerdict(*map(c.get, ShiftVerdict._fields)).fails(threshold)
    ]
    for each in above:
        yield Outcome(
            f"The shift of {each['domain']} from {each['reference']} is significant, and at "
            f"{each['value']:.2g} it fails the threshold of {threshold:g}.",
            fails=True,
        )
    if not compared:
        yield Outcome(f"There are too few distinct texts to measure a shift{of}.")
    elif not above:
        yield Outcome(f"No shift{of} is both significant and above {threshold:g}.")


def _accuracies(found: dict[str, Any], threshold: float) -> Iterator[Outcome]:
    """Of periods, only the newest counts."""
    from layershift.verdicts.gate import Basis, accuracy_verdict  # which imports pandas

    bases = {
        Basis.LABELS: "{} by {measuring:,} labels",
        Basis.ASSUMED_RANDOM: "{} by {measuring:,} labels that are taken for a random sample",
        Basis.KNOWN_ERRORS: "at most {} by the {errors:,} errors that its labels show",
        Basis.NO_LABELS: "{} by the estimate without labels",
        Basis.TOO_FEW_LABELS: "{} by the estimate (its labels are too few)",
        Basis.NOT_RANDOM: "{} by the estimate (its labels are not a random sample)",
    }
    newest = {each["domain"] for each in found["newest"]}
    several = len({each["assessment"] for each in found["assessments"]}) > 1
    for each in found["assessments"]:
        if each["domain"] not in newest and "start" in found["domains"][each["domain"]]:
            continue
        (value, low, high), basis, fails, is_open = accuracy_verdict(each, threshold)
        places = next((n for n in (1, 2, 3) if f"{value:.{n}%}" != f"{threshold:.{n}%}"), 1)
        accuracy = bases[basis].format(f"{value:.{places}%}", **each["labels"])
        who = f" of {each['assessment']}" if several else ""
        metric = "F1" if "f1" in each else "accuracy"
        yield Outcome(
            f"The {metric}{who} on {each['domain']} is {accuracy}, which "
            f"{'fails' if fails else 'passes'} the threshold of {100 * threshold:g}%."
            + (f" It may be anywhere from {low:.0%} to {high:.0%}." if is_open else ""),
            fails,
        )


def _caveats(found: dict[str, Any]) -> Iterator[Outcome]:
    for each in found["newest"]:
        if each["is_unfinished"]:
            yield Outcome(f"{each['domain']} is unfinished: its texts end on {each['last_day']}.")
        if each["too_thin"]:
            yield Outcome(f"There are too few texts to judge {', '.join(each['too_thin'])}.")
