"""Compare an adaptation with its baseline, on the datasets where they saw the same examples."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from layershift.adaptation.metrics import differences
from layershift.errors import InputError
from layershift.stages.job import Job, read_json
from layershift.tables import write_table


def run(job: Job) -> None:
    own, baseline = (_by_dataset(job.inputs[side]) for side in ("own", "baseline"))
    rows = [
        job.settings | {"objective": key[0], "dataset": key[1]} | row
        for key in own
        if key in baseline
        for row in differences(key[2], own[key], baseline[key], job.settings["seed"], key[4:])
    ]
    if unmatched := [f"{key[0]} on {key[1]}" for key in own if key not in baseline]:
        job.say(f"the baseline has no such examples, so not compared: {', '.join(unmatched)}")
    if not rows:
        raise InputError(
            f"{job.settings['adaptation']} and its baseline {job.settings['baseline']} share no "
            "test set. Give both the same objective and `test`, or remove `baseline`."
        )
    write_table(job.output("differences"), rows)


def _by_dataset(paths: list[Path]) -> dict[tuple[str, ...], list[np.ndarray]]:
    runs = defaultdict(list)
    for entry in (entry for path in paths for entry in read_json(path)):
        key = tuple(entry[name] for name in ("objective", "dataset", "family", "examples"))
        # Outcomes number the classes, so they compare only under the same labels.
        key += tuple(entry["labels"]) * (entry["family"] == "classes")
        runs[key].append(np.array(entry["rows"]))
    return runs
