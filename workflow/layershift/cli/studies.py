"""The study that a command writes for its files, among its results, for the user to change."""

import itertools
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from layershift.config import Source
from layershift.config.files import merge, read_config
from layershift.runtime.machine import has_bfloat16

Settings = dict[str, Any]


def study_file(name: str, is_same: Callable[[Settings], bool]) -> tuple[Path, Settings]:
    """With what it holds. Other files of the same names must not replace an earlier study."""
    file, numbers = Path("results", name, "study.yaml"), itertools.count(2)
    while file.parent.exists() and not (file.is_file() and is_same(read_config(file))):
        file = Path("results", f"{name}-{next(numbers)}", "study.yaml")
    return file, settings_in(file)


def settings_in(file: Path) -> Settings:
    return read_config(file) if file.is_file() else {"study": file.parent.name}


def save_study(file: Path, earlier: Settings, changes: Settings) -> None:
    """What the user added stays, and so do comments while nothing changes."""
    study, is_new = merge(earlier, changes), not file.is_file()
    if is_new and "precision" not in study.get("embed", {}) and has_bfloat16():
        print("This processor has bfloat16, so --precision bfloat16 would embed faster.")
    if study != earlier:
        file.parent.mkdir(parents=True, exist_ok=True)
        text = yaml.safe_dump(study, sort_keys=False, allow_unicode=True)
        file.write_text(text, encoding="utf-8")


def common_settings(
    seed: int, precision: str | None, figures: bool | None, min_words: int | None
) -> Settings:
    """What is not given stays as the study has it."""
    settings: Settings = {"seed": seed}
    if precision:
        settings["embed"] = {"precision": precision}
    if figures is not None:
        settings["report"] = {"figures": figures}
    if min_words is not None:
        settings["sample"] = {"min_words": min_words}
    return settings


def one_model(model: str, **options: object) -> list[dict[str, Any]]:
    given = {key: value for key, value in options.items() if value is not None}
    return [{"name": as_name(Path(model).name, "model"), "id": model, **given}]


def name_of_file(source: Source) -> str:
    return as_name(Path(source.origins[0]).name.split(".")[0], "texts")


def as_name(text: str, fallback: str) -> str:
    """
    >>> as_name("Équipe d'été", "texts"), as_name("2020", "texts")
    ('equipe-d-ete', 'texts-2020')
    """
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    name = re.sub("[^a-z0-9]+", "-", unaccented.lower())[:40].strip("-")
    is_valid = name[:1].isalpha() and name not in ("null", "nan", "na")
    return name if is_valid else f"{fallback}-{name}".strip("-")
