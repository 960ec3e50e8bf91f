"""Running Snakemake on a study, and keeping its output to what the user needs to read."""

import contextlib
import functools
import gc
import io
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from layershift.cli import gate
from layershift.config.files import default_config, load_study, merge, read_config
from layershift.errors import InputError, suggest
from layershift.locations import workflow_root
from layershift.runtime import locks, outcome, workers
from layershift.runtime.interrupts import Interrupts
from layershift.runtime.stamp import Stamp
from layershift.stages.embed import shared_vectors
from layershift.stages.plan import Plan

# With one of these, Snakemake tells or does something other than run jobs: its output is the point.
_OTHER_MODES = (
    *("dryrun", "report", "unlock", "touch", "lint", "dag", "rulegraph", "filegraph", "summary"),
    *("detailed_summary", "list_rules", "list_target_rules", "list_changes", "delete_all_output"),
    *("delete_temp_output", "cleanup_metadata", "conda_create_envs_only"),
)
_PARTIAL = ("targets", "until", "omit_from", "allowed_rules", "batch", "target_jobs")


def run_workflow(
    study: str | None,
    profile: str | None,
    extra: list[str],
    cores: int | None = None,
    fail_above: float | None = None,
    latest: bool = False,
    fail_below: float | None = None,
) -> int:
    options = _options(extra)
    directory = Path(options.get("directory") or ".")
    if not directory.is_dir():
        raise InputError(f"There is no folder {directory}. Make it, or leave out --directory.")
    files = [_study_file(study)] if study else []
    files = [path.resolve() for path in (*files, *map(Path, options.get("configfile") or ()))]
    arguments = ["--snakefile", str(workflow_root() / "Snakefile")]
    if not (profile or "--profile" in (argument.partition("=")[0] for argument in extra)):
        profile = os.environ.get("SNAKEMAKE_PROFILE")
    arguments += ["--profile", _profile(profile)] if profile else []
    arguments += ["--cores", str(cores)] if cores else []
    # Snakemake keeps the last of a repeated flag, so this list of files replaces the user's.
    arguments += [*_with_profiles(extra), *(["--configfile", *map(str, files)] if files else [])]
    is_whole = not any(map(options.get, _PARTIAL))
    with contextlib.chdir(directory):
        plan = Plan(load_study(merge(_settings(files), _overrides(options.get("config"))), files))
        stamp, dates, has_shared = Stamp(plan), _dates(files), bool(shared_vectors(plan))
        if options.get("unlock"):
            locks.lock_file(plan.results).unlink(missing_ok=True)
    is_other_mode = any(map(options.get, _OTHER_MODES))
    gate.check(plan, is_whole and not is_other_mode, *(asked := (fail_above, latest, fail_below)))
    if not extra and stamp.is_current():
        outcome.print_findings(plan.results)
        return gate.exit_code(directory / plan.results, *asked)
    if profile or options.get("profile"):
        options |= vars(_parsed(arguments)[1])
    is_local = options.get("executor") in (None, "local", "dryrun", "touch")
    has_limit = cores or options.get("cores") or (options.get("profile") and options.get("jobs"))
    if not has_limit and (is_local or not options.get("profile")):
        arguments = ["--cores", "all", *arguments]
    if is_other_mode:
        return subprocess.call([sys.executable, "-m", "snakemake", *arguments])

    locks.hold(directory / plan.results, is_local=True)
    if is_local and is_whole and not (directory / plan.results / "report.html").exists():
        workers.preload("embed", "explain", "divergence", "report")
    # Only from one pass to the next does Snakemake notice that a file came out as it was, and
    # spare what rests on it.
    passes: list[list[str]] = [[]]
    if is_whole and not (options.get("forceall") or options.get("forcerun")):
        has_both = (plan.selections or plan.assessments) and plan.adaptations
        first = {"prepare": True, "prepare_training": has_both, "prepare_vectors": has_shared}
        passes = [*([rule] for rule, is_needed in first.items() if is_needed), []]
    if not all(_snakemake(arguments, targets, is_local) for targets in passes):
        return 1
    with contextlib.chdir(directory):
        # Arguments can make Snakemake overlook a change, and the study may have been edited since.
        if not extra and _dates(files) == dates and Stamp(Plan(plan.study)).has_causes_of(stamp):
            stamp.write()
        if is_whole:
            outcome.print_findings(plan.results)
    return gate.exit_code(directory / plan.results, *asked)


def _snakemake(arguments: Sequence[str], targets: Sequence[str], is_local: bool) -> bool:
    """Whether it succeeded. It runs in this process, since its import takes seconds."""
    parser, parsed = _parsed([*arguments, "--nolock", "--logger", "layershift"])
    parsed.targets = [*parsed.targets, *targets]
    if is_local:  # the limit is for a cluster's sake, and its timer would hold up the exit
        parsed.max_jobs_per_timespan = None
    if is_local and parsed.jobs:  # beside --cores, Snakemake would take it to lift that limit
        parsed.cores, parsed.jobs = min(parsed.cores or parsed.jobs, parsed.jobs), None
    Interrupts.arm()
    with contextlib.suppress(KeyboardInterrupt):
        has_succeeded = _snakemake_cli().args_to_api(parsed, parser)
    if Interrupts.was_stopped:
        raise KeyboardInterrupt
    return has_succeeded


def _parsed(arguments: Sequence[str]) -> tuple[Any, Any]:
    """Snakemake's parser, and the arguments together with those of their profiles."""
    with contextlib.redirect_stderr(io.StringIO()):  # it names the profile
        return _snakemake_cli().parse_args(list(arguments))


@functools.cache
def _snakemake_cli() -> Any:
    gc.disable()  # it would take a quarter of the import's time
    from snakemake import cli
    from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

    from layershift.runtime import progress

    # Not installed as a package of this name, which every start of Snakemake would then import.
    LoggerPluginRegistry().register_plugin("snakemake_logger_plugin_layershift", progress)
    gc.freeze()
    gc.enable()
    return cli


def _options(extra: list[str]) -> dict[str, Any]:
    if not extra:
        return {}
    return vars(_snakemake_cli().get_argument_parser().parse_args(extra))


def _dates(files: list[Path]) -> list[int]:
    return [path.stat().st_mtime_ns for path in (*files, default_config())]


def _study_file(study: str) -> Path:
    shipped = {path.stem: path for path in (workflow_root() / "resources/studies").glob("*.yaml")}
    shipped["quickstart"] = workflow_root() / "config.yaml"
    if Path(study).is_file():
        return Path(study)
    if study not in shipped:
        raise InputError(
            f"{study!r} is no file and no shipped study. {suggest(study, sorted(shipped))}"
        )
    return shipped[study]


def _with_profiles(extra: list[str]) -> list[str]:
    """The name of a shipped profile counts among Snakemake's arguments too."""
    after = zip(["", *extra], extra, strict=False)
    return [_profile(argument) if flag == "--profile" else argument for flag, argument in after]


def _profile(profile: str) -> str:
    """A folder, the user's copy of a shipped profile, the shipped one, or a name for Snakemake."""
    places = (Path(profile), Path("profiles", profile), workflow_root() / "profiles" / profile)
    return next((str(place.resolve()) for place in places if place.is_dir()), profile)


def _settings(files: list[Path]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for path in files:
        settings = merge(settings, read_config(path))
    return settings


def _overrides(entries: list[str] | None) -> dict[str, Any]:
    if not entries:
        return {}
    try:
        return dict(_snakemake_cli().parse_config(entries))
    except ValueError:
        raise InputError("Write each --config entry as key=value, like --config seed=1.") from None
