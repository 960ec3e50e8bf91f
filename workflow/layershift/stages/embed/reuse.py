"""Taking vectors from a study's earlier files, so that the model runs only on new texts.

They come from the job's own earlier file, which is moved aside before Snakemake would delete it, or
from a file under a name that the study no longer has. No copy outlasts the job.
"""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from layershift import store
from layershift.config import EncoderOptions
from layershift.errors import InputError
from layershift.stages.embed.manifest import Manifest
from layershift.stages.encoding import PREVIOUS, Encoding
from layershift.stages.job import Job

# The seed is in the manifest, and the attribute `prefix` holds the prompt.
_DECISIVE = {"revision", *EncoderOptions.model_fields} - {"seed", "prompt"}


@dataclass(frozen=True)
class Earlier:
    """`places` has the position in `file` of each row that is wanted, or -1."""

    places: np.ndarray
    path: Path | None = None
    file: Any = None

    def take(self, name: str, rows: np.ndarray, layers: Sequence[int]) -> np.ndarray:
        """[outputs, rows, hidden]. A range is read far faster than scattered rows are."""
        blocks = store.Layers(self.file, name).read(slice(rows.min(), rows.max() + 1), layers)
        return np.stack([block[rows - rows.min()] for block in blocks])

    def seconds(self, sizes: np.ndarray) -> float:
        """The share of its time that the rows took, given the size of each row that it has."""
        return self.file.attrs["seconds"] * sizes[self.places[self.places >= 0]].sum() / sizes.sum()


@contextlib.contextmanager
def earlier_vectors(
    settings: Encoding, job: Job, attributes: Mapping[str, Any], manifest: Manifest
) -> Iterator[Earlier]:
    """The file that has most of the rows of the file that is to be written."""
    best = Earlier(np.full(len(manifest.rows), -1))
    for path in () if job.is_forced else _candidates(settings, job.results):
        with contextlib.suppress(InputError), store.read(path) as file:  # damaged, or just taken
            known = Manifest.of(file, job.results)
            if known.version != manifest.version:
                job.say(f"embedding again: {settings.changes_since(known.version)}")
            if _can_stand_for(file.attrs, known, attributes, manifest):
                position = {row: place for place, row in enumerate(known.rows)}
                places = np.array([position.get(row, -1) for row in manifest.rows])
                if (places >= 0).sum() > (best.places >= 0).sum() and store.is_whole(path):
                    best = Earlier(places, path)
    if best.path is None:
        yield best
        return
    kept = (best.places >= 0).sum()
    job.say(f"keeping the vectors of {kept:,} texts; {len(best.places) - kept:,} are new")
    with store.read(best.path) as file:
        yield Earlier(best.places, best.path, file)


def remove_copies(settings: Encoding, job: Job) -> None:
    """The job's earlier file goes, and any left-over one whose every vector is in the new file."""
    (job.results / PREVIOUS / settings.file).unlink(missing_ok=True)
    with store.read(new := job.output("vectors")) as file:
        attributes, manifest = dict(file.attrs), Manifest.of(file, job.results)
    for path in set(_candidates(settings, job.results)) - {new}:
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
    for root in (results / PREVIOUS, results):
        for path in sorted((root / settings.directory).glob("*/*.h5")):
            model = path.parent.name
            is_free = model == settings.model or model not in settings.models_in_use
            if is_free and (path.stem == settings.texts or path.stem not in settings.texts_in_use):
                yield path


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
