"""Taking vectors from a study's earlier files, so that the model runs only on new texts.

They come from the job's own earlier file, which is moved aside before Snakemake would delete it,
from a file under a name that the study no longer has, from another set of the same source, or from
the shards of a job that was killed. No copy outlasts the job.
"""

import contextlib
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from layershift import store
from layershift.config import EncoderOptions
from layershift.errors import InputError
from layershift.stages.embed.manifest import Manifest
from layershift.stages.encoding import PREVIOUS, Encoding
from layershift.stages.job import Job

# The seed is in the manifest, and the attribute `prefix` holds the prompt.
_DECISIVE = {"revision", *EncoderOptions.model_fields} - {"seed", "prompt"}
_MOST_READ = 2000  # rows at a time


@dataclass(frozen=True)
class Earlier:
    """A file that has some wanted `rows`, which are in order, at its own `places`."""

    file: Any
    rows: np.ndarray
    places: np.ndarray

    def within(self, part: slice) -> "Earlier":
        chosen = slice(*np.searchsorted(self.rows, [part.start, part.stop]))
        return Earlier(self.file, self.rows[chosen], self.places[chosen])

    def take(self, name: str, places: np.ndarray, layers: Sequence[int]) -> np.ndarray:
        """[outputs, places, hidden]. A range is read far faster than scattered rows are."""
        stored, ranges, parts = store.Layers(self.file, name), places // _MOST_READ, []
        for number in np.unique(ranges):
            own = places[ranges == number]
            blocks = stored.read(slice(own.min(), own.max() + 1), layers)
            parts.append(np.stack([block[own - own.min()] for block in blocks]))
        return np.concatenate(parts, axis=1)[:, np.argsort(np.argsort(ranges, kind="stable"))]

    def seconds(self, sizes: np.ndarray) -> float:
        """The share of its time that the rows took, given the size of each row that it has."""
        return self.file.attrs["seconds"] * sizes[self.places].sum() / sizes.sum()


@contextlib.contextmanager
def earlier_vectors(
    settings: Encoding,
    job: Job,
    attributes: Mapping[str, Any],
    manifest: Manifest,
    after_shards: bool = False,
) -> Iterator[list[Earlier]]:
    """The files that have rows of the file that is to be written. No two give the same row.

    A job that the user forced takes only the shards that it has just saved.
    """
    if job.is_forced and not after_shards:
        shutil.rmtree(shards_of(settings, job), ignore_errors=True)
    paths = [*_candidates(settings, job.results), *(job.results / n for n in settings.related)]
    paths = [*(() if job.is_forced else paths), *sorted(shards_of(settings, job).glob("*.h5"))]
    wanted, missing, found = manifest.keys(), np.arange(len(manifest.rows)), []
    with contextlib.ExitStack() as stack:
        for path in filter(Path.is_file, paths):
            # It may be damaged, or another job may have just taken it.
            with contextlib.suppress(InputError), contextlib.ExitStack() as trial:
                file = trial.enter_context(store.read(path))
                known = Manifest.of(file, job.results)
                if known.version != manifest.version:
                    job.say(f"embedding again: {settings.changes_since(known.version)}")
                if not _can_stand_for(file.attrs, known, attributes, manifest):
                    continue
                keys, first = np.unique(known.keys(), return_index=True)
                places = pd.Index(keys).get_indexer(wanted[missing])
                if (has := places >= 0).any() and store.is_whole(path):
                    found.append(Earlier(file, missing[has], first[places[has]]))
                    missing = missing[~has]
                    stack.enter_context(trial.pop_all())
        if found:
            kept = len(wanted) - len(missing)
            job.say(f"keeping the vectors of {kept:,} texts; {len(missing):,} are new")
        yield found


def is_new(earlier: Sequence[Earlier], count: int) -> np.ndarray:
    """For each row, whether none of these files has it."""
    is_missing = np.full(count, True)
    for each in earlier:
        is_missing[each.rows] = False
    return is_missing


def shards_of(settings: Encoding, job: Job) -> Path:
    """The folder in which a long job saves its vectors as it goes."""
    return job.results / PREVIOUS / f"{settings.file}.shards"


def own_poolings(settings: Encoding, job: Job) -> Iterator[list[str]]:
    """Those of the job's own earlier file, if it has one."""
    with (
        contextlib.suppress(InputError),
        store.read(job.results / PREVIOUS / settings.file) as file,
    ):
        yield store.poolings(file)


def remove_copies(settings: Encoding, job: Job) -> None:
    """The job's earlier file goes, and any left-over one whose every vector is in the new file."""
    (job.results / PREVIOUS / settings.file).unlink(missing_ok=True)
    shutil.rmtree(shards_of(settings, job), ignore_errors=True)
    new = job.results / settings.file
    if not (others := set(_candidates(settings, job.results)) - {new}):
        return
    with store.read(new) as file:
        attributes, manifest = dict(file.attrs), Manifest.of(file, job.results)
    for path in others:
        with contextlib.suppress(InputError, OSError):
            with store.read(path) as file:
                theirs, known = dict(file.attrs), Manifest.of(file, job.results)
            is_held = known.rows and set(known.rows) <= set(manifest.rows)
            if is_held and _can_stand_for(attributes, manifest, theirs, known):
                path.unlink()
                path.parent.rmdir()  # if that was its last


def are_alike(one: h5py.File, other: h5py.File, results: Path) -> bool:
    """Whether one model under the same settings made both."""
    return _can_stand_for(
        one.attrs, Manifest.of(one, results), other.attrs, Manifest.of(other, results)
    )


def _candidates(settings: Encoding, results: Path) -> Iterator[Path]:
    """The job's own file comes first."""
    own, of_others = f"{settings.texts}.h5", {f"{name}.h5" for name in settings.texts_in_use}
    for root in (results / PREVIOUS, results):
        for folder in sorted((root / settings.directory).glob("*/")):
            if folder.name == settings.model or folder.name not in settings.models_in_use:
                with contextlib.suppress(FileNotFoundError):  # another job has emptied it
                    names = set(os.listdir(folder))  # noqa: PTH208, since hundreds of Paths are slow
                    free = [*names & {own}, *sorted(names - of_others - {own})]
                    yield from (folder / name for name in free if name.endswith(".h5"))


def _can_stand_for(
    has: Mapping[str, Any], made: Manifest, wants: Mapping[str, Any], wanted: Manifest
) -> bool:
    return (
        (made.version, made.seed) == (wanted.version, wanted.seed)
        and all(has[key] == wants[key] for key in _DECISIVE)
        and has.get("final_norm", False) == wants.get("final_norm", False)
        and _has_layers(has, wants)
        and set(wants.get("poolings", ["states"])) <= set(has.get("poolings", ["states"]))
    )


def _has_layers(has: Mapping[str, Any], wants: Mapping[str, Any]) -> bool:
    """A file that does not list its layers has them all. There is a ratio for each of a model's."""
    count = max(len(attributes.get("first_token_ratios", ())) for attributes in (has, wants))
    return set(store.kept_layers(wants, count)) <= set(store.kept_layers(has, count))
