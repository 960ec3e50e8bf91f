"""Fix which revision of a model the study uses."""

from collections.abc import Iterator
from pathlib import Path
from typing import Self

from layershift.config import added_later
from layershift.hashing import digest, file_hash, folder_hash
from layershift.stages.costs import adapter_base
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage


class Pin(Stage):
    """An adapted model has no `id`: the rule's input names and tracks it."""

    wildcards = ("model",)
    is_light = True
    untracked = ("in_use",)
    version = 1

    model: str
    id: str | None = None
    revision: str | None = None
    content: str | None = None  # the hash of a folder
    modules: str = added_later("")  # that of the folders that sentence-transformers adds to it
    in_use: list[str] = []  # the names of the study's other models

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        helpers = {
            helper_pin(name): (name, None)
            for adaptation in plan.adaptations.values()
            for name in adaptation.helpers
        }
        in_use = [*(model.name for model in plan.study.all_models), *helpers]
        models = {name: (model.id, model.revision) for name, model in plan.models.items()}
        for name, (model_id, revision) in (models | helpers).items():
            if name in plan.adaptations:
                yield cls(model=name)
                continue
            folder = Path(model_id).expanduser()
            hashes = (
                {"content": _content(folder), "modules": _modules(folder)}
                if folder.is_dir()
                else {}
            )
            yield cls(model=name, id=model_id, revision=revision, in_use=in_use, **hashes)


def _content(folder: Path) -> str:
    """An adapter changes with its base, where that is a folder too."""
    base = adapter_base(str(folder), None)
    if base is None or not (of_base := Path(base[0]).expanduser()).is_dir():
        return folder_hash(folder)
    return f"{folder_hash(folder)}+{folder_hash(of_base)}"


def _modules(folder: Path) -> str:
    files = sorted(path for path in folder.glob("[0-9]*_*/[!.]*") if path.is_file())
    return digest(list(map(file_hash, files))) if files else ""


def helper_pin(model_id: str) -> str:
    """The name under which a model that only helps in training, such as a generator, is pinned."""
    return f"_helper-{digest(model_id)}"
