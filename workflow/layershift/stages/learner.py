"""What the stages that train and evaluate share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from layershift.adaptation.learner import Learner
from layershift.adaptation.objectives.base import Body
from layershift.stages.job import read_json
from layershift.study import Adaptation


def untrained_learner(settings: Mapping[str, Any], pin: Path, data: Path) -> Learner:
    adaptation, base = Adaptation(**settings["adaptation"]), read_json(pin)
    body = Body(base["id"], base["revision"], adaptation.max_length)
    return Learner(body, adaptation, read_json(data), settings["seed"])
