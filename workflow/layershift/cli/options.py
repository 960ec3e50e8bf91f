"""The options that several commands have, and the settings that they stand for."""

import datetime
from typing import Annotated, Any

from typer import Option

from layershift.config import Period, Source, SplitBy
from layershift.config.files import read_options, validate
from layershift.config.section import Precision
from layershift.corpora.files import origin_of
from layershift.errors import InputError

Profile = Annotated[
    str | None, Option(help="A Snakemake profile: a folder, or the shipped name `slurm`.")
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="Seeds every random choice.")]
MaxLength = Annotated[
    int | None, Option(min=1, help="Cut texts at so many tokens.", show_default="the model's limit")
]
FailAbove = Annotated[
    float | None,
    Option(min=0, max=1, help="Exit with 3 if a shift is both significant and above this."),
]
Latest = Annotated[
    bool, Option("--latest", help="With --fail-above: judge only the newest period.")
]
FailBelow = Annotated[
    float | None,
    Option(
        min=0,
        max=1,
        help="Exit with 3 if the accuracy or F1 on a new domain or the newest period is under it.",
    ),
]
PeriodFlag = Annotated[
    Period | None,
    Option("--period", help="The column holds dates: make a domain of each such period."),
]
DayFirst = Annotated[
    bool | None,
    Option("--day-first/--month-first", help="How to read 03/04/2024.", show_default="found"),
]
DateFormat = Annotated[
    str | None, Option(metavar="FORMAT", help="How the dates are written, as in %y/%m/%d.")
]
MinTexts = Annotated[
    int | None, Option(min=1, help="Skip a value or period with fewer.", show_default="30")
]
MinWords = Annotated[
    int | None, Option(min=0, help="Leave shorter texts out of the shift.", show_default="3")
]
Cores = Annotated[int | None, Option(min=1, help="The most cores to use.", show_default="all")]
PrecisionFlag = Annotated[
    Precision | None,
    Option(
        "--precision",
        help="Of the model's pass. bfloat16 is faster on a processor that has it.",
        show_default="float32",
    ),
]
Figures = Annotated[
    bool | None,
    Option(
        "--figures/--no-figures",
        help="Draw each chart into files too. The report has them either way.",
        show_default="figures",
    ),
]


def reading(what: str) -> Any:
    example = "as in a study: text_column=body, encoding=cp1252, tweets=true. May be repeated."
    return Option(metavar="KEY=VALUE", help=f"How to read {what}, {example}")


def source_of(path: str, options: list[str] | None, flag: str) -> Source:
    return validate(Source, {**origin_of([path]), **read_options(options or [])}, flag)


def split_by_of(
    column: str | None,
    period: Period | None,
    day_first: bool | None,
    date_format: str | None,
    min_texts: int | None,
) -> SplitBy | None:
    given: dict[str, object] = {
        "period": period,
        "day_first": day_first,
        "date_format": date_format,
    }
    given = {key: value for key, value in given.items() if value is not None}
    given |= {"min_texts": min_texts} if min_texts else {}
    if given and not column:
        raise InputError(
            f"--{min(given).replace('_', '-')} goes with --by COLUMN. Name the column."
        )
    return validate(SplitBy, {"column": column, **given}, "--by") if column else None


def parsed_day(text: str | None, flag: str) -> datetime.date | None:
    try:
        return datetime.date.fromisoformat(text) if text is not None else None
    except ValueError:
        raise InputError(f"{flag} is {text!r}. Write a day, as in 2024-04-01.") from None
