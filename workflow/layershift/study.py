"""The typed config of a study. Every cluster job imports this, so it stays light."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self, get_args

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
Share = Annotated[float, Field(ge=0, le=1)]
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
    pair_column: Cell | None = None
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


class TrainingSource(Source):
    """A source that may also be a domain's texts outside its measured sample."""

    domain: Name | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if sum(map(bool, (self.corpus, self.files, self.domain))) != 1:
            raise ValueError("give one of `corpus`, `files` and `domain`.")
        return self


class TestSource(TrainingSource):
    name: Name


class Soft(Section):
    weight: Share = 0.5
    matching: Literal["best_match", "wasserstein"] = "best_match"
    embeddings: str = "own"


class Objective(Section):
    kind: Literal["mlm", "clm", "denoise", "rtd", "classify", "tag", "seq2seq"]
    name: Name | None = None
    train: TrainingSource
    dev: TrainingSource | None = None
    test: list[TestSource] = []
    label_smoothing: Share = 0.0
    task: Literal["pos", "ner"] = "pos"
    prefix: str = ""
    soft: Soft | None = None
    generator: str | None = None

    @property
    def title(self) -> str:
        return self.name or self.kind

    @property
    def is_labelled(self) -> bool:
        return self.kind in ("classify", "tag", "seq2seq")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        _check_distinct(["train", "dev", *(test.name for test in self.test)], "datasets")
        for key, kind in {"task": "tag", "soft": "seq2seq", "generator": "rtd"}.items():
            if key in self.model_fields_set and self.kind != kind:
                raise ValueError(f"`{key}` is for objectives of the kind {kind}. Remove it here.")
        return self


class Regulariser(Section):
    measure: Literal[MeasureName, "sharpness", "spectral", "consistency"]
    alpha: Share
    layers: Annotated[list[int], OneOrMore, NotEmpty] = [-1]
    pooling: Pooling = "auto"
    target: TrainingSource | None = None
    rho: PositiveFloat = 0.05

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.measure == "a_distance":
            raise ValueError("a_distance has no gradient. Choose another measure.")
        if self.measure in get_args(MeasureName) and self.target is None:
            raise ValueError(f"{self.measure} needs `target`: unlabelled text of the other domain.")
        if self.measure in ("sharpness", "spectral") and self.target is not None:
            raise ValueError(f"{self.measure} reads no `target`. Remove it.")
        return self


class Adaptation(Section):
    name: Name
    base: Name
    baseline: Name | None = None
    objectives: Annotated[list[Objective], NotEmpty]
    schedule: Literal["sequential", "striped", "dynamic"] = "striped"
    regulariser: Regulariser | None = None
    steps: PositiveInt = 300
    learning_rate: PositiveFloat = 5e-5
    batch_size: Annotated[int, Field(ge=2)] = 16
    max_length: Annotated[int, Field(ge=8)] = 128
    freeze_layers: NonNegativeInt = 0
    validate_every: PositiveInt | None = None
    seeds: Annotated[list[Seed], OneOrMore, Distinct, NotEmpty] = [0]
    precision: Literal["auto", Precision] = "auto"
    processes: PositiveInt = 1

    @property
    def sources(self) -> list[TrainingSource]:
        own = [s for o in self.objectives for s in (o.train, o.dev, *o.test)]
        return [source for source in (*own, self.target) if source]

    @property
    def target(self) -> TrainingSource | None:
        return self.regulariser.target if self.regulariser else None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        _check_distinct([o.title for o in self.objectives], "objectives (give each a `name`)")
        if self.batch_size % self.processes or self.batch_size < 2 * self.processes:
            raise ValueError("batch_size must give each process the same two texts or more.")
        if self.schedule == "sequential" and self.steps < len(self.objectives):
            raise ValueError("there are fewer steps than objectives. Raise `steps`.")
        needs_classes = self.regulariser and self.regulariser.measure == "consistency"
        if needs_classes and not any(o.kind == "classify" for o in self.objectives):
            raise ValueError("consistency compares predicted classes. Add a classify objective.")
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
    adaptations: list[Adaptation] = []
    report: Report = Report()
    results_dir: Annotated[str, NotEmpty] = "results"
    mirror: str | None = None
    language_model: str | None = None

    @property
    def all_models(self) -> list[Model]:
        """The given models and the adapted ones, whose ids are relative to the results."""
        models = {model.name: model for model in self.models}
        for own in self.adaptations:
            shared = models[own.base].model_dump(include={"pooling", "max_length", "prefix"})
            models[own.name] = Model(
                name=own.name, id=f"models/{own.name}", adapted_from=own.base, **shared
            )
        return list(models.values())

    @property
    def skipped(self) -> set[str]:
        """`skip_models`, and whatever would be trained from them."""
        skipped = set(self.skip_models)
        for adaptation in self.adaptations:
            skipped |= {adaptation.name} if adaptation.base in skipped else set()
        return skipped

    @property
    def active_models(self) -> list[Model]:
        return [model for model in self.all_models if model.name not in self.skipped]

    @property
    def active_adaptations(self) -> list[Adaptation]:
        return [own for own in self.adaptations if own.name not in self.skipped]

    def models_of(self, probe: Probe) -> list[str]:
        """The names of the active models that a probe runs on."""
        return [m.name for m in self.active_models if not probe.models or m.name in probe.models]

    @model_validator(mode="after")
    def _adaptations_agree(self) -> Self:
        bases = [model.name for model in self.models if not model.random_weights]
        others, domains = [a.name for a in self.adaptations], [d.name for d in self.domains]
        for own in self.adaptations:
            wanted = [("base", own.base, bases), ("baseline", own.baseline, others)]
            wanted += [("domain", source.domain, domains) for source in own.sources]
            for key, name, valid in wanted:
                if name is not None and name not in valid:
                    raise ValueError(f"{own.name} has the {key} {name!r}. {suggest(name, valid)}")
            bases.append(own.name)
        return self

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        names = [model.name for model in self.models] + [own.name for own in self.adaptations]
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
