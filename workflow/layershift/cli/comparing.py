"""From two files to a study that fits them."""

import itertools
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import yaml
from rich.console import Console
from rich.markup import escape

from layershift.config import MIN_SIZE, MIN_SPLITS, Sample, Source
from layershift.config.files import merge, read_config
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
    names = [_name(Path(path).name.split(".")[0], "texts") for path in paths]
    names = names if names[0] != names[1] else [f"{names[0]}-a", f"{names[1]}-b"]
    sample = fitting_sample(min(pool.usable for pool in pools), largest)
    limit = {"max_length": max_length} if max_length else {}
    compared = {
        "models": [{"name": _name(Path(model).name, "model"), "id": model, **limit}],
        "domains": [
            {"name": name, **source.model_dump(exclude_unset=True)}
            for name, source in zip(names, sources, strict=True)
        ],
    }
    # Other files of the same names, or another model, must not replace an earlier comparison.
    for suffix in itertools.chain([""], (f"-{n}" for n in itertools.count(2))):
        file = Path("results", "-vs-".join(names) + suffix, "study.yaml")
        if not file.parent.exists() or (
            file.is_file() and compared.items() <= read_config(file).items()
        ):
            break
    study = {"study": file.parent.name, "seed": seed, **compared}
    study["sample"] = sample.model_dump(include={"size", "splits"})
    study = (
        merge(read_config(file), study) if file.is_file() else study
    )  # what the user added stays
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(yaml.safe_dump(study, sort_keys=False, allow_unicode=True), encoding="utf-8")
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


def _name(text: str, fallback: str) -> str:
    """
    >>> _name("Équipe d'été", "texts"), _name("2020", "texts")
    ('equipe-d-ete', 'texts-2020')
    """
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    name = re.sub("[^a-z0-9]+", "-", unaccented.lower())[:40].strip("-")
    is_valid = name[:1].isalpha() and name not in ("null", "nan", "na")
    return name if is_valid else f"{fallback}-{name}".strip("-")
