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


def save_study(name: str, study: dict[str, Any], is_same: Callable[[dict[str, Any]], bool]) -> Path:
    """Other files of the same names, or another model, must not replace an earlier study."""
    for suffix in itertools.chain([""], (f"-{n}" for n in itertools.count(2))):
        file = Path("results", name + suffix, "study.yaml")
        if not file.parent.exists() or (file.is_file() and is_same(read_config(file))):
            break
    study = {"study": file.parent.name, **study}
    if file.is_file():  # what the user added stays
        study = merge(read_config(file), study)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(yaml.safe_dump(study, sort_keys=False, allow_unicode=True), encoding="utf-8")
    return file


def one_model(model: str, max_length: int | None) -> list[dict[str, Any]]:
    limit = {"max_length": max_length} if max_length else {}
    return [{"name": _name(Path(model).name, "model"), "id": model, **limit}]


def name_of_file(source: Source) -> str:
    return _name(Path(source.origins[0]).name.split(".")[0], "texts")


def _name(text: str, fallback: str) -> str:
    """
    >>> _name("Équipe d'été", "texts"), _name("2020", "texts")
    ('equipe-d-ete', 'texts-2020')
    """
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    name = re.sub("[^a-z0-9]+", "-", unaccented.lower())[:40].strip("-")
    is_valid = name[:1].isalpha() and name not in ("null", "nan", "na")
    return name if is_valid else f"{fallback}-{name}".strip("-")
