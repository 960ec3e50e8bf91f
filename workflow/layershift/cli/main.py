"""The commands and their help. Each imports its work when it is called, so that help is quick."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from layershift import __version__
from layershift.config import (
    DEFAULT_SCORER,
    LARGEST_SPLIT,
    TO_LABEL,
    Pairs,
    Period,
    ScorerName,
    Source,
    SplitBy,
)
from layershift.config.files import read_options, validate
from layershift.config.section import Pooling, Precision
from layershift.corpora.files import origin_of
from layershift.errors import InputError
from layershift.runtime.outcome import explain

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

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


def _reading(what: str) -> Any:
    example = "as in a study: text_column=body, encoding=cp1252, tweets=true. May be repeated."
    return Option(metavar="KEY=VALUE", help=f"How to read {what}, {example}")


def _source(path: str, options: list[str] | None, flag: str) -> Source:
    return validate(Source, {**origin_of([path]), **read_options(options or [])}, flag)


def main() -> None:
    try:
        app()
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        place = error.filename or Path.cwd()
        sys.exit(explain(error) or f"{error.strerror}: {place}. Fix that and run again.")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def layershift(
    _: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """See, layer by layer, where a language model treats your text as foreign."""


@app.command(context_settings={"ignore_unknown_options": True})
def run(
    study: Annotated[
        str | None,
        Argument(
            help="A study's YAML file, or a shipped name such as `paper`. "
            "Without it: ./config.yaml, or else the quick start."
        ),
    ] = None,
    profile: Profile = None,
    fail_above: FailAbove = None,
    cores: Cores = None,
    snakemake_args: Annotated[
        list[str] | None,
        Argument(help="After `--`: arguments for Snakemake, such as `-n` or `--config seed=1`."),
    ] = None,
) -> None:
    """Run a study in the current folder. Only stale stages run again."""
    from layershift.cli.running import run_workflow

    extra = snakemake_args or []
    # The parser drops the `--`, and would take the first argument after it for the study.
    after_dashes = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    if len(after_dashes) > len(extra):
        study, extra = None, after_dashes
    if extra != after_dashes or (study or "").startswith("-"):
        sys.exit("Give one study, and put Snakemake's arguments after `--`: layershift run -- -n")
    raise typer.Exit(run_workflow(study, profile, extra, cores, fail_above))


@app.command()
def compare(
    a: Annotated[str, Argument(help="The reference: a file, folder or quoted glob.")],
    b: Annotated[
        list[str] | None, Argument(help="The texts to compare with it: one domain for each.")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="In place of B: split A by this column.")
    ] = None,
    period: Annotated[
        Period | None, Option(help="The column holds dates: make a domain of each such period.")
    ] = None,
    day_first: Annotated[
        bool | None,
        Option("--day-first/--month-first", help="How to read 03/04/2024.", show_default="found"),
    ] = None,
    date_format: Annotated[
        str | None,
        Option(metavar="FORMAT", help="How the dates are written, as in %y/%m/%d."),
    ] = None,
    min_texts: Annotated[
        int | None, Option(min=1, help="Skip a value or period with fewer.", show_default="30")
    ] = None,
    pairs: Annotated[
        Pairs,
        Option(
            help="Compare each domain with the first, with all others (a heatmap), or with the "
            "previous one (a timeline).",
        ),
    ] = "reference",
    fail_above: FailAbove = None,
    model: Annotated[
        str, Option(help="A hub id or folder.")
    ] = "distilbert/distilbert-base-uncased",
    size: Annotated[
        int, Option(min=2, max=LARGEST_SPLIT, help="The most texts in each of five splits.")
    ] = 300,
    a_option: Annotated[list[str] | None, _reading("A")] = None,
    b_option: Annotated[list[str] | None, _reading("each B")] = None,
    seed: Seed = 0,
    max_length: MaxLength = None,
    cores: Cores = None,
    pooling: Annotated[
        Pooling | None,
        Option(
            metavar="NAME",
            help="How tokens become one vector, such as `mean`. For a decoder, "
            "`mean_without_first` is best.",
            show_default="auto",
        ),
    ] = None,
    precision: PrecisionFlag = None,
    figures: Figures = None,
) -> None:
    """Say how far files, or one file's months or categories, differ, and in what way."""
    from layershift.cli.comparing import write_split_study, write_study
    from layershift.cli.running import run_workflow
    from layershift.cli.studies import common_settings, one_model

    splitting = {"column": by, "period": period, "min_texts": min_texts}
    splitting |= {"day_first": day_first, "date_format": date_format}
    splitting = {key: value for key, value in splitting.items() if value is not None}
    if bool(b or b_option) == bool(splitting) or not (b or by):
        raise InputError(
            "Give two files or more, or one file and --by COLUMN. --period, --day-first, "
            "--date-format and --min-texts go with --by, and --b-option with a second file."
        )
    first = _source(a, a_option, "--a-option")
    models = one_model(model, max_length=max_length, pooling=pooling)
    settings = common_settings(seed, precision, figures) | {"pairs": pairs}
    if b:
        sources = [first, *(_source(path, b_option, "--b-option") for path in b)]
        study = write_study(sources, models, size, settings)
    else:
        split_by = validate(SplitBy, splitting, "--by")
        study = write_split_study(first, split_by, models, size, settings)
    raise typer.Exit(run_workflow(str(study), None, [], cores, fail_above))


