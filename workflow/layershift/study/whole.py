"""A study, and the checks that span its parts."""

from typing import Annotated, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from layershift.errors import suggest
from layershift.study.adaptations import Adaptation
from layershift.study.probes import Probe
from layershift.study.section import (
    Cell,
    Distinct,
    MeasureName,
    Name,
    NotEmpty,
    OneOrMore,
    Pooling,
    Precision,
    Section,
    Seed,
    check_distinct,
)
from layershift.study.sources import NamedSource

DEFAULT_MEASURES: tuple[MeasureName, ...] = (
    "coral",
    "cmd",
    "mk_mmd",
    "coral_relative",
    "variance_share",
    "a_distance",
)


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
        check_distinct(names, "models")
        check_distinct([domain.name for domain in self.domains], "domains")
        check_distinct([probe.name for probe in self.probes], "probes")
        mentions: list[tuple[str, str | None]] = [("skip_models", n) for n in self.skip_models]
        for model in self.models:
            for key in ("distilled_from", "adapted_from", "larger_than"):
                mentions.append((f"{key} of {model.name}", getattr(model, key)))
        for probe in self.probes:
            mentions += [(f"the probe {probe.name}", name) for name in probe.models or ()]
        for place, name in mentions:
            if name is not None and name not in names:
                raise ValueError(f"{place} names no model: {name!r}. {suggest(name, names)}")
        if 0 < self.permutations < 19:
            raise ValueError("no p-value can reach 0.05 under 19 permutations. Set more, or 0.")
        if not self.active_models:
            raise ValueError("skip_models leaves no model to run. Take one off that list.")
        if len(self.domains) == 1:
            raise ValueError("domains has only the reference. Add a domain to compare with it.")
        return self
