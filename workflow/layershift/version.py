"""Not read from the installed metadata, which a job's conda environment lacks."""

__version__ = "0.5.0"
