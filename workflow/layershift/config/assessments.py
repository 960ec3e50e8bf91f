"""The config of an assessment."""

from typing import Annotated, Self, TypeVar

from pydantic import Field, NonNegativeInt, model_validator

from layershift.config.section import (
    Cell,
    Name,
    NotEmpty,
    OneOrMore,
    Section,
    added_later,
    check_distinct,
)
from layershift.config.sources import OptionalSplitBy, Source, TrainingSource

TO_LABEL = 100
ENOUGH_COVER = 0.9  # of the new texts, that labels must be drawn from to speak for all of them
ENOUGH_LABELS = 20  # of a new domain, for the findings to go by them
FEWEST_LABELLED = 20
FEWEST_NEW = 10  # texts of a new domain
FEWEST_PER_CLASS = 5  # labelled texts, without which a class is left to the classifier
UNNAMED = "classifier"  # the name of an assessment that was made without a config
CORRECTED = "corrected"  # the name of the model that `train: true` gives

SourceT = TypeVar("SourceT", bound=Source)


class NewSource(TrainingSource):
    name: Name
    split_by: OptionalSplitBy = added_later(None)


class Decisions(Section):
    """The keys of an assessment that Python takes as arguments."""

    target_accuracy: Annotated[float, Field(gt=0, lt=1)] | None = added_later(None)
    new_classes: Annotated[list[Cell], OneOrMore] = added_later([])


class Assessment(Decisions):
    name: Name
    model: Name
    labelled: TrainingSource
    new: Annotated[list[NewSource], OneOrMore, NotEmpty]
    to_label: NonNegativeInt = TO_LABEL
    new_labels: Source | None = None
    use_labels: bool = True
    train: bool | Name = added_later(False)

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
        return self
