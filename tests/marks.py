"""Marks in stored results, which survive only if nothing computes them again."""

import os

import h5py
import numpy as np

MARK = 7.25


def mark_vectors(results):
    """The files keep their dates, so Snakemake sees no change."""
    for path in results.glob("*/*/*.h5"):
        stat = path.stat()
        with h5py.File(path, "r+") as file:
            for dataset in file.values():
                if dataset.ndim == 3:
                    dataset[-1, :, 0] = MARK
        os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


def is_marked(path):
    """For each row."""
    with h5py.File(path) as file:
        return np.all([d[-1, :, 0] == MARK for d in file.values() if d.ndim == 3], axis=0)


def weights(results):
    """The files themselves, which a move keeps and new training does not."""
    stats = (path.stat() for path in results.glob("models/*/model.safetensors"))
    return {(stat.st_ino, stat.st_mtime_ns) for stat in stats}
