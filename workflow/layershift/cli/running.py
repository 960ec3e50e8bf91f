"""Running Snakemake on a study, and keeping its output to what the user needs to read."""

import contextlib
import errno
import functools
import os
import signal
import subprocess
import sys
from collections import deque
from pathlib import Path
from typing import Any

from layershift import outcome
from layershift.cli.locking import running_in
from layershift.cli.progress import Display
from layershift.errors import InputError, suggest
from layershift.locations import workflow_root
from layershift.outcome import DISK_FULL, is_full
from layershift.plan import Plan
from layershift.study_file import load_study, merge, read_config

# With one of these, Snakemake tells or does something other than run jobs: its output is the point.
_OTHER_MODES = (
    *("dryrun", "report", "unlock", "touch", "lint", "dag", "rulegraph", "filegraph", "summary"),
    *("detailed_summary", "list_rules", "list_target_rules", "list_changes", "delete_all_output"),
    *("delete_temp_output", "cleanup_metadata", "conda_create_envs_only"),
)
_LINES_OF_A_FAILURE = 25


def run_workflow(study: str | None, profile: str | None, extra: list[str]) -> int:
    from snakemake.cli import get_argument_parser  # a second's import, which --help should not pay

    given = get_argument_parser().parse_args(extra)
    directory = Path(given.directory or ".")
    if not directory.is_dir():
        raise InputError(f"There is no folder {directory}. Make it, or leave out --directory.")
    files = [_study_file(study)] if study else []
    files = [path.resolve() for path in (*files, *map(Path, given.configfile or ()))]
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(workflow_root() / "Snakefile")]
    command += ["--profile", _profile(profile)] if profile else ["--cores", "all"]
    # Snakemake keeps the last of a repeated flag, so this list of files replaces the user's.
    command += [*extra, *(["--configfile", *map(str, files)] if files else [])]
    with contextlib.chdir(directory):
        plan = Plan(load_study(merge(_settings(files), _overrides(given.config)), files))
    if any(getattr(given, mode) for mode in _OTHER_MODES):
        return subprocess.call(command)

    results = directory / plan.results
    outcome.forget_failures(results / "logs")
    # Samples come first, in a run of their own: only across runs does Snakemake notice that a
    # sample came out as before, and spare its embeddings.
    is_plain = not (given.targets or given.forceall or given.forcerun or given.until)
    first = [("Preparing", [*command, "--", "prepare"])] if is_plain else []
    unlock = functools.partial(subprocess.run, [*command, "--unlock"], capture_output=True)
    with running_in(directory, unlock, is_local=not (profile or given.executor)) as inherited:
        for title, arguments in (*first, ("Running", command)):
            if failure := _snakemake(title, arguments, results / "logs", inherited):
                break
    if failure:
        raise InputError(failure)
    if not given.targets:
        outcome.print_findings(results)
    return 0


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
    from snakemake.cli import parse_config

    try:
        return dict(parse_config(entries))
    except ValueError:
        raise InputError("Write each --config entry as key=value, like --config seed=1.") from None


def _snakemake(title: str, command: list[str], logs: Path, inherited: list[int]) -> str:
    """Why it failed, if it did."""
    tail: deque[str] = deque(maxlen=_LINES_OF_A_FAILURE)
    streams: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with (
        subprocess.Popen(
            command, text=True, errors="replace", pass_fds=inherited, **streams
        ) as process,
        Display(title) as display,
    ):
        # Without this, ending only our process would leave Snakemake running and holding its lock.
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        try:
            for line in process.stdout or ():
                if not display.read(line):
                    tail.append(line)
        except KeyboardInterrupt:
            process.communicate()  # the terminal told Snakemake too; let it clean up
            return "Stopped. Finished results stay; run again to go on."
    if process.returncode == 0:
        return ""
    if process.returncode < 0:  # raised, so that the run's mark stays and the next one unlocks
        raise InputError("Snakemake was killed. Finished results stay; run again to go on.")
    if any(os.strerror(errno.ENOSPC) in line for line in tail) or is_full(logs):
        return DISK_FULL
    if messages := outcome.failures(logs):
        return "\n\n".join(messages)
    if any("cannot be locked" in line for line in tail):
        return (
            "Another run is using this folder, or one was killed here. If nothing of it is "
            "running (on a cluster, see `squeue --me`), "
            "add `-- --unlock` to this command once, and then run it again."
        )
    return f"Snakemake stopped. Its last words:\n{''.join(tail).rstrip()}"
