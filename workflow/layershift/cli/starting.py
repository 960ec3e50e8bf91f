"""The files that a new study starts from."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from layershift.errors import InputError
from layershift.locations import workflow_root

_SCHEMA = "study.schema.json"


def write_starters(profile: str | None) -> Iterator[str]:
    """Says what it does. It overwrites only the schema, which is nobody's to edit."""
    root = workflow_root()
    files = {Path("config.yaml"): root / "resources/new-study.yaml"}
    if profile:
        files[Path("profiles", profile, "config.yaml")] = (
            root / "profiles" / profile / "config.yaml"
        )
    if all(path.exists() for path in files):
        raise InputError(
            f"Nothing to write: you have {' and '.join(map(str, files))}. Edit or move it."
        )
    for path, original in files.items():
        if path.exists():
            yield f"Kept {path}."
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, path)
            yield f"Wrote {path}."
    shutil.copyfile(root / "resources" / _SCHEMA, _SCHEMA)
    yield f"Wrote {_SCHEMA}, by which editors complete and check a study."
    yield f"Edit, then: layershift run{f' --profile {profile}' if profile else ''}"
