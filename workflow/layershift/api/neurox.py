"""Word vectors in the layout that NeuroX reads."""

import json
import os
from pathlib import Path

import h5py

from layershift import store
from layershift.encoding.words import average
from layershift.errors import InputError


def export_neurox(states: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    """Write a states file of a study as one dataset [layers + 1, words, hidden] per sentence.

    The datasets are named "0", "1", ..., and `sentence_to_index` holds one JSON string from each
    sentence to that name. A sentence that occurs twice has both datasets and maps to the first.

    Args:
        states: An edge probe's file under results/<study>/states/.
        target: The HDF5 file to write, which must not exist yet.

    Example:
        >>> export_neurox("results/my-study/states/bert/train.h5", "train.hdf5")  # doctest: +SKIP
    """
    with store.read(Path(states)) as file:
        if "states" not in file or "words" not in file:
            raise InputError(
                f"{states} has no words. Name an edge probe's file under results/<study>/states/, "
                "written with embed.store_text on."
            )
        stored = store.Layers(file, "states")
        if len(stored.numbers) < len(stored):
            raise InputError(
                f"{states} holds only some layers, and NeuroX needs all. Remove `layers` from the "
                "study, and run it again."
            )
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        if Path(target).exists():
            raise InputError(f"{target} is already there. Remove it, or choose another name.")
        words, subwords = file["words"].asstr()[:], file["word_offsets"][:]
        bounds, index = file["sentence_offsets"][:], dict[str, str]()
        with h5py.File(target, "w", locking=False) as out:
            for number in range(len(bounds) - 1):
                first, last = bounds[number], bounds[number + 1]
                offsets = subwords[first : last + 1]
                vectors = file["states"][:, offsets[0] : offsets[-1]]
                out[str(number)] = average(vectors, offsets - offsets[0])
                index.setdefault(" ".join(words[first:last]), str(number))
            store.add_column(out, "sentence_to_index", 1, str)[0] = json.dumps(index)
