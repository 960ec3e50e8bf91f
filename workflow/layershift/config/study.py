"""A study, and the checks that span its parts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from layershift.config.adaptations import Adaptation
from layershift.config.assessments import Assessment
from layershift.config.probes import Probe
from layershift.config.section import (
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
    added_later,
    check_distinct,
)
from layershift.config.selections import SCORERS, Selection
from layershift.config.sources import MIN_TEXTS, Domain
from layershift.errors import suggest
from layershift.registry.tasks import only_for_one_label


def _check_layers(layers: list[int]) -> list[int]:
    if not any(layers):
        raise ValueError("layer 0 is only the embeddings. Add a higher one; -1 is the last.")
    return layers


Pairs = Literal["reference", "all", "previous"]
Layers = Annotated[list[int], OneOrMore, NotEmpty, AfterValidator(_check_layers)]

LARGEST_SPLIT = 25_000  # the distances between two such splits take 10 GB
MOST_EXPLAINED = 10_000  # texts of a domain, for its shift and the explanation
MIN_SPLITS, MIN_SIZE = 3, 30  # below these, a sample cannot tell a difference from chance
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
    prompt: str | None = "auto"
    layers: Layers | None = None
    random_weights: bool = False
    distilled_from: Name | None = None
    adapted_from: Name | None = None
    larger_than: Name | None = None


class EncoderOptions(Section):
    """With a model's revision, all that decides its vectors. The device only rounds them."""

    max_length: int | None
    prefix: str
    prompt: str | None = added_later("auto")
    random_weights: bool
    precision: Precision
    seed: int


class Sample(Section):
    size: Annotated[int, Field(ge=2, le=LARGEST_SPLIT)] = 1000
    splits: Annotated[int, Field(ge=1, le=1000)] = 5
    min_words: NonNegativeInt = 3
    match_length: bool = False
    by_group: bool = False


def fewest_texts(sample: Sample, min_texts: int = MIN_TEXTS) -> int:
    """The fewest usable texts that make a domain. With fewer than it asks, its splits shrink.

    Matched lengths need samples of one size, and a measure needs two texts in each split.
    """
    whole = sample.size * sample.splits
    return whole if sample.match_length else min(whole, max(min_texts, 2 * sample.splits))


