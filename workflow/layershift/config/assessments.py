"""The config of an assessment."""

from typing import Annotated, Self, TypeVar

from pydantic import Field, NonNegativeInt, field_validator, model_validator

from layershift.config.section import (
    Cell,
    Distinct,
    Name,
    NotEmpty,
    OneOrMore,
    Section,
    added_later,
    check_distinct,
)
from layershift.config.sources import OptionalSplitBy, Source, TrainingSource
from layershift.registry.tasks import TaskName, only_for_one_label

TO_LABEL = 100
ENOUGH_COVER = 0.9  # of the new texts, that labels must be drawn from to speak for all of them
ENOUGH_LABELS = 20  # of a new domain, for the findings to go by them
FEWEST_LABELLED = 20
FEWEST_NEW = 10  # texts of a new domain
FEWEST_PER_CLASS = 5  # labelled texts, without which a class is left to the classifier
UNNAMED = "classifier"  # the name of an assessment that was made without a config
CORRECTED = "corrected"  # the name of the model that `train: true` gives
HYPOTHESIS = "This example is {}."  # as in transformers' pipeline
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

SourceT = TypeVar("SourceT", bound=Source)


class NewSource(TrainingSource):
    name: Name
    split_by: OptionalSplitBy = added_later(None)


class Decisions(Section):
    """The keys of an assessment that Python takes as arguments."""

    target_accuracy: Annotated[float, Field(gt=0, lt=1)] | None = added_later(None)
    new_classes: Annotated[list[Cell], OneOrMore] = added_later([])


class ZeroShot(Section):
    """How an NLI model classifies: each class's name goes into the hypothesis, in place of {}."""

    classes: Annotated[list[Cell], Field(min_length=2), Distinct]
    hypothesis: str = HYPOTHESIS

    @field_validator("hypothesis")
    @classmethod
    def _has_a_place(cls, hypothesis: str) -> str:
        if "{}" not in hypothesis:
            raise ValueError(f"it needs {{}} where the class goes, as in {HYPOTHESIS!r}.")
        return hypothesis


class Assessment(Decisions):
    """With a `prediction_column`, the `model` gives only the second opinion."""

    name: Name
    model: Name
    labelled: TrainingSource
    new: Annotated[list[NewSource], OneOrMore, NotEmpty]
    to_label: NonNegativeInt = TO_LABEL
    new_labels: Source | None = None
    use_labels: bool = True
    train: bool | Name = added_later(False)
    prediction_column: Cell | None = added_later(None)
    score_column: Cell | None = added_later(None)
    zero_shot: ZeroShot | None = added_later(None)
    task: TaskName = added_later("single_label")

    @property
    def logged_columns(self) -> list[str]:
        return list(filter(None, (self.prediction_column, self.score_column)))

    @property
    def retrained(self) -> str | None:
        """The name of its corrected model, if it trains one."""
        return CORRECTED if self.train is True else self.train or None

    @property
    def sources(self) -> dict[str, TrainingSource]:
        """Under the names of their files. The labelled texts come first."""
        new = {f"{self.name}.{source.name}": self.with_label_map(source) for source in self.new}
        return {self.name: self.labelled, **new}

    @property
    def is_over_time(self) -> bool:
        return any(source.split_by and source.split_by.period for source in self.new)

    def with_label_map(self, source: SourceT) -> SourceT:
        """Files with no `labels` of their own are taken to spell them as `labelled` does."""
        if source.labels or source.corpus or self.labelled.corpus or not self.labelled.labels:
            return source
        return source.model_copy(update={"labels": self.labelled.labels})

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        check_distinct([new.name for new in self.new], "new domains")
        if any(source.is_result for source in self.sources.values()):
            raise ValueError("`labelled` and `new` cannot be results of the study. Name files.")
        if self.new_labels and not self.new_labels.files:
            raise ValueError("`new_labels` takes `files`: copies of to_label.csv, filled in.")
        if self.score_column and not self.prediction_column:
            raise ValueError("`score_column` goes with a `prediction_column`. Name that too.")
        if self.zero_shot and self.prediction_column:
            raise ValueError("logged predictions are not `zero_shot`. Remove one of the two keys.")
        for key in ("prediction_column", "zero_shot", "train"):
            if getattr(self, key) and self.task != "single_label":
                raise ValueError(only_for_one_label(f"`{key}`", self.task))
        return self
