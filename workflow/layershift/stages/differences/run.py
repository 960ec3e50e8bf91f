from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from layershift.adaptation.metrics import differences
from layershift.disk import read_json
from layershift.errors import InputError
from layershift.stages.differences import DIFFERENCES, Differences
from layershift.stages.job import Job

_FEWEST_GROUPS = 10  # a bootstrap of fewer says next to nothing


class _Test(NamedTuple):
    """Outcomes number the classes, so they compare only under the same labels."""

    objective: str
    dataset: str
    family: str
    examples: str
    labels: tuple[str, ...]


def run(settings: Differences, job: Job) -> None:
    adapted, baseline = (_by_test(job.inputs[side]) for side in ("adapted", "baseline"))
    keys = settings.model_dump(include={"adaptation", "baseline"})
    rows = [
        keys | {"objective": test.objective, "dataset": test.dataset} | row
        for test in adapted
        if test in baseline
        for row in _compare(test, adapted[test], baseline[test], settings, job)
    ]
    if unmatched := [f"{t.objective} on {t.dataset}" for t in adapted if t not in baseline]:
        job.say(f"the baseline has no such examples, so not compared: {', '.join(unmatched)}")
    if not rows:
        raise InputError(
            f"{settings.adaptation} and its baseline {settings.baseline} share no "
            "test set. Give both the same objective and `test`, or remove `baseline`."
        )
    job.write(DIFFERENCES, rows)


def _compare(
    test: _Test, adapted: list[Any], baseline: list[Any], settings: Differences, job: Job
) -> Iterator[dict[str, Any]]:
    groups = adapted[0]["groups"]
    if (count := len(set(groups))) < min(_FEWEST_GROUPS, len(groups)):
        job.say(f"{test.dataset} has {count} groups, so its intervals hold for these groups only")
        groups = None
    ours, theirs = ([np.array(run["rows"]) for run in side] for side in (adapted, baseline))
    return differences(
        test.family, ours, theirs, settings.seed, test.labels, groups, settings.is_paired
    )


def _by_test(paths: list[Path]) -> dict[_Test, list[Any]]:
    runs = defaultdict(list)
    for entry in (entry for path in paths for entry in read_json(path)):
        labels = tuple(entry["labels"]) if entry["family"] == "classes" else ()
        runs[_Test._make([*(entry[name] for name in _Test._fields[:-1]), labels])].append(entry)
    return runs