def fitting_sample(usable: int, largest: int) -> Sample:
    """As many splits, up to five, as are large enough to tell a difference from chance.

    >>> [(s.splits, s.size) for s in (fitting_sample(n, 500) for n in (9000, 130, 40))]
    [(5, 500), (4, 32), (1, 40)]
    """
    splits = min(Sample().splits, usable // min(MIN_SIZE, largest))
    splits = splits if splits >= MIN_SPLITS else 1
    return Sample(size=min(largest, usable // splits), splits=splits)


class Embed(Section):
    pooling: Annotated[list[Pooling], OneOrMore, NotEmpty] = ["auto"]
    layers: Layers | None = None
    precision: Precision = "float32"
    device: Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")] = "auto"
    store_text: bool = True
    shard_size: PositiveInt = 10_000


class Report(Section):
    show_texts: bool = True
    paper: bool = False
    figures: bool = added_later(True)


class Study(Section):
    study: Name
    seed: Seed = 0
    models: Annotated[list[Model], NotEmpty]
    skip_models: Annotated[list[Name], OneOrMore] = []
    domains: list[Domain] = []
    pairs: Pairs = "reference"
    sample: Sample = Sample()
    embed: Embed = Embed()
    measures: Annotated[list[MeasureName], OneOrMore, Distinct, NotEmpty] = list(DEFAULT_MEASURES)
    permutations: Annotated[int, Field(ge=0, le=9999)] = 199
    probes: list[Probe] = []
    assessments: list[Assessment] = []
    selections: list[Selection] = []
    compare_scorers: bool = False
    adaptations: list[Adaptation] = []
    report: Report = Report()
    results_dir: Annotated[str, NotEmpty] = "results"
    mirror: str | None = None
    language_model: str | None = None

    @property
    def all_models(self) -> list[Model]:
        """The given models and the adapted ones, whose ids are relative to the results."""
        models = {model.name: model for model in self.models}
        for adaptation in self.adaptations:
            inherited = {"pooling", "max_length", "prefix", "prompt", "layers"}
            shared = models[adaptation.base].model_dump(include=inherited)
            models[adaptation.name] = Model(
                name=adaptation.name,
                id=f"models/{adaptation.name}",
                adapted_from=adaptation.base,
                **shared,
            )
        return list(models.values())

    @property
    def skipped(self) -> set[str]:
        """`skip_models`, and whatever would be trained from them or on their results."""
        skipped = set(self.skip_models)
        for adaptation in self.adaptations:
            if not skipped.isdisjoint(self._needs(adaptation)):
                skipped.add(adaptation.name)
        return skipped

    @property
    def active_models(self) -> list[Model]:
        return [model for model in self.all_models if model.name not in self.skipped]

    @property
    def active_adaptations(self) -> list[Adaptation]:
        return [
            adaptation for adaptation in self.adaptations if adaptation.name not in self.skipped
        ]

    @property
    def active_assessments(self) -> list[Assessment]:
        return [each for each in self.assessments if each.model not in self.skipped]

    @property
    def rivals(self) -> list[list[Assessment]]:
        """Each group of assessments that have the same texts, and so are ranked.

        An adapted model is in none, since it may have been trained on those texts.
        """
        groups, pretrained = defaultdict(list), {model.name for model in self.models}
        for each in self.active_assessments:
            if each.model in pretrained:
                texts = each.model_dump_json(include={"labelled", "new", "task"})
                groups[texts.replace('"./', '"')].append(each)
        return [group for group in groups.values() if group[1:]]

    @property
    def compared_assessment(self) -> Assessment | None:
        """A study without `domains` compares the texts of its first assessment."""
        return None if self.domains else next(iter(self.active_assessments), None)

    @property
    def is_over_time(self) -> bool:
        """Whether the domains that it compares are periods."""
        if assessment := self.compared_assessment:
            return assessment.is_over_time
        return any(source.split_by and source.split_by.period for source in self.domains)

    @property
    def active_selections(self) -> list[Selection]:
        return [
            selection
            for selection in self.selections
            if self.model_of(selection) not in self.skipped
        ]

    def model_of(self, selection: Selection) -> str:
        """The name of the model that a selection reads its texts with, if it needs one."""
        usable = (m for m in self.models if not m.random_weights and m.name not in self.skip_models)
        return (
            (selection.model or next(usable, self.models[0]).name)
            if selection.reads_vectors
            else ""
        )

    def encoder_options(self, model: Model) -> EncoderOptions:
        return EncoderOptions(
            **model.model_dump(include={"max_length", "prefix", "prompt", "random_weights"}),
            precision=self.embed.precision,
            seed=self.seed if model.random_weights else 0,
        )

    def layers_of(self, model: Model) -> list[int] | None:
        """Those to keep, or None for all."""
        return model.layers or self.embed.layers

    def _needs(self, adaptation: Adaptation) -> list[str]:
        """The models that must be there before an adaptation can be trained."""
        used = [
            selection for selection in self.selections if selection.name in adaptation.selections
        ]
        assessed = [a.model for a in self.assessments if a.name in adaptation.assessments]
        return [adaptation.base, *filter(None, map(self.model_of, used)), *assessed]

    def models_of(self, probe: Probe) -> list[str]:
        """The names of the active models that a probe runs on."""
        return [m.name for m in self.active_models if not probe.models or m.name in probe.models]

    @field_validator("adaptations")
    @classmethod
    def _with_assessed_bases(
        cls, given: list[Adaptation], info: ValidationInfo
    ) -> list[Adaptation]:
        """A `base` may name an assessment, and then stands for its model."""
        models = {each.name for each in (*info.data.get("models", ()), *given)}
        assessed = {
            a.name: a.model for a in info.data.get("assessments", ()) if a.name not in models
        }
        return [a.model_copy(update={"base": assessed.get(a.base, a.base)}) for a in given]

    @model_validator(mode="after")
    def _training_agrees(self) -> Self:
        check_distinct([selection.name for selection in self.selections], "selections")
        pretrained, others = (
            [m.name for m in self.models],
            [adaptation.name for adaptation in self.adaptations],
        )
        bases = [model.name for model in self.models if not model.random_weights]
        domains, selections = [d.name for d in self.domains], {s.name: s for s in self.selections}
        for chosen in self.selections:
            _check_known(chosen.name, "model", [chosen.model], pretrained + others)
            _check_known(chosen.name, "domain", [s.domain for s in chosen.sources], domains)
        assessments = check_distinct([each.name for each in self.assessments], "assessments")
        for each in self.assessments:
            _check_known(each.name, "model", [each.model], bases + others)
            _check_known(each.name, "domain", [s.domain for s in each.sources.values()], domains)
        for index, adaptation in enumerate(self.adaptations):
            _check_known(adaptation.name, "base", [adaptation.base], bases + others[:index])
            _check_known(adaptation.name, "baseline", [adaptation.baseline], others)
            _check_known(
                adaptation.name, "domain", [source.domain for source in adaptation.sources], domains
            )
            _check_known(adaptation.name, "selection", adaptation.selections, list(selections))
            _check_known(adaptation.name, "assessment", adaptation.assessments, assessments)
            for each in self.assessments:
                if each.name in adaptation.assessments and each.task != "single_label":
                    raise ValueError(only_for_one_label("Training on corrected labels", each.task))
            if late := set(self._needs(adaptation)) & set(others[index:]):
                raise ValueError(
                    f"{adaptation.name} trains on what {min(late)} selects or labels. "
                    "List that model before it."
                )
            for source in adaptation.sources:
                if (
                    source.weighted
                    and not SCORERS[selections[str(source.selection)].scorer].gives_odds
                ):
                    raise ValueError(
                        f"{adaptation.name} wants weights, which are a domain classifier's odds. "
                        f"Give {source.selection} the scorer `classifier` or "
                        "`embedding_classifier`."
                    )
        if self.compare_scorers and (not self.domains or self.sample.splits < 2):
            raise ValueError("compare_scorers needs `domains`, and two splits or more of each.")
        return self

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        names = [model.name for model in self.models] + [
            adaptation.name for adaptation in self.adaptations
        ]
        check_distinct(names, "models")
        retrained = [each.retrained for each in self.assessments if each.retrained]
        for folder in retrained:
            if [*retrained, *(each.name for each in self.adaptations)].count(folder) > 1:
                raise ValueError(
                    f"two models would be trained into models/{folder}. Rename the adaptation, "
                    "or give the assessment's `train` another name."
                )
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
        if len(self.domains) == 1 and not self.domains[0].split_by:
            raise ValueError(
                "domains has only the reference. Add a domain to compare with it, or `split_by`."
            )
        return self


def pairs_of(domains: Sequence[str], pairs: Pairs) -> list[tuple[str, str]]:
    """Each reference with the domain that is compared with it.

    >>> pairs_of("abc", "all"), pairs_of("abc", "previous")
    ([('a', 'b'), ('a', 'c'), ('b', 'c')], [('a', 'b'), ('b', 'c')])
    """
    references = {"reference": slice(1), "all": slice(None), "previous": slice(-1, None)}[pairs]
    return [(x, y) for index, y in enumerate(domains) for x in domains[:index][references]]


def _check_known(owner: str, key: str, names: Iterable[str | None], valid: list[str]) -> None:
    for name in filter(None, names):
        if name not in valid:
            is_part = key == "domain" and name.startswith(tuple(f"{v}-" for v in valid))
            hint = (
                " For one value of `split_by`, name its source and add `where`." if is_part else ""
            )
            raise ValueError(f"{owner} has the {key} {name!r}. {suggest(name, valid)}{hint}")
