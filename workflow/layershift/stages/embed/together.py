"""Embedding many small domains in one job, with the model loaded once."""

import dataclasses
from collections.abc import Callable
from typing import TypeVar

from layershift.disk import atomic_write
from layershift.hashing import file_hash
from layershift.stages.assessed_vectors import AssessedVectors
from layershift.stages.by_domain import each_domain
from layershift.stages.embed import Embed, reuse
from layershift.stages.encoding import PREVIOUS
from layershift.stages.job import Job

StageT = TypeVar("StageT", Embed, AssessedVectors)


def embed_together(
    settings: StageT, job: Job, folder: str, embed: Callable[[StageT, Job], None]
) -> None:
    """`folder` has the texts of each domain, and `embed` writes the file of one.

    Snakemake deletes all outputs of a job that fails, so the files wait aside until the end.
    A note under the hash of a domain's settings and inputs holds the hash of the file they gave.
    """
    notes = job.results / f"parts/{settings.model}/.{settings.stage_name()}"
    samples = [job.results / folder / f"{domain}.jsonl" for domain in settings.together]
    job = dataclasses.replace(job, inputs={"pin": job.inputs["pin"], "texts": samples})
    unused, embedded_now = set(notes.glob("*")), []
    for own, own_job, key in each_domain(settings, job):
        waiting, note = job.results / PREVIOUS / own.file, notes / key
        is_there = note in unused and waiting.is_file() and not job.is_forced
        if not (is_there and note.read_text() == file_hash(waiting)):
            own_job.outputs = {"vectors": [waiting]}
            embed(own, own_job)
            with atomic_write(note) as partial:
                partial.write_text(file_hash(waiting))
            embedded_now.append(own)
        unused.discard(note)
    for path in job.outputs["vectors"]:
        (job.results / PREVIOUS / path.relative_to(job.results)).replace(path)
    for own in embedded_now:
        reuse.remove_copies(own, job)
    for note in unused:
        note.unlink()
