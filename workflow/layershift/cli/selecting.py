"""Selection without a study: from files to JSON lines."""

import sys
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from layershift.config import Source
from layershift.config.assessments import SMALL_ENCODER
from layershift.corpora.texts import TextStream
from layershift.disk import json_line
from layershift.errors import InputError
from layershift.selection.layers import LayerReader
from layershift.selection.output import remarks, rows_of
from layershift.selection.ranking import rank
from layershift.selection.scorers import scorers


def print_selection(
    pool: Source, like: Source, top: int, name: str, model: str | None, layer: int | None, seed: int
) -> None:
    for path in map(Path, pool.files):
        if path.is_fifo():
            raise InputError(f"{path} is a pipe, and a pool is read twice. Save it to a file.")
    scorer, stream = scorers(seed)[name], TextStream(pool)
    if scorer.read and (model or layer is not None):
        raise InputError(f"The scorer {name} reads words. Leave out --model and --layer.")
    target, console = (
        TextStream(like),
        Console(stderr=True, highlight=False, markup=False, soft_wrap=True),
    )
    read = scorer.read or _quiet_reader(model or SMALL_ENCODER, layer)

    def texts() -> TextStream:
        stream.dropped.clear()
        return stream

    with Progress(console=console, transient=True, disable=not console.is_terminal) as bars:
        task = bars.add_task("Scoring", total=None)
        ranking = rank(
            texts,
            target,
            scorer,
            read,
            top,
            seed,
            lambda done, total: bars.update(task, completed=done, total=total),
        )
    for row in rows_of(ranking.best, name):
        sys.stdout.buffer.write(json_line(row).encode())
    size = len(ranking.pool_stats.scores())
    console.print(
        f"Selected {len(ranking.best):,} of {size:,} texts by {name}.",
        remarks(ranking, stream.dropped),
    )
    if target.dropped:
        console.print(f"Of the target, {target.dropped.total():,} rows held no text to use.")


def _quiet_reader(model: str, layer: int | None) -> LayerReader:
    import transformers

    transformers.logging.disable_progress_bar()
    return LayerReader(model, layer, "mean")
