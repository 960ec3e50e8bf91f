"""From two or more files, or one with a column to split by, to a study that fits them."""

import itertools
import string
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.markup import escape

from layershift.cli.studies import Settings, as_name, name_of_file, save_study, study_file
from layershift.config import Domain, Sample, Source, SplitBy, Study, fitting_sample
from layershift.config.files import merge, validate
from layershift.corpora.records import account_of
from layershift.corpora.sampling import Pool, draw
from layershift.corpora.texts import TextStream
from layershift.errors import InputError
from layershift.stages.plan import Plan


def write_study(
    sources: Sequence[Source], models: list[Settings], largest: int, settings: Settings
) -> Path:
    """The study's file, which lies among its results for the user to copy and change."""
    paths = [source.origins[0] for source in sources]
    asked = Sample(size=largest, **settings.get("sample", {}))
    pools = [_trial(source, asked) for source in sources]
    for path, pool in zip(paths, pools, strict=True):
        if pool.usable < 2:
            raise InputError(
                f"{path} has {pool.usable} distinct texts of {asked.min_words} words or more "
                f"(dropped: {account_of(pool.dropped)}). Give more, or check its options."
            )
    names = [name_of_file(source) for source in sources]
    marks = itertools.chain(string.ascii_lowercase, itertools.count(27))
    names = [
        f"{n}-{mark}" if names.count(n) > 1 else n for n, mark in zip(names, marks, strict=False)
    ]
    sample = fitting_sample(min(pool.usable for pool in pools), largest)
    domains = [
        {"name": name, **source.model_dump(exclude_unset=True)}
        for name, source in zip(names, sources, strict=True)
    ]
    file = _save("-vs-".join(names), {"models": models, "domains": domains}, sample, settings)
    print(f"Comparing {sample.splits} × {sample.size:,} texts of each, by {file}", flush=True)
    return file


def write_split_study(
    source: Source, split_by: SplitBy, models: list[Settings], largest: int, settings: Settings
) -> Path:
    """The sample's size does not follow the data, so a longer export keeps the earlier samples."""
    name, sample = name_of_file(source), Sample(size=largest, **settings.get("sample", {}))
    domain = Domain(name=name, split_by=split_by, **source.model_dump(exclude_unset=True))
    compared = {"models": models, "domains": [domain.model_dump(exclude_unset=True)]}
    with Console(stderr=True).status(f"Reading {escape(source.origins[0])}"):
        trial = {"study": name, **compared, **settings, "sample": sample}
        count = len(Plan(validate(Study, trial, "the options")).domains)
    by = split_by.period or as_name(split_by.column, "column")
    file = _save(f"{name}-by-{by}", compared, sample, settings)
    texts = sample.splits * sample.size
    print(f"Comparing {count} domains, with up to {texts:,} texts of each, by {file}", flush=True)
    return file


def _save(name: str, compared: Settings, sample: Sample, settings: Settings) -> Path:
    file, earlier = study_file(name[:96], lambda other: _identity(other) == _identity(compared))
    sizes = sample.model_dump(include={"size", "splits"})
    save_study(file, earlier, merge({**settings, **compared}, {"sample": sizes}))
    return file


def _identity(study: Settings) -> list[object]:
    """What makes two commands one study. Another `min_texts` should not embed all texts again."""

    def of_domain(domain: Settings) -> Settings:
        split_by = domain.get("split_by")
        if not isinstance(split_by, dict):
            return domain
        return domain | {"split_by": (split_by.get("column"), split_by.get("period"))}

    return [study.get("models"), *map(of_domain, study.get("domains", ()))]


def _trial(source: Source, sample: Sample) -> Pool:
    console, name = Console(stderr=True), escape(source.origins[0])
    with console.status(f"Reading {name}") as status:
        return draw(
            "",
            TextStream(source),
            sample,
            0,
            lambda texts: status.update(f"Reading {name}: {texts:,} texts"),
        )
