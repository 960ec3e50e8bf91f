import contextlib
import itertools

import numpy as np

from layershift import store
from layershift.errors import InputError
from layershift.stages.embed import reuse
from layershift.stages.embed.manifest import Manifest
from layershift.stages.embed_shard import is_past_the_end
from layershift.stages.job import Job
from layershift.stages.join_shards import JoinShards


def run(settings: JoinShards, job: Job) -> None:
    _join(job)
    reuse.remove_copies(settings, job)


def _join(job: Job) -> None:
    paths = [path for path in job.inputs["shards"] if not is_past_the_end(path)]
    with contextlib.ExitStack() as stack:
        shards = [stack.enter_context(store.read(path)) for path in paths]
        for shard, path in zip(shards[1:], paths[1:], strict=True):
            if not reuse.are_alike(shards[0], shard, job.results):
                raise InputError(f"{path} is of other settings. Delete its folder and run again.")
        starts = np.cumsum([0, *(len(shard["token_count"]) for shard in shards)])
        totals = {key: sum(shard.attrs[key] for shard in shards) for key in ("seconds", "words")}
        tokens = sum(shard.attrs["pieces_per_word"] * shard.attrs["words"] for shard in shards)
        attributes = dict(shards[0].attrs) | totals | {"pieces_per_word": tokens / totals["words"]}
        manifests = [Manifest.of(shard, job.results) for shard in shards]
        rows = [row for manifest in manifests for row in manifest.rows]
        attributes["manifest"] = manifests[0]._replace(rows=rows).save(job.results)
        file = stack.enter_context(store.create(job.output("vectors"), attributes))
        places = list(itertools.starmap(slice, itertools.pairwise(starts)))
        for name, first in shards[0].items():
            if first.ndim == 1:
                column = store.add_column(file, name, starts[-1], first.dtype)
                for shard, place in zip(shards, places, strict=True):
                    column[place] = shard[name][:]
            elif first.ndim == 3:
                joined = store.Layers.add(
                    file, name, (len(first), starts[-1], first.shape[2]), "text"
                )
                for shard, place in zip(shards, places, strict=True):
                    joined.write(place, store.Layers(shard, name).read(slice(None), joined.numbers))
