"""Where text comes from, and how it is read."""

import codecs
import contextlib
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveInt,
    PrivateAttr,
    model_validator,
)

from layershift.config.section import (
    Cell,
    FormatName,
    Name,
    OneOrMore,
    Section,
    added_later,
)
from layershift.registry.tasks import TaskName


def _check_encoding(encoding: str) -> str:
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise ValueError(f"{encoding!r} is not an encoding. Try utf-16 or cp1252.") from None
    return encoding


def _check_date_format(pattern: str) -> str:
    with contextlib.suppress(ValueError, re.error):
        if datetime.strptime(datetime(2024, 3, 31).strftime(pattern), pattern).year == 2024:
            return pattern
    raise ValueError(f"{pattern!r} is no format of a date with its year. Write it as in %y/%m/%d.")


MIN_TEXTS = 30  # of a domain
Period = Literal["day", "week", "month", "quarter", "year"]
_TypedTab = BeforeValidator(lambda delimiter: "\t" if delimiter == r"\t" else delimiter)


class ReadOptions(Section):
    """How to turn files into texts or annotated sentences."""

    format: FormatName | None = None
    encoding: Annotated[str, AfterValidator(_check_encoding)] = "utf-8"
    delimiter: Annotated[str, Field(min_length=1, max_length=1), _TypedTab] | None = None
    quoted: bool | None = None
    header: bool = True
    sheet: Cell | None = None
    split: str | None = None
    subset: str | None = None
    revision: Cell | None = None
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
    bare: bool = False
    language: str | None = None
    tokenised: bool = added_later(False)
    _split_column: str | None = PrivateAttr(None)  # from `split_by`, which only a domain can have
    _logged_columns: tuple[str, ...] = PrivateAttr(())  # an assessment's predictions and scores
    _task: TaskName = PrivateAttr("single_label")  # and its task

    @property
    def task(self) -> TaskName:
        return self._task

    @property
    def split_column(self) -> str | None:
        return self._split_column

    @property
    def logged_columns(self) -> tuple[str, ...]:
        return self._logged_columns

    def with_columns(self, split: str | None, logged: Sequence[str], task: TaskName) -> Self:
        options = self.model_copy()
        options._split_column, options._logged_columns = split, tuple(logged)
        options._task = task
        return options


class Source(ReadOptions):
    """Where text comes from: a catalogue entry, the user's files, or a Hugging Face dataset."""

    corpus: Annotated[list[str], OneOrMore] = []
    files: Annotated[list[str], OneOrMore] = []
    label_files: Annotated[list[str], OneOrMore] = []
    dataset: str | None = None

    @property
    def origins(self) -> list[str]:
        return [self.dataset] if self.dataset else self.corpus or self.files

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if sum(map(bool, (self.corpus, self.files, self.dataset))) != 1:
            raise ValueError(
                "give either `corpus` (a catalogue name), `files` (your own) or `dataset`."
            )
        return self


class NamedSource(Source):
    name: Name


class SplitBy(Section):
    """One domain for each value of a column, or for each period that its dates are in."""

    column: Cell
    period: Period | None = None
    day_first: bool | None = None
    date_format: Annotated[str, AfterValidator(_check_date_format)] | None = added_later(None)
    min_texts: PositiveInt = MIN_TEXTS

    @model_validator(mode="after")
    def _has_dates(self) -> Self:
        for key in ("day_first", "date_format"):
            if getattr(self, key) is not None and not self.period:
                raise ValueError(f"`{key}` is for dates. Set a `period` too, or remove it.")
        if self.date_format and self.day_first is not None:
            raise ValueError("`date_format` already says which comes first. Remove `day_first`.")
        return self


_ONLY_COLUMN = BeforeValidator(
    lambda given: {"column": given} if isinstance(given, str) else given,
    json_schema_input_type=SplitBy | str | None,
)
OptionalSplitBy = Annotated[SplitBy | None, _ONLY_COLUMN]


class Domain(NamedSource):
    split_by: OptionalSplitBy = None


class TrainingSource(Source):
    """A source that may also be a domain's texts, a selection, or an assessment's new texts."""

    domain: Name | None = None
    selection: Name | None = None
    assessment: Name | None = None
    weighted: bool = False
    random_texts: PositiveInt | None = None

    @property
    def is_result(self) -> bool:
        """Whether another stage of the study writes its texts."""
        return bool(self.selection or self.assessment)

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        of_study = (self.domain, self.selection, self.assessment)
        if sum(map(bool, (self.corpus, self.files, self.dataset, *of_study))) != 1:
            raise ValueError(
                "give one of `corpus`, `files`, `dataset`, `domain`, `selection` and `assessment`."
            )
        if self.weighted and not self.selection:
            raise ValueError("weights come from a `selection`. Name one, or remove `weighted`.")
        unread = self.model_fields_set & set(Source.model_fields) - {"labels", "max_texts"}
        if self.selection and unread:
            raise ValueError(f"a selection is already read. Move `{min(unread)}` to its `pool`.")
        if self.assessment and unread:
            raise ValueError(f"an assessment is already read. Move `{min(unread)}` to its `new`.")
        return self