@app.command()
def assess(
    labelled: Annotated[
        str, Argument(help="Labelled texts from where the model works. It must not have seen them.")
    ],
    new: Annotated[list[str], Argument(help="The new texts: a file, folder or quoted glob each.")],
    model: Annotated[
        str, Option(help="A hub id or folder. If it has no classification head, a probe stands in.")
    ],
    label_column: Annotated[
        str | None,
        Option(help="The column of true labels. NEW may have it too.", show_default="label"),
    ] = None,
    labelled_option: Annotated[list[str] | None, _reading("LABELLED")] = None,
    new_option: Annotated[list[str] | None, _reading("NEW")] = None,
    to_label: Annotated[
        int, Option(min=0, help="How many texts of each new file go into to_label.csv.")
    ] = TO_LABEL,
    new_labels: Annotated[
        list[str] | None, Option(help="A to_label.csv that you filled in. May be repeated.")
    ] = None,
    new_labels_option: Annotated[list[str] | None, _reading("that file")] = None,
    seed: Seed = 0,
    max_length: MaxLength = None,
    cores: Cores = None,
    precision: PrecisionFlag = None,
    figures: Figures = None,
) -> None:
    """Estimate how a classifier does on new texts, list its likely errors, and correct them."""
    from layershift.cli.assessing import with_label_column, write_study
    from layershift.cli.running import run_workflow
    from layershift.cli.studies import common_settings

    column = [f"label_column={label_column}"] if label_column else []
    known = _source(labelled, [*column, *(labelled_option or ())], "--labelled-option")
    sources = [_source(path, new_option, "--new-option") for path in new]
    options: dict[str, Any] = {"to_label": to_label}
    if new_labels:
        options["new_labels"] = {"files": new_labels, **read_options(new_labels_option or [])}
    settings = common_settings(seed, precision, figures)
    study = write_study(with_label_column(known), sources, model, max_length, settings, options)
    raise typer.Exit(run_workflow(str(study), None, [], cores))


@app.command()
def init(
    profile: Annotated[
        Literal["slurm"] | None,
        Option(help="Also write a profile, for your account, partition and GPUs."),
    ] = None,
) -> None:
    """Write a commented config.yaml into the current folder."""
    from layershift.cli.starting import write_starters

    print(*write_starters(profile), sep="\n")


@app.command()
def select(
    pool: Annotated[str, Argument(help="The texts to choose from: a file, folder or quoted glob.")],
    like: Annotated[str, Option(help="Texts of the target domain; hundreds are enough.")],
    top: Annotated[int, Option(min=1, help="How many texts to keep.")],
    scorer: Annotated[
        ScorerName,
        Option(
            help="The embedding scorers run a model over the pool. "
            "For millions of texts, take `classifier` or `moore_lewis`."
        ),
    ] = DEFAULT_SCORER,
    model: Annotated[
        str | None, Option(help="A hub id or folder.", show_default="all-MiniLM-L6-v2")
    ] = None,
    layer: Annotated[int | None, Option(help="Its layer.", show_default="two thirds up")] = None,
    pool_option: Annotated[list[str] | None, _reading("the pool")] = None,
    like_option: Annotated[list[str] | None, _reading("the target")] = None,
    seed: Seed = 0,
) -> None:
    """Print the texts of a pool that are most like a target, best first, as JSON lines.

    Each has `text`, `score` and `source`, and with `--pool-option label_column=NAME` its `label`.
    """
    from layershift.cli.selecting import print_selection

    sources = (
        _source(pool, pool_option, "--pool-option"),
        _source(like, like_option, "--like-option"),
    )
    print_selection(*sources, top, scorer, model, layer, seed)


@app.command()
def inspect(
    file: Annotated[Path, Argument(help="An .h5 file under a study's embeddings/ or states/.")],
) -> None:
    """Say what an HDF5 file holds, and how it was made."""
    from layershift.cli.inspecting import describe

    print(*describe(file), sep="\n")
