"""What makes a job stale: its settings, and its stage's version or else its code.

Snakemake follows no imports, so the fingerprint goes into the rule's params. A code hash covers
syntax only, so that a `touch` or a new comment costs nothing.
"""

import ast
import functools
import json
import re
import sys
from pathlib import Path
from typing import NamedTuple

from layershift.disk import remembered
from layershift.hashing import digest, file_hash
from layershift.locations import PACKAGE
from layershift.stages import all_stages
from layershift.stages.stage import Stage

_NOT_HASHED = re.compile(r"layershift\.(errors|locations|version|stages\.job)\b")  # shape no result
_DECLARATION = re.compile(r"layershift\.stages(\.\w+)?")
_CONFIG = "layershift.config"
_REFERENCE = re.compile(r"(layershift\.[\w.]+):\w+")  # as the registry names a function


def fingerprint(job: Stage, version: int | None = None) -> str:
    """Readable, since Snakemake prints the old and the new one as its reason to run the job."""
    if job.version is None:
        return json.dumps({"code": code_hash(type(job)), **job.tracked()}, sort_keys=True)
    version = version or job.job_version
    return json.dumps({"version": version, **job.tracked()}, sort_keys=True)


@functools.cache
def code_hash(stage: type[Stage]) -> str:
    """Of all that the stage's `run` imports. Where another stage's version covers it, of that."""
    return digest(stage_code(stage))


def stage_code(stage: type[Stage]) -> dict[str, object]:
    covered = {name: other.version for other in all_stages() for name in other.covers}
    found: dict[str, object] = {}
    waiting = [f"{stage.__module__}.run"]
    for name in waiting:
        if cover := next((c for c in covered if f"{name}.".startswith(f"{c}.")), None):
            found[cover] = covered[cover]
        elif name not in found and not _NOT_HASHED.match(name) and (module := _module(name)):
            found[name] = module.syntax
            # What a declaration or the config imports only goes into the settings.
            if name.startswith(_CONFIG):
                waiting += (other for other in module.imports if other.startswith(_CONFIG))
            elif not _DECLARATION.fullmatch(name):
                waiting += module.imports
    return found


class _Module(NamedTuple):
    syntax: str
    imports: list[str]


@functools.cache
def _module(name: str) -> _Module | None:
    stem = PACKAGE.joinpath(*name.split(".")[1:])
    path = next((p for p in (stem.with_suffix(".py"), stem / "__init__.py") if p.is_file()), None)
    if path is None:
        return None
    source = path.read_text(encoding="utf-8")
    key = digest([source, sys.version, file_hash(Path(__file__))])
    syntax, imports = json.loads(remembered(f"syntax/{key}", lambda: json.dumps(_parse(source))))
    templates = [file_hash(file) for file in sorted(path.parent.glob("template/*"))]
    return _Module(digest([syntax, templates]), imports)


def _parse(source: str) -> _Module:
    tree, imports = ast.parse(source), []
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[1:] if ast.get_docstring(node, clean=False) else node.body
        elif isinstance(node, ast.ImportFrom) and str(node.module).startswith("layershift"):
            imports += [f"{node.module}.{alias.name}" for alias in node.names]
            imports += [str(node.module)] if node.module != "layershift" else []
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            imports += _REFERENCE.findall(node.value)
    return _Module(digest(ast.dump(tree)), imports)
