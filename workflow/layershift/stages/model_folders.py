"""Where a model is while it trains, and what becomes of the one that it replaces."""

import itertools
import shutil
from pathlib import Path

from layershift.stages.job import Job


def scratch(folder: Path) -> Path:
    """For the checkpoints and the unfinished copy of the model that belongs in `folder`."""
    return folder.parent / "_unfinished" / folder.name


def put_in_place(model: Path, folder: Path, job: Job) -> None:
    """An earlier model in the `folder` is moved aside, and never deleted."""
    if any(folder.iterdir()):
        places = (folder.parent / "_stale" / f"{folder.name}.{n}" for n in itertools.count(1))
        place = next(place for place in places if not place.exists())
        place.parent.mkdir(exist_ok=True)
        folder.rename(place)
        job.say(f"the earlier model is now {place}")
    else:
        folder.rmdir()
    model.rename(folder)
    shutil.rmtree(scratch(folder), ignore_errors=True)
