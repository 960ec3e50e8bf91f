"""The kinds of value, and the base class, that all parts of the config share."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import core_schema

from layershift.errors import suggest
from layershift.registry.formats import ANNOTATED_FORMATS, TEXT_FORMATS
from layershift.registry.measures import MEASURES
from layershift.registry.objectives import OBJECTIVES

if TYPE_CHECKING:
    MeasureName = str
    RegulariserName = str
    FormatName = str
    ObjectiveKind = str
else:
    MeasureName = Literal[*MEASURES]
    RegulariserName = Literal[*MEASURES, "sharpness", "spectral", "consistency"]
    FormatName = Literal[*TEXT_FORMATS, *ANNOTATED_FORMATS]
    ObjectiveKind = Literal[*OBJECTIVES]
Pooling = Literal[
    "auto",
    "cls",
    "mean",
    "last",
    "mean_without_first",
    "mean_without_prompt",
    "mean_sqrt_length",
    "weighted_mean",
    "max",
]
Precision = Literal["float32", "bfloat16"]


NO_COMMAS = "Write numbers without commas, as in 1000 or 0.5."
_NAME = "[a-z][a-z0-9_-]{0,99}"


def _check_name(name: str) -> str:
    # The three words would come back from a CSV file as missing values.
    if not re.fullmatch(_NAME, name) or name in ("null", "nan", "na"):
        raise ValueError(
            f"{name!r} cannot be a name. Start with a letter, use only a-z, 0-9, _ and -, "
            "keep to 100 characters, and avoid null, nan and na."
        )
    return name


def _as_typed(value: Any) -> Any:
    """YAML makes numbers and booleans of 0 and False, but cells and labels are text."""
    return str(value) if isinstance(value, bool | int | float) else value


class _OneOrMore:
    """A list that may be written as its only item."""

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        return core_schema.no_info_before_validator_function(self._listed, handler(source))

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> Any:
        many = handler(schema)
        return {"anyOf": [many, many["items"]]}

    @staticmethod
    def _listed(value: Any) -> Any:
        return [value] if isinstance(value, str | int | dict) else value


def check_distinct(values: Iterable[Any], what: str = "list") -> Any:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"{value!r} is in the {what} {count} times. Rename or remove one.")
    return values


Name = Annotated[
    str, AfterValidator(_check_name), WithJsonSchema({"type": "string", "pattern": f"^{_NAME}$"})
]
Cell = Annotated[str, BeforeValidator(_as_typed, json_schema_input_type=str | float | bool)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Share = Annotated[float, Field(ge=0, le=1)]
OneOrMore = _OneOrMore()
Distinct = AfterValidator(check_distinct)
NotEmpty = Field(min_length=1)


def added_later(default: Any) -> Any:
    """A key that is left out of fingerprints while it has its default, so that none changes."""
    return Field(default, exclude_if=lambda value: value == default)


class Section(BaseModel):
    """A part of the config that refuses unknown keys, naming the nearest valid one."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if str(key).isdigit() and data[key] is None:  # what YAML makes of {size: 1,000}
                raise ValueError(f"YAML ends a value at a comma. {NO_COMMAS}")
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(str(key), cls.model_fields)}")
        return data
