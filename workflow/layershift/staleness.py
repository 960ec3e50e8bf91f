"""A hash of each stage's code, which tells Snakemake when that stage is stale.

Snakemake follows no imports. The hash goes into the rule's params, and covers syntax only,
so that a `touch` or a new comment costs nothing and every real edit is noticed.
"""

import ast
import functools
import hashlib
from pathlib import Path

from layershift.locations import PACKAGE

_TEXTS = (
    "corpora/bare.py",
    "corpora/catalogue.py",
    "corpora/download.py",
    "corpora/files.py",
    "corpora/language.py",
    "corpora/readers/*.py",
    "corpora/records.py",
    "corpora/sentences.py",
    "corpora/texts.py",
    "corpora/tweets.py",
)
_ANNOTATIONS = (*_TEXTS, "corpora/annotated/*.py", "corpora/annotations.py")
_ENCODING = ("encoding/*.py", "fingerprints.py", "stages/model.py", "store.py")
_RESULTS = ("store.py", "tables.py")
_DIVERGENCES = "divergences mmd moments pair rounding separability wasserstein"
_MEASURES = f"{_DIVERGENCES} curves documents permutation"
_LOOP = ("arithmetic", "gradients", "loop", "processes", "schedules", "self_training")
_WITHHOLDING = (*_ANNOTATIONS, "adaptation/data.py", "adaptation/withholding.py", "tables.py")
_SCORING = tuple(
    f"adaptation/selection/{name}.py" for name in ("census", "ngrams", "ranking", "scorers")
)
_LEARNING = (
    *(f"adaptation/{name}.py" for name in ("learner", "objectives/*", "regularisers", "weights")),
    *(f"measures/{name}.py" for name in _DIVERGENCES.split()),
    "encoding/*.py",
    "fingerprints.py",
    "stages/learner.py",
)

# Beside stages/<stage>.py, the files whose edits make that stage's outputs stale.
# A test holds this table to the real imports.
STAGE_CODE: dict[str, tuple[str, ...]] = {
    "sample": (*_TEXTS, "corpora/lengths.py", "corpora/reservoir.py", "corpora/sampling.py"),
    "words": _ANNOTATIONS,
    "embed": _ENCODING,
    "join_shards": ("store.py",),
    "states": (*_ENCODING, "stages/embed.py"),
    "divergence": (*_RESULTS, *(f"measures/{name}.py" for name in _MEASURES.split())),
    "clustering": (*_RESULTS, "measures/clustering.py", "measures/rounding.py"),
    "geometry": (*_RESULTS, "measures/geometry.py", "measures/rounding.py"),
    "baseline": ("tables.py", "measures/documents.py", "measures/separability.py"),
    "probe": (*_ANNOTATIONS, *_RESULTS, "probing/*.py"),
    "select": (
        *_WITHHOLDING,
        *_SCORING,
        "adaptation/selection/layers.py",
        "adaptation/selection/output.py",
        "encoding/*.py",
        "fingerprints.py",
    ),
    "recovery": (
        *_RESULTS,
        *_SCORING,
        "adaptation/selection/recovery.py",
        "corpora/bare.py",
        "corpora/records.py",
        "corpora/tweets.py",
        "measures/rounding.py",
    ),
    "training_data": (*_WITHHOLDING, "adaptation/weak_model.py"),
    "adapt": (*_LEARNING, *(f"adaptation/{name}.py" for name in _LOOP)),
    "evaluate": (*_LEARNING, "adaptation/evaluation.py", "adaptation/metrics.py", "tables.py"),
    "differences": ("adaptation/metrics.py", "tables.py"),
    "tables": ("tables.py",),
    "report": ("tables.py", "report/*.py", "report/template/*"),
}


@functools.cache
def code_hash(stage: str) -> str:
    digest = hashlib.sha256()
    for path in stage_files(stage):
        digest.update(_syntax(path) if path.suffix == ".py" else path.read_bytes())
    return digest.hexdigest()[:16]


def stage_files(stage: str) -> list[Path]:
    patterns = (f"stages/{stage}.py", *STAGE_CODE[stage])
    paths = {path for pattern in patterns for path in PACKAGE.glob(pattern)}
    return sorted(path for path in paths if path.name != "__init__.py")


@functools.cache
def _syntax(path: Path) -> bytes:
    """The code without comments, docstrings and layout."""
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            node.body = node.body[1:]
    return ast.unparse(tree).encode()
