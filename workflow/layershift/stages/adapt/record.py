"""A trained model's record of what it was trained from, which tells whether it is still good."""

import hashlib
from typing import Any, NamedTuple, Self

from layershift.disk import json_text, read_json
from layershift.hashing import file_hash
from layershift.stages.adapt import Adapt
from layershift.stages.job import Job

# The training code of release 0.1.0, as Python 3.11 and as later ones hashed it.
_FIRST_RELEASE_CODE = ("25bc7f1d8b5deb68", "941e45351aa2a2e8")


class Inputs(NamedTuple):
    """`base` and `helpers` are revisions, and `data` is the hash of the training data's file."""

    version: int
    base: str
    data: str
    helpers: list[str]

    @classmethod
    def of(cls, settings: Adapt, job: Job) -> Self:
        base, *helpers = (
            read_json(p)["revision"] for p in job.inputs["pin"] + job.inputs["helpers"]
        )
        return cls(settings.job_version, base, file_hash(job.input("data")), helpers)


def new_record(settings: Adapt, inputs: Inputs, log: list[Any]) -> dict[str, Any]:
    stated = settings.model_dump(include={"adaptation", "seed", "device"}, exclude_unset=True)
    return stated | {"inputs": inputs._asdict(), "log": log}


def why_stale(record: dict[str, Any], settings: Adapt, job: Job) -> str:
    """Empty if training again would give the model that has this record."""
    wanted, now = Inputs.of(settings, job), settings.tracked()
    then = Adapt(run="", **{key: record[key] for key in ("adaptation", "seed", "device")}).tracked()
    if changed := [key for key in now | then if now.get(key) != then.get(key)]:
        return f"its `{changed[0]}` changed"
    if "inputs" in record:
        had = Inputs(**record["inputs"])
    elif _first_release_had_these_inputs(record, job):
        had = wanted._replace(version=1)
    else:
        return "its training data or its base model changed"
    reasons = {
        settings.changes_since(had.version): had.version != wanted.version,
        "its base model changed": had.base != wanted.base,
        "its training data changed": had.data != wanted.data,
        "a model that it reads in training changed": had.helpers != wanted.helpers,
    }
    return "; ".join(reason for reason, holds in reasons.items() if holds)


def _first_release_had_these_inputs(record: dict[str, Any], job: Job) -> bool:
    """Release 0.1.0 kept one hash of the settings, the pin, the data and its own code."""
    settings = {key: record[key] for key in ("adaptation", "content", "device", "seed")}
    pin = {key: read_json(job.input("pin"))[key] for key in ("id", "revision")}
    folders = [read_json(path) for path in job.inputs["helpers"]]
    hashes = [_sha256(json_text(pin)), file_hash(job.input("data"))]
    return set(record["content"]) <= {helper["revision"] for helper in folders} and any(
        _sha256(repr([settings, *hashes, code])).startswith(record["identity"])
        for code in _FIRST_RELEASE_CODE
    )


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
