"""The commands and their help. Each imports its work when it is called, so that help is quick."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from layershift import __version__
from layershift.cli.options import (
    Cores,
    DateFormat,
    DayFirst,
    FailAbove,
    FailBelow,
    Figures,
    Latest,
    MaxLength,
    MinTexts,
    MinWords,
    PeriodFlag,
    PrecisionFlag,
    Profile,
    Seed,
    parsed_day,
    reading,
    source_of,
    split_by_of,
)
from layershift.config import DEFAULT_SCORER, LARGEST_SPLIT, TO_LABEL, Pairs, ScorerName
from layershift.config.assessments import HYPOTHESIS
from layershift.config.files import read_options
from layershift.config.section import Pooling
from layershift.errors import InputError
from layershift.registry.tasks import TaskName
from layershift.runtime.outcome import explain

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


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
    """See how new text differs, at which layers, and whether your classifier suffers."""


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
    latest: Latest = False,
    fail_below: FailBelow = None,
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
    raise typer.Exit(run_workflow(study, profile, extra, cores, fail_above, latest, fail_below))


@app.command()
def compare(
    a: Annotated[str, Argument(help="The reference: a file, folder or quoted glob.")],
    b: Annotated[
        list[str] | None, Argument(help="The texts to compare with it: one domain for each.")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="In place of B: split A by this column.")
    ] = None,
    period: PeriodFlag = None,
    day_first: DayFirst = None,
    date_format: DateFormat = None,
    min_texts: MinTexts = None,
    pairs: Annotated[
        Pairs,
        Option(
            help="Compare each domain with the first, with all others (a heatmap), or with the "
            "previous one (a timeline).",
        ),
    ] = "reference",
    fail_above: FailAbove = None,
    latest: Latest = False,
    min_words: MinWords = None,
    model: Annotated[
        str, Option(help="A hub id or folder.")
    ] = "distilbert/distilbert-base-uncased",
    size: Annotated[
        int, Option(min=2, max=LARGEST_SPLIT, help="The most texts in each of five splits.")
    ] = 300,
    a_option: Annotated[list[str] | None, reading("A")] = None,
    b_option: Annotated[list[str] | None, reading("each B")] = None,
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

    if bool(b or b_option) == bool(by) or not (b or by):
        raise InputError(
            "Give two files or more, or one file and --by COLUMN. --b-option needs two files."
        )
    split_by = split_by_of(by, period, day_first, date_format, min_texts)
    first = source_of(a, a_option, "--a-option")
    models = one_model(model, max_length=max_length, pooling=pooling)
    settings = common_settings(seed, precision, figures, min_words) | {"pairs": pairs}
    if split_by:
        study = write_split_study(first, split_by, models, size, settings)
    else:
        sources = [first, *(source_of(path, b_option, "--b-option") for path in b or ())]
        study = write_study(sources, models, size, settings)
    raise typer.Exit(run_workflow(str(study), None, [], cores, fail_above, latest))


@app.command()
def assess(
    labelled: Annotated[
        str,
        Argument(
            help="Labelled texts that the model was not trained on, from where it works. "
            "With --before: one export that has those and the new texts."
        ),
    ],
    new: Annotated[
        list[str] | None, Argument(help="The new texts: a file, folder or quoted glob each.")
    ] = None,
    model: Annotated[
        list[str] | None,
        Option(
            help="A hub id or folder. If it has no classification head, a probe stands in. "
            "Several are ranked."
        ),
    ] = None,
    prediction_column: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN",
            help="Assess the logged predictions in this column. Several are ranked. --model then "
            "gives only the second opinion, by default all-MiniLM-L6-v2.",
        ),
    ] = None,
    score_column: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Their scores, or objects of probabilities by class."),
    ] = None,
    zero_shot: Annotated[
        bool, Option("--zero-shot", help="Let an NLI model choose among the classes' names.")
    ] = False,
    hypothesis: Annotated[
        str | None, Option(help="For --zero-shot, with {} for the class.", show_default=HYPOTHESIS)
    ] = None,
    task: Annotated[
        TaskName | None,
        Option(help="What the classifier does.", show_default="as the model's config says"),
    ] = None,
    label_column: Annotated[
        str | None,
        Option(help="The column of true labels. NEW may have it too.", show_default="label"),
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Split the new texts by this column.")
    ] = None,
    period: PeriodFlag = None,
    before: Annotated[
        str | None,
        Option(
            metavar="DATE", help="In place of NEW: the rows from this day on are the new texts."
        ),
    ] = None,
    fail_below: FailBelow = None,
    fail_above: FailAbove = None,
    latest: Latest = False,
    study: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="With --period: the study under results/ that the export starts or continues.",
            show_default="found by its rows",
        ),
    ] = None,
    renew_reference: Annotated[
        bool,
        Option("--renew-reference", help="Take in changes to the labelled rows before --before."),
    ] = False,
    day_first: DayFirst = None,
    date_format: DateFormat = None,
    min_texts: MinTexts = None,
    min_words: MinWords = None,
    labelled_option: Annotated[list[str] | None, reading("LABELLED")] = None,
    new_option: Annotated[list[str] | None, reading("NEW")] = None,
    to_label: Annotated[
        int, Option(min=0, help="How many texts of each new domain go into to_label.csv.")
    ] = TO_LABEL,
    new_labels: Annotated[
        list[str] | None,
        Option(
            help="A sheet that you filled in, or an export of doccano or Label Studio. "
            "May be repeated."
        ),
    ] = None,
    new_labels_option: Annotated[list[str] | None, reading("that file")] = None,
    new_class: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A class to offer beside the classifier's. May be repeated."),
    ] = None,
    target_accuracy: Annotated[
        float | None,
        Option(help="Mark the predictions that can be accepted without review, as at 0.95."),
    ] = None,
    train: Annotated[
        bool, Option("--train", help="Train a corrected model, and say whether to deploy it.")
    ] = False,
    seed: Seed = 0,
    max_length: MaxLength = None,
    cores: Cores = None,
    precision: PrecisionFlag = None,
    figures: Figures = None,
) -> None:
    """Say how new texts differ, how a classifier does on them, where it fails and what to do."""
    from layershift.cli.assessing import AssessedSources, of_files, of_periods, written_study
    from layershift.cli.classifiers import checked_task, classifiers_of
    from layershift.cli.running import run_workflow
    from layershift.cli.studies import common_settings

    classifiers = classifiers_of(model or (), prediction_column or (), score_column or ())
    task = checked_task(classifiers, task, train, zero_shot)
    if hypothesis and not zero_shot:
        raise InputError("--hypothesis goes with --zero-shot.")
    if bool(new) == bool(before):
        raise InputError("Give labelled texts and new ones, or else one export and --before DATE.")
    if not period and (before or study):
        flag = "--before" if before else "--study"
        raise InputError(f"{flag} goes with --by COLUMN and --period, such as --period week.")
    if renew_reference and not before:
        raise InputError("--renew-reference goes with --before. A labelled file is read anew.")
    if target_accuracy is not None and not 0 < target_accuracy < 1:
        raise InputError("--target-accuracy is a share above 0 and under 1, such as 0.95.")
    split_by = split_by_of(by, period, day_first, date_format, min_texts)
    column = [f"label_column={label_column}"] if label_column else []
    of_labelled = [*(labelled_option or ()), *(new_option or () if before else ())]
    known = source_of(labelled, [*column, *of_labelled], "--labelled-option")
    sources = [source_of(path, new_option, "--new-option") for path in new or ()]
    if split_by and period:
        day = parsed_day(before, "--before")
        opened: contextlib.AbstractContextManager[AssessedSources]
        opened = of_periods(
            known, sources, classifiers, split_by, day, study, renew_reference, task
        )
    else:
        opened = contextlib.nullcontext(of_files(known, sources, classifiers, split_by, task))
    options: dict[str, Any] = {"to_label": to_label, "train": train}
    options |= {} if task == "single_label" else {"task": task}
    options |= {"target_accuracy": target_accuracy} if target_accuracy else {}
    options |= {"new_classes": new_class} if new_class else {}
    if zero_shot:
        options["zero_shot"] = {"hypothesis": hypothesis} if hypothesis else {}
    if new_labels:
        options["new_labels"] = {"files": new_labels, **read_options(new_labels_option or [])}
    settings = common_settings(seed, precision, figures, min_words)
    with opened as texts, written_study(texts, classifiers, max_length, settings, options):
        code = run_workflow(str(texts.study), None, [], cores, fail_above, latest, fail_below)
        if code == 1:  # an error, after which the study forgets the export and the sheets
            raise typer.Exit(code)
    raise typer.Exit(code)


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
    pool_option: Annotated[list[str] | None, reading("the pool")] = None,
    like_option: Annotated[list[str] | None, reading("the target")] = None,
    seed: Seed = 0,
) -> None:
    """Print the texts of a pool that are most like a target, best first, as JSON lines.

    Each has `text`, `score` and `source`, and with `--pool-option label_column=NAME` its `label`.
    """
    from layershift.cli.selecting import print_selection

    sources = (
        source_of(pool, pool_option, "--pool-option"),
        source_of(like, like_option, "--like-option"),
    )
    print_selection(*sources, top, scorer, model, layer, seed)


@app.command()
def inspect(
    file: Annotated[Path, Argument(help="An .h5 file under a study's embeddings/ or states/.")],
) -> None:
    """Say what an HDF5 file holds, and how it was made."""
    from layershift.cli.inspecting import describe

    print(*describe(file), sep="\n")
