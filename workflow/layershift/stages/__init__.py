"""One package per stage: a light declaration in `__init__.py`, and the work in `run.py`."""

import functools
import importlib
import pkgutil

from layershift.stages.stage import Stage


def stage_named(name: str) -> type[Stage]:
    module = importlib.import_module(f"{__name__}.{name}")
    classes = (value for value in vars(module).values() if isinstance(value, type))
    [found] = (c for c in classes if issubclass(c, Stage) and c.__module__ == module.__name__)
    return found


@functools.cache
def all_stages() -> list[type[Stage]]:
    return [stage_named(module.name) for module in pkgutil.iter_modules(__path__) if module.ispkg]
