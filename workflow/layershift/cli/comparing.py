"""From two or more files to a study that fits them."""

import itertools
import string
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.markup import escape

from layershift.cli.studies import name_of_file, one_model, save_study, study_file
from layershift.config import MIN_SIZE, MIN_SPLITS, Sample, Source
from layershift.corpora.records import account_of
from layershift.corpora.sampling import Pool, trial_draw
from layershift.corpora.texts import TextStream
from layershift.errors import InputError


def fitting_sample(usable: int, largest: int) -> Sample:
    """As many splits, up to five, as are large enough to tell a difference from chance.

    >>> [(s.splits, s.size) for s in (fitting_sample(n, 500) for n in (9000, 130, 40))]
    [(5, 500), (4, 32), (1, 40)]
    """
    splits = min(Sample().splits, usable // min(MIN_SIZE, largest))
    splits = splits if splits >= MIN_SPLITS else 1
    return Sample(size=min(largest, usable // splits), splits=splits)


def write_study(
    sources: Sequence[Source], model: str, largest: int, seed: int, max_length: int | None
) -> Path:
    """The study's file, which lies among its results for the user to copy and change."""
    paths = [source.origins[0] for source in sources]
    pools = [_trial(source, largest) for source in sources]
    for path, pool in zip(paths, pools, strict=True):
        if pool.usable < 2:
            raise InputError(
                f"{path} has {pool.usable} distinct texts of {Sample().min_words} words or more "
                f"(dropped: {account_of(pool.dropped)}). Give more, or check its options."
            )
    names = [name_of_file(source) for source in sources]
    marks = itertools.chain(string.ascii_lowercase, itertools.count(27))
    names = [
        f"{n}-{mark}" if names.count(n) > 1 else n for n, mark in zip(names, marks, strict=False)
    ]
    sample = fitting_sample(min(pool.usable for pool in pools), largest)
    compared = {
        "models": one_model(model, max_length),
        "domains": [
            {"name": name, **source.model_dump(exclude_unset=True)}
            for name, source in zip(names, sources, strict=True)
        ],
    }
    study = {"seed": seed, **compared, "sample": sample.model_dump(include={"size", "splits"})}
    file, earlier = study_file(
        "-vs-".join(names)[:96], lambda other: compared.items() <= other.items()
    )
    save_study(file, earlier, study)
    print(f"Comparing {sample.splits} × {sample.size:,} texts of each, by {file}", flush=True)
    return file


def _trial(source: Source, largest: int) -> Pool:
    console, name = Console(stderr=True), escape(source.origins[0])
    with console.status(f"Reading {name}") as status:
        return trial_draw(
            TextStream(source),
            Sample(size=largest),
            lambda texts: status.update(f"Reading {name}: {texts:,} texts"),
        )
