"""From YAML files and overrides to a valid `Study`, or to a message that says what is wrong."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from layershift.config.section import NO_COMMAS
from layershift.config.study import Study
from layershift.errors import InputError, suggest
from layershift.locations import workflow_root

SectionT = TypeVar("SectionT", bound=BaseModel)

_KEYS_OF_CELLS = re.compile(r"where|labels|sheet|revision|column|\w+_column")


class _StrictLoader(yaml.SafeLoader):
    """Refuses what YAML would change silently: a repeated key, or a cell such as 007 or no."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise InputError(
                    f"{self.name}, line {key.start_mark.line + 1}: {key.value!r} is given twice. "
                    "Join the two."
                )
            seen.add(str(key.value))
            if _KEYS_OF_CELLS.fullmatch(str(key.value)):
                self._check_cells(value, ignores_case=key.value == "where")
        return super().construct_mapping(node, deep)

    def _check_cells(self, node: yaml.Node, ignores_case: bool) -> None:
        if isinstance(node, yaml.CollectionNode):
            for item in node.value:
                for part in item if isinstance(item, tuple) else [item]:
                    if isinstance(part, yaml.ScalarNode):
                        self._check_cells(part, ignores_case)
        elif node.tag.endswith((":bool", ":int", ":float", ":timestamp")):
            read = self.construct_object(node)
            typed = node.value.capitalize() if ignores_case else node.value
            if str(read) != typed or node.tag.endswith(":timestamp"):
                raise InputError(
                    f"{self.name}, line {node.start_mark.line + 1}: YAML reads {node.value} as "
                    f'{read!r}. Put it in quotes: "{node.value}".'
                )


def default_config() -> Path:
    """./config.yaml if there is one, else the quick start."""
    local = Path("config.yaml")
    return local if local.is_file() else workflow_root() / "config.yaml"


def read_config(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as stream:
            config = yaml.load(stream, _StrictLoader)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except yaml.YAMLError as error:
        raise InputError(
            f"{path} is not valid YAML: {' '.join(str(error).split())}. Check the indentation "
            "(spaces, not tabs), the brackets and the quotes there."
        ) from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply. A study needs under ten levels.") from None
    if not isinstance(config, dict):
        raise InputError(f"{path} holds no settings. A study needs `study:` and `models:`.")
    return config


def read_options(entries: Sequence[str]) -> dict[str, Any]:
    """From `key=value` on a command line. A value stays text, unless it opens a list or mapping.

    >>> read_options(["delimiter=|", "where={lang: no}"])
    {'delimiter': '|', 'where': {'lang': 'no'}}
    """
    options: dict[str, Any] = {}
    for entry in entries:
        key, equals, value = entry.partition("=")
        if not equals:
            raise InputError(f"Write {entry!r} as key=value, like text_column=body.")
        try:
            options[key] = yaml.load(value, yaml.BaseLoader) if value[:1] in ("[", "{") else value
        except yaml.YAMLError:
            raise InputError(f"Check the brackets and quotes in {entry!r}.") from None
        if key == "labels" and isinstance(options[key], dict):  # where a bare null drops a label
            mapping: Any = yaml.compose(value, yaml.BaseLoader)
            for old, new in mapping.value:
                if new.value == "null" and not new.style:
                    options[key][old.value] = None
    return options


def load_study(config: Mapping[str, Any], files: Sequence[Path] = ()) -> Study:
    """`config` is the `files` merged, with any --config entries on top, as Snakemake has it.

    A file with `models` is a whole study, as is a config with no file behind it that has both
    required keys. Anything else changes the default config.
    """
    is_whole = any(["models" in read_config(path) for path in files])  # noqa: C419 - checks them all
    if not is_whole and not {"study", "models"} <= set(config):
        files = [default_config(), *files]
        config = merge(read_config(files[0]), config)
    origin = f" ({', '.join(path.name for path in files)})" if files else ""
    return validate(Study, config, f"the study's settings{origin}")


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Merge mappings and replace everything else, as Snakemake does."""
    merged = dict(base)
    for key, value in changes.items():
        both_mappings = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = merge(merged[key], value) if both_mappings else value
    return merged


def validate(section: type[SectionT], data: Mapping[str, Any], what: str) -> SectionT:
    try:
        return section.model_validate(data)
    except ValidationError as error:
        problems = "\n".join(f"  {_explain(problem)}" for problem in error.errors())
        raise InputError(f"Please fix {what}:\n{problems}") from None


def _explain(problem: Mapping[str, Any]) -> str:
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    value = problem["input"]
    if problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        message = "this key is required. Add it."
    elif problem["type"] == "literal_error":
        choices = re.findall(r"'([^']+)'", problem["ctx"]["expected"])
        message = f"{value!r} is not a choice here. {suggest(str(value), choices)}"
    elif problem["type"] == "model_type":
        message = f"expected keys and values, like {{key: value}}, but found {value!r}."
    elif problem["type"] in ("int_parsing", "float_parsing") and re.search(r"\d,\d", str(value)):
        message = f"{value} has a comma. {NO_COMMAS}"
    elif problem["type"] == "string_type" and isinstance(value, bool | int | float):
        message = f"YAML read this as {value!r}. Put it in quotes."
    else:
        message = f"{problem['msg']}, but it is {value!r}."
    return f"{place.lstrip('.')}: {message}" if place else message
