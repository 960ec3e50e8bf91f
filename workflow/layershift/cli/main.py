"""The commands and their help."""

import sys
from typing import Annotated

import typer

from layershift.cli.running import run_workflow
from layershift.errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def layershift() -> None:
    """See, layer by layer, where a language model treats your text as foreign."""


@app.command(context_settings={"ignore_unknown_options": True})
def run(
    study: Annotated[
        str | None,
        typer.Argument(
            help="A study's YAML file, or a shipped name such as `paper`. "
            "Without it: ./config.yaml, or else the quick start."
        ),
    ] = None,
    profile: Annotated[
        str | None, typer.Option(help="A Snakemake profile: a folder or a name.")
    ] = None,
    snakemake_args: Annotated[
        list[str] | None,
        typer.Argument(
            help="After `--`: arguments for Snakemake, such as `-n` or `--config seed=1`."
        ),
    ] = None,
) -> None:
    """Run a study in the current folder. Only stale stages run again."""
    extra = snakemake_args or []
    # The parser drops the `--`, and would take the first argument after it for the study.
    after_dashes = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    if len(after_dashes) > len(extra):
        study, extra = None, after_dashes
    if extra != after_dashes or (study or "").startswith("-"):
        sys.exit("Give one study, and put Snakemake's arguments after `--`: layershift run -- -n")
    try:
        raise typer.Exit(run_workflow(study, profile, extra))
    except InputError as error:
        sys.exit(str(error))
