"""Read an adaptation's datasets, and keep what is measured or tested on out of training."""

from collections.abc import Mapping
from typing import Any

from layershift.adaptation import data
from layershift.errors import InputError
from layershift.stages.job import Job, read_rows, write_json
from layershift.tables import write_table


def run(job: Job) -> None:
    name, seed, objectives = (job.settings[key] for key in ("name", "seed", "objectives"))
    rows = (row for path in job.inputs["measured"] for row in read_rows(path))
    measured = {data.identity(row.get("text") or "".join(row["words"])) for row in rows}
    datasets: dict[str, dict[str, list[data.Example]]] = {title: {} for title in objectives}
    account, withheld = [], set[str]()

    def take(
        title: str, role: str, reading: Mapping[str, Any], barred: set[str]
    ) -> list[data.Example]:
        own = objectives.get(title, {"kind": "mlm", "task": ""})
        everything = data.read(reading, own["kind"], own["task"])
        allowed = data.without(everything, barred)
        kept = data.shuffled(allowed, seed)[: reading["random_part"]]
        if not kept:
            raise InputError(
                f"{name}: no text is left for {role} of {title or 'the regulariser'}. Of the "
                f"{len(everything):,} read, the study measures or tests on all. Add other texts."
            )
        keys = {"adaptation": name, "objective": title, "dataset": role}
        account.append(keys | {"size": len(kept), "withheld": len(everything) - len(allowed)})
        return kept

    # All tests come first, then all dev sets: each objective trains the body of every other.
    for title, own in objectives.items():
        for role, reading in own["tests"]:
            datasets[title][role] = take(
                title, role, reading, measured if reading["is_domain"] else set()
            )
            withheld |= data.identities(datasets[title][role])
    withheld |= measured
    devs = {}
    for title, own in objectives.items():
        devs[title] = take(title, "dev", own["dev"] or own["train"], withheld)
        if not own["dev"]:
            devs[title] = data.cut_dev(devs[title], seed)
            account[-1]["size"] = len(devs[title])
    withheld |= data.identities(example for dev in devs.values() for example in dev)
    for title, own in objectives.items():
        train = take(title, "train", own["train"], withheld)
        datasets[title] = {"train": train, "dev": devs[title], **datasets[title]}
    target = take("", "target", job.settings["target"], withheld) if job.settings["target"] else []
    write_json(job.output("data"), {"objectives": datasets, "target": target})
    write_table(job.output("training_data"), account)
