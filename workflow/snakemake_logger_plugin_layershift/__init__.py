"""`snakemake --logger layershift`. Snakemake finds its plugins by such a package name."""

from layershift.runtime.progress import LogHandler

__all__ = ["LogHandler"]
