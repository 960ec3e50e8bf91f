"""Where the workflow's own files and the download cache are."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parent
MIRROR_VARIABLE = "LAYERSHIFT_MIRROR"


def workflow_root() -> Path:
    """The folder with the Snakefile: inside the package in a wheel, the checkout otherwise."""
    bundle = PACKAGE / "bundle"
    return bundle if bundle.is_dir() else PACKAGE.parent.parent


def snakefile() -> str:
    """The path of the workflow, for the `snakefile` of a `module` in another Snakefile.

    Example:
        >>> Path(snakefile()).name
        'Snakefile'
    """
    return str(workflow_root() / "Snakefile")


def cache_dir() -> Path:
    """The cache that all studies share."""
    return Path(os.environ.get("LAYERSHIFT_CACHE") or platformdirs.user_cache_dir("layershift"))
