from collections import defaultdict
from pathlib import Path

import numpy as np

from layershift.adaptation.metrics import differences
from layershift.disk import read_json
from layershift.errors import InputError
from layershift.stages.differences import DIFFERENCES, Differences
from layershift.stages.job import Job


def run(settings: Differences, job: Job) -> None:
    adapted, baseline = (_by_dataset(job.inputs[side]) for side in ("adapted", "baseline"))
    rows = [
        settings.model_dump(include={"adaptation", "baseline"})
        | {"objective": key[0], "dataset": key[1]}
        | row
        for key in adapted
        if key in baseline
        for row in differences(key[2], adapted[key], baseline[key], settings.seed, key[4:])
    ]
    if unmatched := [f"{key[0]} on {key[1]}" for key in adapted if key not in baseline]:
        job.say(f"the baseline has no such examples, so not compared: {', '.join(unmatched)}")
    if not rows:
        raise InputError(
            f"{settings.adaptation} and its baseline {settings.baseline} share no "
            "test set. Give both the same objective and `test`, or remove `baseline`."
        )
    job.write(DIFFERENCES, rows)


def _by_dataset(paths: list[Path]) -> dict[tuple[str, ...], list[np.ndarray]]:
    runs = defaultdict(list)
    for entry in (entry for path in paths for entry in read_json(path)):
        key = tuple(entry[name] for name in ("objective", "dataset", "family", "examples"))
        # Outcomes number the classes, so they compare only under the same labels.
        if entry["family"] == "classes":
            key += tuple(entry["labels"])
        runs[key].append(np.array(entry["rows"]))
    return runs
