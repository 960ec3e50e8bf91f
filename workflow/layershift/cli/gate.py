"""--fail-above: an exit code that a CI job can act on."""

import sys
from pathlib import Path

from layershift.disk import read_json

SHIFTED = 3  # 1 is for errors, and 2 for wrong usage


def exit_code(results: Path, threshold: float | None) -> int:
    if threshold is None:
        return 0
    from layershift.verdicts.shift import ShiftVerdict  # which imports SciPy

    compared = read_json(results / "findings.json")["comparisons"]
    above = [
        c for c in compared if ShiftVerdict(*map(c.get, ShiftVerdict._fields)).fails(threshold)
    ]
    for each in above:
        print(
            f"The shift of {each['domain']} from {each['reference']} is significant, and at "
            f"{each['value']:.2g} it fails the threshold of {threshold:g}.",
            file=sys.stderr,
        )
    if not above:
        print(f"No shift is both significant and above {threshold:g}.", file=sys.stderr)
    return SHIFTED if above else 0
