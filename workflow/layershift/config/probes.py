"""The config of a probe."""

from typing import Annotated, Literal, Self

from pydantic import (
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from layershift.config.section import (
    Distinct,
    Name,
    NotEmpty,
    OneOrMore,
    Section,
    Seed,
    check_distinct,
)
from layershift.config.sources import NamedSource, Source

SpanTask = Literal["pos", "ner", "coref", "spans"]
Control = Literal["control_task", "description_length", "layer_mix"]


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

    @property
    def sources(self) -> dict[str, Source]:
        dev = {"dev": self.dev} if self.dev else {}
        return {"train": self.train, **dev, **{test.name: test for test in self.test}}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        check_distinct(["train", "dev", *(test.name for test in self.test)], "probe's datasets")
        if self.task == "classify" and (self.controls or self.training != Training()):
            raise ValueError("`controls` and `training` are for edge probes. Remove them here.")
        return self
