"""The config of an adaptation."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from layershift.config.section import (
    Distinct,
    Name,
    NotEmpty,
    ObjectiveKind,
    OneOrMore,
    Pooling,
    Precision,
    RegulariserName,
    Section,
    Seed,
    Share,
    added_later,
    check_distinct,
)
from layershift.config.sources import TrainingSource
from layershift.registry.measures import MEASURES
from layershift.registry.objectives import OBJECTIVES

_LORA_LEARNING_RATE = 5e-4


class TestSource(TrainingSource):
    name: Name


class Soft(Section):
    weight: Share = 0.5
    matching: Literal["best_match", "wasserstein"] = "best_match"
    embeddings: str = "own"


class SelfTraining(Section):
    method: Literal["confidence", "tri_training"] = "confidence"
    unlabelled: TrainingSource
    rounds: PositiveInt = 1
    threshold: Share = 0.9

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.method != "confidence" and "threshold" in self.model_fields_set:
            raise ValueError("tri_training goes by agreement. Remove `threshold`.")
        return self


class Debias(Section):
    method: Literal["product_of_experts", "reweighting"]
    reads: Literal["text", "pair", "both"] = "both"


_KIND_OF_KEY = {key: name for name, kind in OBJECTIVES.items() for key in kind.keys}


class Objective(Section):
    kind: ObjectiveKind
    name: Name | None = None
    train: TrainingSource
    dev: TrainingSource | None = None
    test: list[TestSource] = []
    label_smoothing: Share = 0.0
    task: Literal["pos", "ner"] = "pos"
    prefix: str = ""
    source_language: str | None = added_later(None)
    target_language: str | None = added_later(None)
    soft: Soft | None = None
    generator: str | None = None
    self_training: SelfTraining | None = None
    debias: Debias | None = None

    @property
    def title(self) -> str:
        return self.name or self.kind

    @property
    def is_labelled(self) -> bool:
        return OBJECTIVES[self.kind].reads != "texts"

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        check_distinct(["train", "dev", *(test.name for test in self.test)], "datasets")
        for key, kind in _KIND_OF_KEY.items():
            if key in self.model_fields_set and self.kind != kind:
                raise ValueError(f"`{key}` is for objectives of the kind {kind}. Remove it here.")
        if self.self_training and self.debias:
            raise ValueError(
                "the weak model knows only the labelled texts. "
                "Choose one of `self_training` and `debias`."
            )
        if any(test.selection for test in self.test):
            raise ValueError("a selection cannot be a test set. Name its file under `files`.")
        if any(test.assessment for test in self.test):
            raise ValueError("corrected labels are guesses, and cannot be a test set. Name files.")
        if self.kind == "tag" and any(s and s.is_result for s in (self.train, self.dev)):
            raise ValueError(
                "a selection or an assessment holds no annotated words. Give `corpus` or `files`."
            )
        return self


class Regulariser(Section):
    measure: RegulariserName
    alpha: Share
    layers: Annotated[list[int], OneOrMore, NotEmpty] = [-1]
    pooling: Pooling = "auto"
    target: TrainingSource | None = None
    rho: PositiveFloat = 0.05

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.measure in MEASURES and not MEASURES[self.measure].has_gradient:
            raise ValueError(f"{self.measure} has no gradient. Choose another measure.")
        if self.measure in MEASURES and self.target is None:
            raise ValueError(f"{self.measure} needs `target`: unlabelled text of the other domain.")
        if self.measure in ("sharpness", "spectral") and self.target is not None:
            raise ValueError(f"{self.measure} reads no `target`. Remove it.")
        return self


class Lora(Section):
    """`alpha` is twice the rank by default, and `modules` are all linear layers."""

    rank: PositiveInt = 8
    alpha: PositiveFloat | None = None
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0
    modules: Annotated[list[str], OneOrMore, NotEmpty] | None = None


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
    lora: Lora | None = added_later(None)
    validate_every: PositiveInt | None = None
    seeds: Annotated[list[Seed], OneOrMore, Distinct, NotEmpty] = [0]
    precision: Literal["auto", Precision] = "auto"
    processes: PositiveInt = 1

    @property
    def runs(self) -> dict[str, int]:
        """Each trained model's name and seed. The first carries the adaptation's name."""
        return {self.name: self.seeds[0], **{f"{self.name}.seed-{n}": n for n in self.seeds[1:]}}

    def seeds_compared_with(self, other: "Adaptation") -> list[int]:
        """Those that both have, if any. A lucky seed would else pass for a gain."""
        return [seed for seed in self.seeds if seed in other.seeds] or self.seeds

    @property
    def sources(self) -> list[TrainingSource]:
        of_objectives = [s for o in self.objectives for s in (o.train, o.dev, *o.test)]
        return [source for source in (*of_objectives, self.target, self.unlabelled) if source]

    @property
    def helpers(self) -> list[str]:
        """The ids of the other models that training reads."""
        names = [o.generator or (o.soft and o.soft.embeddings) for o in self.objectives]
        return sorted({name for name in names if name and name not in ("own", "random")})

    @property
    def selections(self) -> list[str]:
        return list(dict.fromkeys(s.selection for s in self.sources if s.selection))

    @property
    def assessments(self) -> list[str]:
        return list(dict.fromkeys(s.assessment for s in self.sources if s.assessment))

    @property
    def self_training(self) -> SelfTraining | None:
        return next((o.self_training for o in self.objectives if o.self_training), None)

    @property
    def unlabelled(self) -> TrainingSource | None:
        return self.self_training.unlabelled if self.self_training else None

    @property
    def target(self) -> TrainingSource | None:
        return self.regulariser.target if self.regulariser else None

    @model_validator(mode="before")
    @classmethod
    def _lora_learns_faster(cls, data: Any) -> Any:
        has_lora = isinstance(data, dict) and data.get("lora") is not None
        return {"learning_rate": _LORA_LEARNING_RATE} | data if has_lora else data

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.lora and self.regulariser and self.regulariser.measure == "spectral":
            raise ValueError("spectral is a measure of weights that `lora` freezes. Remove one.")
        check_distinct([o.title for o in self.objectives], "objectives (give each a `name`)")
        if self.batch_size % self.processes or self.batch_size < 2 * self.processes:
            raise ValueError("batch_size must give each process the same two texts or more.")
        if self.schedule == "sequential" and self.steps < len(self.objectives):
            raise ValueError("there are fewer steps than objectives. Raise `steps`.")
        if sum(bool(o.self_training) for o in self.objectives) > 1:
            raise ValueError("only one objective can have `self_training`. Remove the others.")
        if self.self_training and self.steps <= self.self_training.rounds:
            raise ValueError("self-training needs more steps than rounds. Raise `steps`.")
        if self.self_training and self.schedule == "sequential" and self.objectives[1:]:
            raise ValueError(
                "in sequence, the classifier might label before it has learnt. "
                "Use `schedule: striped`, or two adaptations."
            )
        if any(s.weighted and s not in [o.train for o in self.objectives] for s in self.sources):
            raise ValueError("only `train` can be `weighted`. Remove that key elsewhere.")
        needs_classes = self.regulariser and self.regulariser.measure == "consistency"
        if needs_classes and not any(o.kind == "classify" for o in self.objectives):
            raise ValueError("consistency compares predicted classes. Add a classify objective.")
        return self
