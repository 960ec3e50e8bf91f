"""The typed config of a study. Every cluster job imports this, so it stays light."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from layershift.errors import suggest

MeasureName = Literal[
    "coral",
    "coral_relative",
    "cmd",
    "cmd_unscaled",
    "mk_mmd",
    "variance_share",
    "a_distance",
    "mmd_energy",
    "mmd_laplacian",
    "mmd_rational_quadratic",
    "sliced_wasserstein",
]
DEFAULT_MEASURES: tuple[MeasureName, ...] = (
    "coral",
    "cmd",
    "mk_mmd",
    "coral_relative",
    "variance_share",
    "a_distance",
)
TextFormat = Literal["lines", "labelled_lines", "book", "pubmed", "table", "jsonl", "json"]
AnnotatedFormat = Literal["conllu", "columns", "conll2012", "jiant"]
Pooling = Literal["auto", "cls", "mean", "last"]
Precision = Literal["float32", "bfloat16"]
SpanTask = Literal["pos", "ner", "coref", "spans"]
Control = Literal["control_task", "description_length", "layer_mix"]


def _check_name(name: str) -> str:
    # The three words would come back from a CSV file as missing values.
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", name) or name in ("null", "nan", "na"):
        raise ValueError(
            f"{name!r} cannot be a name. Start with a letter, use only a-z, 0-9, _ and -, "
            "and avoid null, nan and na."
        )
    return name


def _check_encoding(encoding: str) -> str:
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise ValueError(f"{encoding!r} is not an encoding. Try utf-16 or cp1252.") from None
    return encoding


def _as_typed(value: Any) -> Any:
    """YAML makes numbers and booleans of 0 and False, but cells and labels are text."""
    return str(value) if isinstance(value, bool | int | float) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


def _check_distinct(values: Iterable[Any], what: str = "list") -> Any:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"{value!r} is in the {what} {count} times. Rename or remove one.")
    return values


Name = Annotated[str, AfterValidator(_check_name)]
Cell = Annotated[str, BeforeValidator(_as_typed)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
OneOrMore = BeforeValidator(_listed)
Distinct = AfterValidator(_check_distinct)
NotEmpty = Field(min_length=1)


class Section(BaseModel):
    """A part of the config that refuses unknown keys, naming the nearest valid one."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(str(key), cls.model_fields)}")
        return data


class ReadOptions(Section):
    """How to turn files into texts or annotated sentences."""

    format: Literal[TextFormat, AnnotatedFormat] | None = None
    encoding: Annotated[str, AfterValidator(_check_encoding)] = "utf-8"
    delimiter: Annotated[str, Field(min_length=1, max_length=1)] | None = None
    quoted: bool | None = None
    header: bool = True
    text_column: Annotated[list[Cell], OneOrMore] = []
    label_column: Cell | None = None
    group_column: Cell | None = None
    where: dict[Cell, Cell] = {}
    labels: dict[Cell, Cell | None] = {}
    tags: Literal["upos", "penn"] = "upos"
    max_texts: PositiveInt | None = None
    sentences: bool | None = None
    tweets: bool = False
    retweets: bool = False
    placeholders: bool = True
    language: str | None = None


class Source(ReadOptions):
    """Where text comes from: a catalogue entry or the user's files."""

    corpus: Annotated[list[str], OneOrMore] = []
    files: Annotated[list[str], OneOrMore] = []
    label_files: Annotated[list[str], OneOrMore] = []

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.corpus) == bool(self.files):
            raise ValueError("give either `corpus` (a catalogue name) or `files` (your own).")
        return self


class NamedSource(Source):
    name: Name


class Model(Section):
    name: Name
    id: str
    revision: Cell | None = None
    pooling: Annotated[list[Pooling], OneOrMore, NotEmpty] | None = None
    max_length: PositiveInt | None = None
    prefix: str = ""
    random_weights: bool = False
    distilled_from: Name | None = None
    adapted_from: Name | None = None
    larger_than: Name | None = None


class Sample(Section):
    size: Annotated[int, Field(ge=2)] = 1000
    splits: PositiveInt = 5
    min_words: NonNegativeInt = 3
    match_length: bool = False
    by_group: bool = False


class Embed(Section):
    pooling: Annotated[list[Pooling], OneOrMore, NotEmpty] = ["auto"]
    precision: Precision = "float32"
    device: Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")] = "auto"
    store_text: bool = True


class Report(Section):
    show_texts: bool = True
    paper: bool = False


class Training(Section):
    """How an edge probe is trained. A key that is left out takes the preset's value."""

    preset: Literal["default", "paper"] = "default"
    learning_rate: PositiveFloat | None = None
    batch_size: PositiveInt | None = None
    max_epochs: PositiveInt | None = None
    patience: PositiveInt | None = None


class Probe(Section):
    name: Name
    task: SpanTask | Literal["classify"]
    models: Annotated[list[Name], OneOrMore, Distinct, NotEmpty] | None = None
    train: Source
    dev: Source | None = None
    test: Annotated[list[NamedSource], NotEmpty]
    seeds: Annotated[list[Seed], OneOrMore, Distinct, NotEmpty] = [0, 1, 2]
    training: Training = Training()
    controls: Annotated[list[Control], OneOrMore, Distinct] = []
    match_test_size: bool = False

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        _check_distinct(["train", "dev", *(test.name for test in self.test)], "probe's datasets")
        if self.task == "classify" and (self.controls or self.training != Training()):
            raise ValueError("`controls` and `training` are for edge probes. Remove them here.")
        return self


class Study(Section):
    study: Name
    seed: Seed = 0
    models: Annotated[list[Model], NotEmpty]
    skip_models: Annotated[list[Name], OneOrMore] = []
    domains: list[NamedSource] = []
    sample: Sample = Sample()
    embed: Embed = Embed()
    measures: Annotated[list[MeasureName], OneOrMore, Distinct, NotEmpty] = list(DEFAULT_MEASURES)
    permutations: NonNegativeInt = 199
    probes: list[Probe] = []
    report: Report = Report()
    results_dir: Annotated[str, NotEmpty] = "results"
    mirror: str | None = None
    language_model: str | None = None

    @property
    def active_models(self) -> list[Model]:
        return [model for model in self.models if model.name not in self.skip_models]

    def models_of(self, probe: Probe) -> list[str]:
        """The names of the active models that a probe runs on."""
        return [m.name for m in self.active_models if not probe.models or m.name in probe.models]

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        names = [model.name for model in self.models]
        _check_distinct(names, "models")
        _check_distinct([domain.name for domain in self.domains], "domains")
        _check_distinct([probe.name for probe in self.probes], "probes")
        mentions: list[tuple[str, str | None]] = [("skip_models", n) for n in self.skip_models]
        for model in self.models:
            for key in ("distilled_from", "adapted_from", "larger_than"):
                mentions.append((f"{key} of {model.name}", getattr(model, key)))
        for probe in self.probes:
            mentions += [(f"the probe {probe.name}", name) for name in probe.models or ()]
        for place, name in mentions:
            if name is not None and name not in names:
                raise ValueError(f"{place} names no model: {name!r}. {suggest(name, names)}")
        if not self.active_models:
            raise ValueError("skip_models leaves no model to run. Take one off that list.")
        if len(self.domains) == 1:
            raise ValueError("domains has only the reference. Add a domain to compare with it.")
        return self
